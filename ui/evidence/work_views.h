#pragma once

#include "models/webhooks/inbox_reports.h"

#include <QTimeZone>

class QWidget;

namespace chargeonce {

/// The latest attempts at an event or a delivery, newest first, under when the next is due.
QWidget* makeAttempts(const WorkProgress& progress, const std::vector<WorkAttempt>& attempts,
                      const QTimeZone& zone);
/// A delivery's state, key and attempts, with `button` if there is one.
QWidget* makeDeliveryView(const DeliveryDetail& detail, const QTimeZone& zone, QWidget* button = nullptr);
/// What retrying a delivery does, for the dialog that asks why.
QString retryDeliveryEffect();

} // namespace chargeonce

#pragma once

#include "models/domain/evidence.h"

#include <QWidget>

namespace chargeonce {

/// Charges and then their orders, side by side. `kept` is marked as the one to keep.
QWidget* makeChargeComparison(const Evidence& evidence, const QTimeZone& zone, const Reference& kept = {});

} // namespace chargeonce

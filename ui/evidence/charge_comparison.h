#pragma once

#include "models/paystack/charge.h"

#include <QWidget>

namespace chargeonce {

/// Charges side by side, a few to a row. `kept` is marked as the one to keep.
QWidget* makeChargeComparison(const std::vector<Charge>& charges, const QTimeZone& zone,
                              const Reference& kept = {});

} // namespace chargeonce

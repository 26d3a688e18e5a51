#pragma once

#include "models/delivery/attempt_plan.h"
#include "models/domain/finding.h"
#include "models/domain/sale.h"

namespace chargeonce {

/// The outcome of an attempt that was not sent because the order's money has gone back.
constexpr QLatin1String heldOutcome("held");

/// Empty if the delivery may leave. A held one is looked at again and again, since a refund can fail.
std::optional<AttemptPlan> planIfHeld(const Delivery& delivery, const Sale& sale);
Advice adviceOnHeld(const Delivery& delivery, const AttemptResult& result);

} // namespace chargeonce

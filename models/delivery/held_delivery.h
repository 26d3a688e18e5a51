#pragma once

#include "models/cases/case_loader.h"
#include "models/delivery/attempt_plan.h"
#include "models/domain/finding.h"

namespace chargeonce {

/// The outcome of an attempt that was not sent because the order's money has gone back.
constexpr QLatin1String heldOutcome("held");

/// The deliveries' orders and payments. The shop may delete an order or clear its total once it is refunded,
/// so what the row no longer says is taken from the delivery's body.
Case loadDeliveryCase(Session& session, const std::vector<Delivery>& deliveries);

/// Empty if the delivery may leave. A held one is looked at again and again, since a refund can fail.
std::optional<AttemptPlan> planIfHeld(const Delivery& delivery, const Case& loaded);
Advice adviceOnHeld(const Delivery& delivery, const AttemptResult& result);

} // namespace chargeonce

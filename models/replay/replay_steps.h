#pragma once

#include "models/fulfillment/repair_steps.h"
#include "models/replay/webhook_sender.h"

namespace chargeonce {

/// An order that is still open this long after its webhook left was not repaired.
constexpr Duration effectDeadline = 5s;
constexpr Duration effectPoll = 100ms;

/// Refuses a payment that a closed order shares: the shop's handler would not tell the two apart.
void narrowToReplay(RepairPlan& plan);
bool hasMarker(const RepairPlan& plan);

/// Sets the report's outcome from the effect. Throws `OutcomeUnknown` if there was none and the answer was
/// lost.
void judgeReplay(WebhookSender& sender, RepairPlan& plan, const Dispatch& dispatch, bool isFulfilled);

} // namespace chargeonce

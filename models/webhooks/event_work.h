#pragma once

#include "models/delivery/attempt_plan.h"

namespace chargeonce {

/// A payment that is tied to no order is tried again for this long, in case its order is late.
constexpr Duration lateOrderWait = 15min;

// A payment with no order passes from the fulfilling queue to the forwarding one, and once the shop has taken
// it, back again to wait for its order. So a slow endpoint holds up no fulfillment.

/// Fulfills the leased events together. Only one whose order is locked elsewhere is left a step, which waits.
std::vector<AttemptPlan> fulfillEvents(Session& session, const std::vector<Lease>& leases);
/// Plans one attempt at forwarding each leased event. A payment whose order has come is fulfilled instead.
std::vector<AttemptPlan> planForwards(Session& session, const std::vector<Lease>& leases);

/// Both move the events to the queues that their results call for, and raise or close their alerts.
void settleFulfillments(Session& session, const std::vector<FinishedAttempt>& attempts);
void settleForwards(Session& session, const std::vector<FinishedAttempt>& attempts);

} // namespace chargeonce

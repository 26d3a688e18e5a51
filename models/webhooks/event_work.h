#pragma once

#include "models/delivery/attempt_plan.h"

namespace chargeonce {

/// Fulfills the leased events together. Only one whose order is locked elsewhere is left a step, which waits.
std::vector<AttemptPlan> fulfillEvents(Session& session, const std::vector<Lease>& leases);
/// Plans one attempt at forwarding each leased event.
std::vector<AttemptPlan> planForwards(Session& session, const std::vector<Lease>& leases);
/// Raises or closes the events' alerts, once they are finished with or given up on.
void settleEventAlerts(Session& session, const std::vector<FinishedAttempt>& attempts);

} // namespace chargeonce

#pragma once

#include "models/delivery/attempt_plan.h"
#include "models/net/http_client.h"

namespace chargeonce {

/// Sends one POST, which the receiver knows by its Idempotency-Key. Only a 2xx is `Done`; the answer's body
/// is never kept.
AttemptResult postOnce(HttpClient& client, HttpRequest request);

/// Plans one attempt at each leased delivery.
std::vector<AttemptPlan> planDeliveries(Session& session, const std::vector<Lease>& leases);
/// Raises or closes the orders' alerts, once their deliveries are done or given up on.
void settleDeliveryAlerts(Session& session, const std::vector<FinishedAttempt>& attempts);

} // namespace chargeonce

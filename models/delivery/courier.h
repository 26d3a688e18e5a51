#pragma once

#include "models/delivery/attempt_plan.h"
#include "models/net/http_client.h"
#include "models/profile/profile.h"

namespace chargeonce {

/// A POST of JSON to one of the shop's own URLs, which is reached as the upstream is. Only HTTPS to another
/// host may go through a proxy, since that host may be outside the shop's network.
HttpRequest postToShop(const GatewaySettings& gateway, const QUrl& url, const QByteArray& body);
/// Sends one POST, which the receiver knows by its Idempotency-Key. Only a 2xx is `Done`; the answer's body
/// is never kept.
AttemptResult postOnce(HttpClient& client, HttpRequest request);

/// Plans one attempt at each leased delivery.
std::vector<AttemptPlan> planDeliveries(Session& session, const std::vector<Lease>& leases);
/// Raises or closes the orders' alerts, once their deliveries are done, held or given up on.
void settleDeliveryAlerts(Session& session, const std::vector<FinishedAttempt>& finished);

} // namespace chargeonce

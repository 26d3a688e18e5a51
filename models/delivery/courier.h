#pragma once

#include "models/delivery/work_queue.h"
#include "models/net/http_client.h"

namespace chargeonce {

class Session;

/// Sends one POST. Only a 2xx is `Done`; the answer's body is never kept.
AttemptResult postOnce(Session& session, const HttpRequest& request);

/// Makes one attempt at a leased delivery.
AttemptResult sendDelivery(Session& session, const Lease& lease);
/// Raises or closes the order's alerts, once its delivery is done or given up on.
void settleDeliveryAlerts(Session& session, const Lease& lease, const AttemptResult& result);

} // namespace chargeonce

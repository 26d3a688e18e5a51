#pragma once

#include "models/delivery/work_queue.h"

namespace chargeonce {

class Session;

/// Each makes one attempt at a leased event.
AttemptResult fulfillEvent(Session& session, const Lease& lease);
AttemptResult forwardEvent(Session& session, const Lease& lease);
/// Raises or closes the event's alert, once it is finished with or given up on.
void settleEventAlert(Session& session, const Lease& lease, const AttemptResult& result);

} // namespace chargeonce

#pragma once

#include "models/core/moment.h"

namespace chargeonce {

class Session;

/// Raises and closes `refund_stalled` and `dispute_open`, from the workspace alone.
void checkReturns(Session& session, Moment now = currentTime());

/// A dispute often comes weeks after its charge has left the synced period. This fetches such charges, so
/// that their alerts can name a reference and a customer.
void fetchChargesUnderAlert(Session& session, int limit);

} // namespace chargeonce

#pragma once

#include "models/core/failure.h"
#include "models/core/moment.h"

namespace chargeonce {

class Session;

constexpr Duration longestSyncGap = 15min;

/// Raises `sync_stalled` if our copy of Paystack is older than that and `trouble` keeps it so, and closes it
/// once the copy is recent. An old copy that nobody has tried to renew changes nothing.
void checkSync(Session& session, const std::optional<Failure>& trouble, Moment now = currentTime());

} // namespace chargeonce

#pragma once

#include "models/workspace/charge_store.h"

namespace chargeonce {

/// A webhook's body shows a charge as it was when paid, which may be days ago. This adds what our copy knows.
void addStoredState(ChargeStore& store, std::vector<Charge>& reported);

/// Adds the refunds and disputes that webhooks have told of, and marks the refunds that people have begun.
void addUnlistedReturns(Workspace workspace, std::vector<Charge>& charges);

} // namespace chargeonce

#pragma once

#include "models/reconcile/reconciliation.h"

namespace chargeonce {

/// Fills in the totals, the groups and the days from the review's rows and settlements.
void addUp(Reconciliation& review);

} // namespace chargeonce

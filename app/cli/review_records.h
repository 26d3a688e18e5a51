#pragma once

#include "app/cli/report.h"
#include "models/reconcile/reconciliation.h"

namespace chargeonce::cli {

/// Prints a review with one page of its rows, and gives its JSON.
void tellReview(const Reconciliation& review, const Page<ReviewRow>& rows, Report& report);

} // namespace chargeonce::cli

#pragma once

#include "models/files/dashboard_export.h"
#include "models/reconcile/classify.h"
#include "models/reconcile/reconciliation.h"

namespace chargeonce {

/// Says what the review was made from, and what it cannot speak for. `listed` is the period whose charges, by
/// when they were initialised, it needs.
void describeCoverage(Session& session, Period listed, const Doubts& doubts,
                      const std::optional<ExportSummary>& file, Reconciliation& review);

} // namespace chargeonce

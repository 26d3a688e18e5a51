#pragma once

#include "models/domain/matcher.h"
#include "models/reconcile/period_records.h"

namespace chargeonce {

/// Records that nothing outside them bears on, so the rules can judge them alone.
struct RecordBatch {
    std::vector<RecordIndex> charges;
    std::vector<RecordIndex> orders;
};

/// Keeps together what is linked, and charges that might be twins. It decides nothing: too much in one
/// batch only costs time.
std::vector<RecordBatch> splitIntoBatches(const PeriodRecords& records, const std::vector<Link>& links,
                                          const Matcher& matcher);

} // namespace chargeonce

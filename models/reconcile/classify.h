#pragma once

#include "models/domain/rules.h"
#include "models/reconcile/clusters.h"
#include "models/reconcile/review_rows.h"

namespace chargeonce {

/// What kept rows from being judged, counted over the period.
struct Doubts {
    std::vector<Reference> toVerify; ///< Only Paystack's verify can speak for these.
    /// Rows rest on what Paystack said of these earlier, and no list that the review reads has them.
    std::vector<Reference> toRefresh;
    std::map<Reference, Moment> verifiedAt; ///< Of every stored answer of "not paid".
    std::vector<TransactionId> toFetch;     ///< A file's rows that have no reference.
    std::vector<OrderId> oldOrders;         ///< Paid in the period, and perhaps long before it too.
    std::int64_t unrefreshed = 0;
    std::int64_t undatedOrders = 0;
    std::int64_t unknownStatuses = 0;
    std::int64_t unreadableAmounts = 0;
    std::int64_t waiting = 0;
    std::int64_t unlistedReversals = 0;
    std::int64_t missingFromFile = 0;
    std::int64_t onlyInFile = 0;
    std::int64_t unidentified = 0;
    std::int64_t withoutFees = 0;
    std::int64_t ofOtherShops = 0;

    void add(Doubts more);
};

struct Classified {
    std::deque<ReviewEntry> entries;
    Doubts doubts;
};

struct ReviewScope {
    Period period;
    bool hasFile = false;
    bool isCopyFresh = false; ///< Paystack was read just now.
};

/// Runs the alerts' rules over a batch, and adds a row for each of its charges and fulfilled orders that
/// belongs to the period.
void classifyBatch(const PeriodRecords& records, const RecordBatch& batch, const RuleContext& context,
                   const ReviewScope& scope, Classified& result);

} // namespace chargeonce

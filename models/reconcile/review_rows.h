#pragma once

#include "models/reconcile/period_records.h"
#include "models/reconcile/review_row.h"

namespace chargeonce {

/// A row's part in one line of the bridge.
struct BridgeShare {
    BridgeLine line{};
    std::int64_t minor = 0; ///< In the row's currency.
};

/// What a plain match has none of.
struct EntryDetail {
    QString note;
    std::vector<BridgeShare> shares;
    std::vector<RecordIndex> moreOrders;
    std::int64_t refundedMinor = 0;
    std::int64_t lostMinor = 0;
    std::int64_t atStakeMinor = 0; ///< The amount of its finding.
    std::unique_ptr<Remark> explanation;
};

/// A `ReviewRow` as it is held.
struct ReviewEntry {
    static constexpr RecordIndex noOrder = std::numeric_limits<RecordIndex>::max();

    Moment at;
    RecordIndex record = 0;
    RecordIndex order = noOrder; ///< The first that a charge is tied to.
    Group group = Group::Matched;
    bool isCharge = true;
    bool isCounted = true; ///< False for an order that has a charge in the period.
    bool isStray = false;
    std::unique_ptr<EntryDetail> rare;

    const EntryDetail& detail() const;
    EntryDetail& editDetail();
    PageCursor cursor() const {
        return {at.time_since_epoch().count(), (std::int64_t{record} * 2) + (isCharge ? 1 : 0)};
    }
};

/// Every row of a review.
class ReviewRows {
public:
    PeriodRecords records;
    std::map<Reference, std::vector<Remark>> alertRemarks;
    std::vector<ReviewEntry> entries; ///< From the largest cursor down.

    /// The charge's amount, or the order's total.
    Money amountOf(const ReviewEntry& entry) const;
    /// What the row adds to a total. Empty if it has no part in it.
    std::optional<Money> partOf(const ReviewEntry& entry, Measure measure) const;
    std::string keyOf(const ReviewEntry& entry) const;
    QString factsOf(const ReviewEntry& entry) const;

    /// What the row adds to the total that the filter names; empty if the filter leaves it out. The filter's
    /// day is the caller's to check.
    std::optional<Money> shareOf(const ReviewEntry& entry, const RowFilter& filter) const;
    ReviewRow describe(const ReviewEntry& entry, Money share) const;

private:
    std::vector<RecordIndex> ordersOf(const ReviewEntry& entry) const;
    bool mentions(const ReviewEntry& entry, const QString& text) const;
};

/// What people and the audit log call the row with this key: a reference, "transaction 7" or "order 12".
QString subjectOfKey(const QString& key);

} // namespace chargeonce

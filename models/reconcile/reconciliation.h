#pragma once

#include "models/core/progress.h"
#include "models/reconcile/review_row.h"
#include "models/settlements/settlements.h"

#include <memory>

namespace chargeonce {

class Session;
class ReviewRows;

struct ReconcileRequest {
    QDate firstDay; ///< Both included, in the profile's time zone.
    QDate lastDay;
    QString file;         ///< A dashboard export that stands in for Paystack's list; empty for none.
    bool offline = false; ///< Leaves Paystack alone, but still reads the shop.
};

struct BridgeStep {
    BridgeLine line{};
    std::int64_t count = 0;
    Money amount; ///< Negative where it takes away.
};

/// Refunds and lost disputes count in the period of their charge, whenever they were made.
struct CurrencyTotals {
    Currency currency;
    std::int64_t charges = 0;
    Money gross;
    Money fees;
    Money splitShares; ///< What split payments gave to subaccounts.
    Money refunds;
    Money lostDisputes;
    Money net;
    /// As in the review's `settlements`, whose note says why if they are empty.
    std::optional<Money> settled;
    std::optional<Money> toSettle;

    std::int64_t fulfilledOrders = 0;
    Money fulfilled;
    std::vector<BridgeStep> bridge; ///< From `fulfilled` to `gross`; only the lines that have rows.

    /// What the bridge does not explain.
    Money leftOver() const;
    Money amountOf(Measure measure) const;
    /// What is taken from `gross` to give `net`. Most shops have no split shares, and are not shown that
    /// line.
    std::vector<Measure> deductions() const;
};

/// Of the charges that took money, and of orders only where they have none in the period.
struct GroupTotal {
    Group group = Group::Matched;
    std::int64_t count = 0;
    Money amount;
    std::int64_t charges = 0; ///< The charges' part of the two above. These add up to the currency's totals.
    Money gross;
    std::int64_t explained = 0;
};

struct DayTotal {
    QDate day;
    Money gross;
    std::int64_t charges = 0;
    std::int64_t exceptions = 0;
    Money exceptionAmount;
};

/// A row that is not as it was at sign-off.
struct RowChange {
    QString key;
    QString subject; ///< The charge's reference, or "order 12".
    QString before;  ///< "Matched, ₦5,000.00"; empty for a new row.
    QString after;   ///< Empty for a row that has gone.
};

struct SignOff {
    QDate firstDay;
    QDate lastDay;
    Remark remark;
    std::vector<CurrencyTotals> totals; ///< As they were; without the bridge and the settlement figures.
    std::int64_t changeCount = 0;       ///< Rows that have changed since.
    std::vector<RowChange> changes;     ///< The first thousand of them.
};

struct ReviewSource {
    QString name;      ///< "Paystack", "Shop", "File".
    QString freshness; ///< A sentence.
};

/// One period's review. It is cheap to copy, needs no connection, and any thread may read it.
struct Reconciliation {
    ReconcileRequest request;
    QString shopName;
    Mode mode = Mode::Test;
    QTimeZone zone;
    std::optional<QTimeZone> fileZone; ///< In which the export's times were read.
    Period period;
    Moment madeAt;
    std::vector<ReviewSource> sources;
    QStringList notChecked;                 ///< Gaps, in sentences. Any of them stops a sign-off.
    QStringList notes;                      ///< What the shop, the file or the period simply does not have.
    std::optional<Failure> paystackFailure; ///< Paystack could not be read; it is in `notChecked` too.
    SettlementReview settlements;

    std::vector<CurrencyTotals> totals; ///< By currency.
    std::vector<GroupTotal> groups;     ///< By currency, then exceptions first; only those with rows.
    std::vector<DayTotal> days;         ///< By currency, then every day of the period.
    std::optional<SignOff> signOff;     ///< The latest for exactly these days.
    std::shared_ptr<const ReviewRows> allRows;

    /// Newest first. A search may read every row, so call these on a worker.
    Page<ReviewRow> rows(const RowFilter& filter, const PageRequest& page) const;
    void forEachRow(const RowFilter& filter, const std::function<void(const ReviewRow&)>& onRow) const;

    /// Whether a zero for fees, refunds or disputes may only mean that the file does not show them.
    bool isUnlisted(Money deduction) const;
    std::int64_t exceptionCount() const;
    std::int64_t unexplainedCount() const;
    std::int64_t wrongPayoutCount() const;
    /// "3 exceptions in 1,204 charges, 1 explained.", "All 1,204 charges are accounted for."
    QString verdict() const;
    /// What to say of a sign-off against which no row has changed.
    QString unchangedText() const;
};

/// Syncs what the period needs, reads the shop, and runs the alerts' rules over both.
Reconciliation reconcile(Session& session, const ReconcileRequest& request,
                         const Progress& progress = ignoreProgress);

} // namespace chargeonce

#include "models/reconcile/reconciliation.h"

#include "models/reconcile/review_rows.h"

namespace chargeonce {
namespace {

/// Calls `visit(entry, share)` for the filter's rows after the cursor, until it gives false.
template <class Visit>
void visitRows(const Reconciliation& review, RowFilter filter, std::optional<PageCursor> after,
               const Visit& visit) {
    if (!review.allRows) {
        return;
    }
    filter.search = filter.search.trimmed();
    const Period period = filter.day ? daysBetween(*filter.day, *filter.day, review.zone) : review.period;
    const auto& entries = review.allRows->entries;
    auto entry = std::ranges::partition_point(entries, [&](const ReviewEntry& each) {
        return each.at >= period.to || (after && each.cursor() >= *after);
    });
    for (; entry != entries.end() && entry->at >= period.from; ++entry) {
        if (const auto share = review.allRows->shareOf(*entry, filter); share && !visit(*entry, *share)) {
            return;
        }
    }
}

} // namespace

Money CurrencyTotals::leftOver() const {
    Money left = gross - fulfilled;
    for (const BridgeStep& step : bridge) {
        left = left - step.amount;
    }
    return left;
}

Money CurrencyTotals::amountOf(Measure measure) const {
    switch (measure) {
    case Measure::Gross:
        return gross;
    case Measure::Fees:
        return fees;
    case Measure::SplitShares:
        return splitShares;
    case Measure::Refunds:
        return refunds;
    case Measure::LostDisputes:
        return lostDisputes;
    case Measure::Net:
        return net;
    case Measure::FulfilledOrders:
        break;
    }
    return fulfilled;
}

std::vector<Measure> CurrencyTotals::deductions() const {
    using enum Measure;
    return splitShares.minor == 0 ? std::vector{Fees, Refunds, LostDisputes}
                                  : std::vector{Fees, SplitShares, Refunds, LostDisputes};
}

Page<ReviewRow> Reconciliation::rows(const RowFilter& filter, const PageRequest& page) const {
    Page<ReviewRow> found;
    std::optional<PageCursor> last;
    visitRows(*this, filter, page.after, [&](const ReviewEntry& entry, Money share) {
        if (std::ssize(found.rows) >= page.limit) {
            found.next = last;
            return false;
        }
        found.rows.push_back(allRows->describe(entry, share));
        last = entry.cursor();
        return true;
    });
    return found;
}

void Reconciliation::forEachRow(const RowFilter& filter,
                                const std::function<void(const ReviewRow&)>& onRow) const {
    visitRows(*this, filter, std::nullopt, [&](const ReviewEntry& entry, Money share) {
        onRow(allRows->describe(entry, share));
        return true;
    });
}

bool Reconciliation::isUnlisted(Money deduction) const {
    return !request.file.isEmpty() && !(notChecked + notes).isEmpty() && deduction.minor == 0;
}

std::int64_t Reconciliation::exceptionCount() const {
    std::int64_t count = 0;
    for (const GroupTotal& total : groups) {
        count += isException(total.group) ? total.count : 0;
    }
    return count;
}

std::int64_t Reconciliation::unexplainedCount() const {
    std::int64_t count = exceptionCount();
    for (const GroupTotal& total : groups) {
        count -= isException(total.group) ? total.explained : 0;
    }
    return count;
}

std::int64_t Reconciliation::wrongPayoutCount() const {
    return std::ranges::count_if(settlements.payouts, std::not_fn(&Payout::addsUp));
}

QString Reconciliation::unchangedText() const {
    return notChecked.isEmpty() ? "Nothing has changed since."
                                : "No change was seen since, in what could be checked.";
}

QString Reconciliation::verdict() const {
    std::int64_t count = 0;
    for (const CurrencyTotals& total : totals) {
        count += total.charges;
    }
    const QString charges = counted(count, "charge");
    const std::int64_t wrongPayouts = wrongPayoutCount();
    const QString payouts = wrongPayouts == 0 ? QString()
                                              : fill(" %1 %2 not add up.", counted(wrongPayouts, "payout"),
                                                     wrongPayouts == 1 ? "does" : "do");
    if (const std::int64_t exceptions = exceptionCount(); exceptions > 0) {
        const std::int64_t explained = exceptions - unexplainedCount();
        return fill("%1 in %2%3.%4%5", counted(exceptions, "exception"), charges,
                    explained == 0 ? QString() : fill(", %1 explained", explained), payouts,
                    notChecked.isEmpty() ? "" : " Some things were not checked.");
    }
    if (paystackFailure) {
        return "Cannot tell: Paystack could not be read." + payouts;
    }
    if (!notChecked.isEmpty()) {
        return fill("No exceptions in %1 so far, but some things were not checked.%2", charges, payouts);
    }
    if (period.to > madeAt) {
        return fill("No exceptions in %1 so far.%2", charges, payouts);
    }
    return (count == 0   ? QString("No charges in this period.")
            : count == 1 ? QString("The one charge is accounted for.")
                         : fill("All %1 are accounted for.", charges)) +
           payouts;
}

} // namespace chargeonce

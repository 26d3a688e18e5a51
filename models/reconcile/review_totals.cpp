#include "models/reconcile/review_totals.h"

#include "models/reconcile/review_rows.h"

#include <ranges>

namespace chargeonce {
namespace {

void addTo(Money& total, Money more) {
    total = total + more;
}

/// One currency's running sums.
struct Tally {
    CurrencyTotals totals;
    std::map<BridgeLine, BridgeStep> bridge;
    std::map<Group, GroupTotal> groups;
    std::vector<DayTotal> days;

    Tally(Currency currency, const ReconcileRequest& request) {
        const Money zero{0, currency};
        totals = {.currency = currency,
                  .gross = zero,
                  .fees = zero,
                  .splitShares = zero,
                  .refunds = zero,
                  .lostDisputes = zero,
                  .net = zero,
                  .fulfilled = zero};
        for (QDate day = request.firstDay; day <= request.lastDay; day = day.addDays(1)) {
            days.push_back({.day = day, .gross = zero, .exceptionAmount = zero});
        }
    }

    void add(const ReviewRows& rows, const ReviewEntry& entry, std::size_t dayNumber) {
        const Money amount = rows.amountOf(entry);
        const Money zero{0, amount.currency};
        for (const auto& [line, minor] : entry.detail().shares) {
            BridgeStep& step = bridge.try_emplace(line, BridgeStep{line, 0, zero}).first->second;
            ++step.count;
            addTo(step.amount, {minor, amount.currency});
        }
        if (!entry.isCharge) {
            ++totals.fulfilledOrders;
            addTo(totals.fulfilled, amount);
        }
        if (!entry.isCounted) {
            return;
        }
        GroupTotal& group =
            groups.try_emplace(entry.group, GroupTotal{entry.group, 0, zero, 0, zero}).first->second;
        DayTotal& day = days.at(dayNumber);
        ++group.count;
        addTo(group.amount, amount);
        group.explained += entry.detail().explanation ? 1 : 0;
        if (isException(entry.group)) {
            ++day.exceptions;
            addTo(day.exceptionAmount, amount);
        }
        if (entry.isCharge) {
            ++totals.charges;
            ++group.charges;
            ++day.charges;
            addTo(totals.gross, amount);
            addTo(group.gross, amount);
            addTo(day.gross, amount);
            addTo(totals.fees, rows.partOf(entry, Measure::Fees).value_or(zero));
            addTo(totals.splitShares, rows.partOf(entry, Measure::SplitShares).value_or(zero));
            addTo(totals.refunds, {entry.detail().refundedMinor, amount.currency});
            addTo(totals.lostDisputes, {entry.detail().lostMinor, amount.currency});
        }
    }
};

} // namespace

void addUp(Reconciliation& review) {
    const ReviewRows& rows = *review.allRows;
    std::map<Currency, Tally> tallies;
    Moment dayStart = Moment::max();
    std::size_t dayNumber = 0;
    for (const ReviewEntry& entry : rows.entries) {
        // The rows run back in time, so the time zone is asked once a day.
        if (entry.at < dayStart) {
            const QDate day = toDateTime(entry.at, review.zone).date();
            dayStart = daysBetween(day, day, review.zone).from;
            dayNumber = review.request.firstDay.daysTo(day);
        }
        const Currency currency = rows.amountOf(entry).currency;
        tallies.try_emplace(currency, currency, review.request).first->second.add(rows, entry, dayNumber);
    }
    for (auto& [currency, tally] : tallies) {
        std::ranges::copy(tally.groups | std::views::values, std::back_inserter(review.groups));
        // Orders whose amount cannot be read are in a group, and in no total.
        if (currency == Currency()) {
            continue;
        }
        CurrencyTotals& totals = review.totals.emplace_back(tally.totals);
        totals.net = totals.gross - totals.fees - totals.splitShares - totals.refunds - totals.lostDisputes;
        if (const SettlementTotal* settlement = review.settlements.totalIn(currency)) {
            totals.settled = settlement->settled;
            totals.toSettle = settlement->toSettle;
        }
        std::ranges::copy(tally.bridge | std::views::values, std::back_inserter(totals.bridge));
        std::ranges::copy(tally.days, std::back_inserter(review.days));
    }
}

} // namespace chargeonce

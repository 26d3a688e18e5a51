#include "app/sandbox/payout_book.h"

#include "app/sandbox/charge_ledger.h"

#include <ranges>

namespace chargeonce {
namespace {

constexpr std::uint64_t firstId = 7'100'001;

Money returnedBefore(Charge charge, Moment cutoff) {
    const auto isLater = [cutoff](const auto& record) { return record.createdAt >= cutoff; };
    if (std::erase_if(charge.refunds, isLater) + std::erase_if(charge.disputes, isLater) > 0) {
        charge.status = "success";
    }
    return charge.returned();
}

} // namespace

std::vector<Settlement> PayoutBook::settle(const ChargeLedger& ledger, Moment cutoff,
                                           const Settlement& model) {
    std::map<Currency, Entry> due;
    for (const Charge& charge : ledger.charges() | std::views::values) {
        if (charge.tookMoney() && charge.happenedAt() < cutoff && !m_deductedMinor.contains(charge.id)) {
            const Money none{0, charge.amount.currency};
            const auto [place, isNew] = due.try_emplace(none.currency, Entry{model});
            Settlement& settlement = place->second.settlement;
            if (isNew) {
                settlement.processed = settlement.fees = settlement.deductions = none;
            }
            // What a split payment gave to others is in their payouts.
            const std::int64_t fees = charge.feesMinor.value_or(0);
            settlement.processed.minor += charge.shareMinor ? *charge.shareMinor + fees : charge.amount.minor;
            settlement.fees.minor += fees;
            place->second.charges.push_back(charge.id);
        }
    }
    std::vector<Settlement> made;
    for (auto& [currency, entry] : due) {
        Settlement& settlement = entry.settlement;
        settlement.paidOut = settlement.processed - settlement.fees;
        if (!settlement.hasFailed()) {
            for (const TransactionId id : entry.charges) {
                m_deductedMinor[id] = 0;
            }
            for (const Charge* charge : ledger.withReturns()) {
                const auto deducted = m_deductedMinor.find(charge->id);
                if (deducted != m_deductedMinor.end() && charge->amount.currency == currency) {
                    // What a payout is too small to cover waits for the next.
                    const std::int64_t now = std::min(
                        returnedBefore(*charge, cutoff).minor - deducted->second, settlement.paidOut.minor);
                    deducted->second += now;
                    settlement.deductions.minor += now;
                    settlement.paidOut.minor -= now;
                }
            }
        }
        settlement.id = SettlementId{firstId + m_entries.size()};
        settlement.settledAt = std::chrono::floor<std::chrono::milliseconds>(settlement.settledAt);
        made.push_back(settlement);
        m_entries.emplace(made.back().id, std::move(entry));
    }
    return made;
}

void PayoutBook::restate(const Settlement& settlement) {
    m_entries.at(settlement.id).settlement = settlement;
}

std::vector<Settlement> PayoutBook::between(Moment from, Moment to) const {
    std::vector<Settlement> found;
    for (const Entry& entry : m_entries | std::views::values) {
        if (from <= entry.settlement.settledAt && entry.settlement.settledAt <= to) {
            found.push_back(entry.settlement);
        }
    }
    return found;
}

const std::vector<TransactionId>* PayoutBook::chargesIn(SettlementId id) const {
    const auto found = m_entries.find(id);
    return found == m_entries.end() ? nullptr : &found->second.charges;
}

} // namespace chargeonce

#pragma once

#include "models/core/ids.h"
#include "models/paystack/settlement.h"

#include <map>
#include <unordered_map>

namespace chargeonce {

class ChargeLedger;

/// The simulated Paystack's payouts. Not thread-safe.
class PayoutBook {
public:
    /// See `SimulatedPaystack::settle`. `model` gives each payout its status, date and mode.
    std::vector<Settlement> settle(const ChargeLedger& ledger, Moment cutoff, const Settlement& model);
    void restate(const Settlement& settlement);

    /// Newest first.
    std::vector<Settlement> between(Moment from, Moment to) const;
    /// Null if there is no such payout.
    const std::vector<TransactionId>* chargesIn(SettlementId id) const;

private:
    struct Entry {
        Settlement settlement;
        std::vector<TransactionId> charges;
    };
    std::map<SettlementId, Entry, std::greater<>> m_entries;
    /// Each charge that is in a payout, and how much of it was deducted since.
    std::unordered_map<TransactionId, std::int64_t> m_deductedMinor;
};

} // namespace chargeonce

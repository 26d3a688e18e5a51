#pragma once

#include "models/domain/charge.h"
#include "models/settlements/settlements.h"
#include "models/workspace/workspace.h"

namespace chargeonce {

/// Our copy of Paystack's payouts.
class SettlementStore {
public:
    explicit SettlementStore(Workspace workspace) : m_workspace(workspace) {}

    struct Stored {
        Payout payout; ///< Without its share of a period and its problems.
        bool hasAllCharges = false;
    };
    /// Newest first.
    std::vector<Stored> since(Moment from);

    /// A payout is copied by `begin`, `addCharges` for each page, and `finish`.
    void begin(const Settlement& settlement);
    void addCharges(SettlementId id, const std::vector<Charge>& charges);
    void finish(SettlementId id);
    void setStatus(const Settlement& settlement);
    void remove(SettlementId id);

    /// From the earliest payout date asked for, to when Paystack last answered in full.
    std::optional<Period> coverage();
    void setCoverage(Period period);
    /// Why the last sync was turned away. Empty if it was not.
    QString denial();
    void setDenial(const QString& reason);

private:
    Workspace m_workspace;
};

inline Value valueOf(SettlementId id) {
    return static_cast<std::uint64_t>(id);
}

/// A payout is dated midnight UTC, which can be before a charge that it carries was paid.
constexpr Duration payoutDateSlack = 24h;

} // namespace chargeonce

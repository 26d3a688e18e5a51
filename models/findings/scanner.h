#pragma once

#include "models/cases/case_loader.h"
#include "models/domain/rules.h"
#include "models/findings/judges.h"
#include "models/shop/mirror_updater.h"

#include <unordered_set>

namespace chargeonce {

class Session;

/// Brings the stored alerts in line with the mirror and the workspace's charges. It judges only what
/// changed since it last ran, in any process, and never calls Paystack.
class Scanner {
public:
    Scanner(Session& session, MirrorUpdater& updater) : m_session(session), m_updater(updater) {}

    /// True if there was anything to judge.
    bool judgeChanges(const Progress& progress);

private:
    struct Judgement;

    void startOverIfRulesChanged();
    void recheckAlerts();
    std::int64_t judgeChangedCharges(const Progress& progress);
    void recheckNewlyShared(bool hasJudgedAll);
    void judgeNewlyCoveredOrders();
    void judge(const CaseSeeds& seeds);
    Judgement weigh(CaseSeeds seeds);
    void store(const Judgement& judgement);
    bool isCovered(const Order& order) const;

    Session& m_session;
    MirrorUpdater& m_updater;
    // The rest is of one run.
    std::optional<CaseLoader> m_loader;
    std::optional<Judges> m_judges;
    std::vector<Period> m_coverage;
    /// Charges that were judged beside others, ahead of their own turn.
    std::unordered_set<TransactionId> m_judgedEarly;
    /// Hashes of the orders judged in this run.
    std::vector<std::size_t> m_judgedOrders;
};

} // namespace chargeonce

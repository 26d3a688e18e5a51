#pragma once

#include "models/domain/rules.h"
#include "models/findings/gatherer.h"
#include "models/shop/mirror_updater.h"

namespace chargeonce {

class Session;

ShopTraits traitsOf(Session& session);
/// Runs the rules with what verify has shown so far. The evidence must already hold its markers.
Assessment assessNow(Session& session, const Evidence& evidence);

/// Brings the stored alerts in line with the mirror and the workspace's charges. It judges only what
/// changed since it last ran, in any process, and never calls Paystack.
class Scanner {
public:
    Scanner(Session& session, MirrorUpdater& updater) : m_session(session), m_updater(updater) {}

    /// True if there was anything to judge.
    bool judgeChanges(const Progress& progress);

private:
    using Seed = std::function<void(Gatherer&)>;
    struct Judgement;

    void startOverIfRulesChanged();
    void judgeNewlyCoveredOrders();
    void judge(const Seed& seed);
    Judgement weigh(const Seed& seed);
    bool isCovered(const Order& order) const;

    Session& m_session;
    MirrorUpdater& m_updater;
    std::vector<Period> m_coverage;
    /// Hashes of the orders judged in this run.
    std::vector<std::size_t> m_judgedOrders;
};

/// Verifies up to `limit` references that our copy cannot speak for, and queues them for the scanner. Gives
/// how many.
int confirmUnpaidOrders(Session& session, int limit, const Progress& progress = ignoreProgress);

} // namespace chargeonce

#pragma once

#include "models/core/progress.h"
#include "models/paystack/paystack_client.h"

namespace chargeonce {

class Session;

/// The last 35 days, up to now.
Period defaultSyncPeriod(Moment now);

struct SyncReport {
    std::int64_t charges = 0; ///< Read from Paystack, changed or not.
    std::int64_t refunds = 0;
    std::int64_t disputes = 0;
};

/// Copies Paystack's records into the workspace. Every page is committed with its place in the list, so a
/// sync that is killed carries on from there.
class Sync {
public:
    Sync(Session& session, PaystackClient& client, Progress progress = ignoreProgress);

    /// Copies what is missing of the period, then goes back over what could have changed in it.
    SyncReport run(Period period);

    /// The parts of `run`, for a caller that keeps at it.
    void copyReturns(Moment since);
    void copyNewest();
    /// Copies one page of the newest gap. False once the period has none.
    bool copyGap(Period period);
    void revisit(Period period);

    /// Asks Paystack for one charge, with its refunds and disputes, and stores the answer.
    std::optional<VerifiedCharge> refresh(const Reference& reference);
    /// The same, in one request unless money went back. True if the charge took money.
    bool update(const Reference& reference);
    /// The same for a fulfilled order's reference: it also records an answer of "not paid".
    void confirm(const Reference& reference);
    /// Stores charges from outside the copied periods, whose refunds and disputes we may lack.
    void saveWithReturns(std::vector<Charge> charges, Moment askedAt);

    /// Called after each stored page, so that a caller can fit in more urgent work.
    std::function<void()> betweenPages;

private:
    /// Stores every page of the list, and gives Paystack's time at the first.
    Moment copyList(const ChargeQuery& query,
                    const std::function<void(const std::vector<Charge>&)>& onPage = {});
    /// Lists again what an earlier release copied, from the newest back.
    void copyOutdated();
    void count(const ChargePage& page);

    Session& m_session;
    PaystackClient& m_client;
    Progress m_progress;
    SyncReport m_report;
};

/// Checks the account, then runs a sync at background pace.
SyncReport syncPeriod(Session& session, Period period, const Progress& progress = ignoreProgress);

} // namespace chargeonce

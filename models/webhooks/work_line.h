#pragma once

#include "models/delivery/attempt_plan.h"
#include "models/session/session.h"

#include <condition_variable>
#include <deque>
#include <set>
#include <thread>

namespace chargeonce {

/// One kind of queued work.
struct Job {
    const char* name;
    int clerks; ///< Threads that claim, plan and record in batches. One is enough without a backlog.
    int hands;  ///< Threads that each take one slow step at a time.
    int batchSize;
    std::size_t mostSteps; ///< Nothing more is claimed while this many slow steps wait for a hand.
    WorkQueue (*queue)(Session&);
    std::vector<AttemptPlan> (*plan)(Session&, const std::vector<Lease>&);
    void (*settle)(Session&, const std::vector<FinishedAttempt>&);
    void (*prepare)(Session&) = [](Session& /*session*/) {}; ///< Before a clerk first claims.
};

/// Works off one job's queue on threads of its own. The database sees batches, and no slow step holds up
/// the batch that it came in.
class WorkLine {
public:
    using Log = std::function<void(const QString&)>;

    /// `onRecorded` is called after each batch of results is stored. `abort` cuts every wait short.
    WorkLine(const Job& job, const Setup& setup, std::stop_token abort, Log log,
             std::function<void()> onRecorded);
    ~WorkLine();
    Q_DISABLE_COPY_MOVE(WorkLine)

    void wake();
    /// Whether it would soon get to more leases, with no older work waiting in the queue.
    bool hasRoom();
    /// Takes over attempts that were leased elsewhere in this process.
    void adopt(const std::vector<Lease>& leases);
    void renewLeases(Session& session);
    void stopClaiming();
    /// Until every claimed attempt is recorded.
    void awaitIdle(std::chrono::steady_clock::time_point deadline);

private:
    struct WaitingStep {
        Lease lease;
        SlowStep step;
        std::chrono::steady_clock::time_point plannedAt;
    };

    /// `isCalled` says that there is work for this one.
    void runClerk(bool& isCalled, std::condition_variable& bell);
    void runHand();
    /// True if there may be more to claim.
    bool planBatch(Session& session);
    std::vector<Lease> nextLeases(Session& session);
    std::vector<Lease> takeStaleSteps();
    bool mayClaim() const { return m_isClaiming && m_steps.size() < m_job.mostSteps; }
    void recordResults(Session& session);
    void release(const std::vector<Lease>& leases);

    const Job& m_job;
    const Setup& m_setup;
    std::stop_token m_abort;
    Log m_log;
    std::function<void()> m_onRecorded;

    std::mutex m_mutex;
    std::condition_variable m_forClerk;
    std::condition_variable m_forSpareClerks;
    std::condition_variable m_forHands;
    std::condition_variable m_released;
    bool m_isWoken = true;
    bool m_hasBacklog = false;
    bool m_isClaiming = true;
    bool m_isStopping = false;
    bool m_isQueueLong = false; ///< The last claim got a full batch.
    std::chrono::steady_clock::time_point m_claimedAt;
    std::set<Lease> m_held;
    std::deque<Lease> m_adopted; ///< Held, and not yet planned.
    qsizetype m_adoptedBytes = 0;
    std::deque<WaitingStep> m_steps;
    std::vector<FinishedAttempt> m_results;
    std::vector<std::jthread> m_threads; // Last, so that they end before what they use.
};

} // namespace chargeonce

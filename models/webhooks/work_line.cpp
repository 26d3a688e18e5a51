#include "models/webhooks/work_line.h"

#include "models/core/collections.h"
#include "models/net/http_client.h"

#include <QScopeGuard>

namespace chargeonce {
namespace {

using Steady = std::chrono::steady_clock;

constexpr Duration pollInterval = 500ms;
constexpr Duration pauseAfterFault = 2s;
/// A round costs the database much the same for one item as for dozens, so small ones are spaced out.
constexpr Duration shortestRound = 20ms;
/// A step that has waited longer is planned afresh: its order may be unlocked, or cancelled, by now.
constexpr Duration planLife = 1s;
/// About a second's work. Past either, events wait in the queue, where other processes can take them too.
constexpr std::size_t mostAdopted = 16'384;
constexpr qsizetype mostAdoptedBytes = 32L * 1024 * 1024;

} // namespace

WorkLine::WorkLine(const Job& job, const Setup& setup, std::stop_token abort, Log log,
                   std::function<void()> onRecorded)
    : m_job(job), m_setup(setup), m_abort(std::move(abort)), m_log(std::move(log)),
      m_onRecorded(std::move(onRecorded)) {
    m_threads.emplace_back([this] { runClerk(m_isWoken, m_forClerk); });
    for (int count = 1; count < job.clerks; ++count) {
        m_threads.emplace_back([this] { runClerk(m_hasBacklog, m_forSpareClerks); });
    }
    for (int count = 0; count < job.hands; ++count) {
        m_threads.emplace_back([this] { runHand(); });
    }
}

WorkLine::~WorkLine() {
    const std::scoped_lock lock(m_mutex);
    m_isStopping = true;
    m_forClerk.notify_all();
    m_forSpareClerks.notify_all();
    m_forHands.notify_all();
}

void WorkLine::wake() {
    const std::scoped_lock lock(m_mutex);
    m_isWoken = true;
    m_forClerk.notify_one();
}

bool WorkLine::hasRoom() {
    const std::scoped_lock lock(m_mutex);
    return mayClaim() && !m_isQueueLong && m_adopted.size() < mostAdopted &&
           m_adoptedBytes < mostAdoptedBytes;
}

void WorkLine::adopt(const std::vector<Lease>& leases) {
    const std::scoped_lock lock(m_mutex);
    for (const Lease& lease : leases) {
        m_held.insert(lease);
        m_adopted.push_back(lease);
        m_adoptedBytes += lease.body.size();
    }
}

void WorkLine::renewLeases(Session& session) {
    std::unique_lock lock(m_mutex);
    std::vector<Lease> held;
    std::ranges::copy_if(
        m_held, std::back_inserter(held),
        [young = currentTime() - leaseLength / 4](const Lease& lease) { return lease.startedAt < young; });
    lock.unlock();
    if (!held.empty()) {
        m_job.queue(session).renew(held);
    }
    m_job.queue(session).recallStrays();
}

void WorkLine::stopClaiming() {
    const std::scoped_lock lock(m_mutex);
    m_isClaiming = false;
}

void WorkLine::awaitIdle(Steady::time_point deadline) {
    std::unique_lock lock(m_mutex);
    m_released.wait_until(lock, deadline, [this] { return m_held.empty(); });
}

void WorkLine::runClerk(bool& isCalled, std::condition_variable& bell) {
    Session session(m_setup);
    session.cancellation().follow(m_abort);
    bool isPrepared = false;
    std::unique_lock lock(m_mutex);
    while (!m_isStopping) {
        isCalled = false;
        lock.unlock();
        const auto began = Steady::now();
        const Result<bool> hasMore = attempt([&] {
            if (!isPrepared) {
                m_job.prepare(session);
                isPrepared = true;
            }
            const bool wasFull = planBatch(session);
            recordResults(session);
            return wasFull;
        });
        if (!hasMore) {
            m_log(fill("%1: %2", m_job.name, hasMore.error().message()));
        }
        if (!hasMore.value_or(false)) {
            std::this_thread::sleep_until(began + shortestRound);
        }
        lock.lock();
        if (!hasMore.value_or(false)) {
            bell.wait_for(lock, hasMore ? pollInterval : pauseAfterFault,
                          [&] { return m_isStopping || (hasMore && isCalled); });
        }
    }
}

void WorkLine::runHand() {
    Session session(m_setup);
    HttpClient client(session.cancellation());
    session.cancellation().follow(m_abort);
    std::unique_lock lock(m_mutex);
    while (!m_isStopping) {
        // The clerks take stale steps back. One that they have not reached yet is left for them.
        const auto next = std::ranges::find_if(m_steps, [now = Steady::now()](const WaitingStep& each) {
            return now < each.plannedAt + planLife;
        });
        if (next == m_steps.end()) {
            m_forHands.wait(lock);
            continue;
        }
        const WaitingStep taken = std::move(*next);
        m_steps.erase(next);
        lock.unlock();
        const auto result = attempt([&] { return taken.step(session, client); });
        lock.lock();
        m_results.push_back({taken.lease, result ? *result : attemptFailed(result.error())});
        m_isWoken = true;
        m_forClerk.notify_one();
    }
}

std::vector<Lease> WorkLine::takeStaleSteps() {
    std::vector<Lease> leases;
    while (!m_steps.empty() && m_steps.front().plannedAt + planLife < Steady::now() &&
           std::ssize(leases) < m_job.batchSize) {
        leases.push_back(m_steps.front().lease);
        m_steps.pop_front();
    }
    return leases;
}

std::vector<Lease> WorkLine::nextLeases(Session& session) {
    std::unique_lock lock(m_mutex);
    std::vector<Lease> leases = takeStaleSteps();
    // However many are adopted, the queue's retries still get their turn.
    if (leases.empty() && mayClaim() && (m_adopted.empty() || Steady::now() > m_claimedAt + pollInterval)) {
        m_claimedAt = Steady::now();
        lock.unlock();
        leases = m_job.queue(session).claim(m_job.batchSize);
        lock.lock();
        m_held.insert(leases.begin(), leases.end());
        m_isQueueLong = std::ssize(leases) == m_job.batchSize;
    }
    for (; !m_adopted.empty() && std::ssize(leases) < m_job.batchSize; m_adopted.pop_front()) {
        m_adoptedBytes -= m_adopted.front().body.size();
        leases.push_back(std::move(m_adopted.front()));
    }
    return leases;
}

bool WorkLine::planBatch(Session& session) {
    const std::vector<Lease> leases = nextLeases(session);
    if (leases.empty()) {
        return false;
    }
    const bool isFull = std::ssize(leases) == m_job.batchSize;
    if (isFull) {
        const std::scoped_lock lock(m_mutex);
        m_hasBacklog = true;
        m_forSpareClerks.notify_one();
    }
    auto plans = attempt([&] { return m_job.plan(session, leases); });
    const std::scoped_lock lock(m_mutex);
    for (std::size_t index = 0; index < leases.size(); ++index) {
        AttemptPlan plan = plans ? std::move((*plans)[index]) : attemptFailed(plans.error());
        if (auto* step = std::get_if<SlowStep>(&plan)) {
            m_steps.push_back({leases[index], std::move(*step), Steady::now()});
            m_forHands.notify_one();
        } else {
            m_results.push_back({leases[index], std::get<AttemptResult>(std::move(plan))});
        }
    }
    return isFull;
}

void WorkLine::recordResults(Session& session) {
    std::unique_lock lock(m_mutex);
    std::vector<FinishedAttempt> results = std::exchange(m_results, {});
    lock.unlock();
    if (results.empty()) {
        return;
    }
    // If they cannot be recorded, their leases run out and they are attempted again.
    const auto whenDone = qScopeGuard([&] { release(pluck(results, &FinishedAttempt::lease)); });
    session.cancellation().check();
    for (auto& [lease, result] : results) {
        // One attempt is no verdict: the gateway itself may have been down all that time.
        if (result.state == WorkState::Waiting && !result.pause && lease.number > 1 &&
            currentTime() - lease.tryingSince >= m_setup.profile.delivery.giveUpAfter) {
            result.state = WorkState::Failed;
        }
    }
    Transaction transaction(session.workspace().connection());
    m_job.settle(session, m_job.queue(session).finish(results));
    transaction.commit();
    m_onRecorded();
    for (const auto& [lease, result] : results) {
        m_log(fill("%1 %2, attempt %3: %4, %5%6", m_job.name, lease.id, lease.number, result.outcome,
                   codeOf(result.state), result.outcome == u"error" ? ". " + result.detail : QString()));
    }
}

void WorkLine::release(const std::vector<Lease>& leases) {
    const std::scoped_lock lock(m_mutex);
    for (const Lease& lease : leases) {
        m_held.erase(lease);
    }
    m_released.notify_all();
}

} // namespace chargeonce

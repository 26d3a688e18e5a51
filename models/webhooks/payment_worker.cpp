#include "models/webhooks/payment_worker.h"

#include "models/delivery/courier.h"
#include "models/delivery/outbox.h"
#include "models/webhooks/event_work.h"
#include "models/webhooks/inbox.h"
#include "models/webhooks/routing.h"

#include <atomic>
#include <condition_variable>
#include <list>
#include <thread>

namespace chargeonce {
namespace {

constexpr Duration pollInterval = 500ms;
constexpr Duration pauseAfterFault = 2s;
constexpr Duration drainLimit = 5s;
constexpr Duration purgeInterval = 1h;

/// One kind of work. Each has threads of its own, so a slow endpoint holds up nothing else.
struct Job {
    const char* name;
    int threads;
    WorkQueue (*queue)(Session&);
    AttemptResult (*run)(Session&, const Lease&);
    void (*settle)(Session&, const Lease&, const AttemptResult&);
};

constexpr Job fulfilling{"fulfill event", 2,
                         [](Session& session) { return Inbox(session.workspace()).queue(Handling::Fulfill); },
                         fulfillEvent, settleEventAlert};
constexpr Job forwarding{"forward event", 2,
                         [](Session& session) { return Inbox(session.workspace()).queue(Handling::Forward); },
                         forwardEvent, settleEventAlert};
constexpr Job delivering{"delivery", 4, [](Session& session) { return Outbox(session.workspace()).queue(); },
                         sendDelivery, settleDeliveryAlerts};

} // namespace

class PaymentWorker::Crew {
public:
    Crew(Setup setup, Log log) : m_setup(std::move(setup)), m_log(std::move(log)) {
        const Profile& profile = m_setup.profile;
        hire(fulfilling, gatewayFulfills(profile));
        hire(forwarding, !forwardTarget(profile).isEmpty());
        hire(delivering, queuesDeliveries(profile));
        m_threads.emplace_back([this] { keepHouse(); });
    }

    ~Crew() {
        std::unique_lock lock(m_mutex);
        m_isDraining = true;
        m_changed.notify_all();
        m_changed.wait_for(lock, drainLimit, [this] { return m_held.empty(); });
        lock.unlock();
        m_abort.request_stop();
    }
    Q_DISABLE_COPY_MOVE(Crew)

    void wake() {
        const std::scoped_lock lock(m_mutex);
        ++m_wakes;
        m_changed.notify_all();
    }

private:
    using Held = std::list<std::pair<const Job*, Lease>>;

    void hire(const Job& job, bool isNeeded) {
        for (int count = 0; isNeeded && count < job.threads; ++count) {
            m_threads.emplace_back([this, &job] { work(job); });
        }
    }

    void log(const QString& line) const {
        if (m_log && !m_abort.stop_requested()) {
            m_log(line);
        }
    }

    void work(const Job& job) {
        Session session(m_setup);
        session.cancellation().follow(m_abort.get_token());
        std::unique_lock lock(m_mutex);
        while (!m_isDraining) {
            const auto wakes = m_wakes;
            lock.unlock();
            const auto didWork = attempt([&] { return workOnce(session, job); });
            if (!didWork) {
                log(fill("%1: %2", job.name, didWork.error().message()));
            }
            lock.lock();
            if (!didWork.value_or(false)) {
                m_changed.wait_for(lock, didWork ? pollInterval : pauseAfterFault,
                                   [&] { return m_isDraining || (didWork && m_wakes != wakes); });
            }
        }
    }

    bool workOnce(Session& session, const Job& job) {
        if (!m_hasRerouted) {
            Inbox(session.workspace())
                .reroutePayments(gatewayFulfills(m_setup.profile) ? Handling::Fulfill : Handling::Forward);
            m_hasRerouted = true;
        }
        const auto lease = job.queue(session).claim();
        if (!lease) {
            return false;
        }
        std::unique_lock lock(m_mutex);
        const auto held = m_held.emplace(m_held.end(), &job, *lease);
        lock.unlock();
        const auto release = qScopeGuard([&] {
            const std::scoped_lock again(m_mutex);
            m_held.erase(held);
            ++m_wakes; // A fulfillment leaves a delivery to send.
            m_changed.notify_all();
        });

        const auto ran = attempt([&] { return job.run(session, *lease); });
        session.cancellation().check();
        AttemptResult result = ran ? *ran : AttemptResult{WorkState::Waiting, "error", ran.error().message()};
        // One attempt is no verdict: the gateway itself may have been down all that time.
        if (result.state == WorkState::Waiting && lease->number > 1 &&
            currentTime() - lease->tryingSince >= m_setup.profile.delivery.giveUpAfter) {
            result.state = WorkState::Failed;
        }
        Transaction transaction(session.workspace().connection());
        if (job.queue(session).finish(*lease, result) && result.state != WorkState::Waiting) {
            job.settle(session, *lease, result);
        }
        transaction.commit();
        log(fill("%1 %2, attempt %3: %4, %5%6", job.name, lease->id, lease->number, result.outcome,
                 codeOf(result.state), ran ? QString() : ". " + result.detail));
        return true;
    }

    /// Renews the leases of attempts that run long, and purges.
    void keepHouse() {
        Session session(m_setup);
        session.cancellation().follow(m_abort.get_token());
        Moment nextPurge;
        while (!m_abort.stop_requested()) {
            const auto kept = attempt([&] {
                session.cancellation().sleep(leaseLength / 4);
                std::unique_lock lock(m_mutex);
                const Held held = m_held;
                lock.unlock();
                for (const auto& [job, lease] : held) {
                    job->queue(session).renew(lease);
                }
                if (currentTime() >= nextPurge && Inbox(session.workspace()).purgeBodies() == 0) {
                    nextPurge = currentTime() + purgeInterval;
                }
            });
            if (!kept) {
                log("inbox upkeep: " + kept.error().message());
            }
        }
    }

    const Setup m_setup;
    const Log m_log;
    std::stop_source m_abort;
    std::mutex m_mutex;
    std::condition_variable m_changed;
    std::atomic_bool m_hasRerouted = false;
    bool m_isDraining = false;
    std::uint64_t m_wakes = 0;
    Held m_held;
    std::vector<std::jthread> m_threads; // Last, so that they end before what they use.
};

PaymentWorker::PaymentWorker(const Setup& setup, Log log)
    : m_crew(std::make_unique<Crew>(setup, std::move(log))) {}

PaymentWorker::~PaymentWorker() = default;

void PaymentWorker::wake() {
    m_crew->wake();
}

} // namespace chargeonce

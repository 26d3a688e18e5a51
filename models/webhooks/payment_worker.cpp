#include "models/webhooks/payment_worker.h"

#include "models/delivery/courier.h"
#include "models/delivery/outbox.h"
#include "models/delivery/queues_deliveries.h"
#include "models/webhooks/event_alerts.h"
#include "models/webhooks/event_work.h"
#include "models/webhooks/routing.h"
#include "models/webhooks/work_line.h"

#include <list>

namespace chargeonce {
namespace {

constexpr Duration drainLimit = 5s;
constexpr Duration tidyInterval = 1h;
constexpr Duration reviewInterval = 10s;

void reroutePayments(Session& session) {
    Inbox(session.workspace())
        .reroutePayments(gatewayFulfills(session.profile()) ? Handling::Fulfill : Handling::Forward);
}

// Each has threads of its own, so a slow endpoint holds up nothing else.
constexpr Job fulfilling{
    .name = "fulfill event",
    .clerks = 2,
    .hands = 2,
    .batchSize = 256,
    .mostSteps = 2048,
    .queue = [](Session& session) { return Inbox(session.workspace()).queue(Handling::Fulfill); },
    .plan = fulfillEvents,
    .settle = settleFulfillments,
    .prepare = reroutePayments};
constexpr Job forwarding{
    .name = "forward event",
    .clerks = 1,
    .hands = 4,
    .batchSize = 64,
    .mostSteps = 32,
    .queue = [](Session& session) { return Inbox(session.workspace()).queue(Handling::Forward); },
    .plan = planForwards,
    .settle = settleForwards,
    .prepare = reroutePayments};
constexpr Job delivering{.name = "delivery",
                         .clerks = 1,
                         .hands = 8,
                         .batchSize = 256,
                         .mostSteps = 64,
                         .queue = [](Session& session) { return Outbox(session.workspace()).queue(); },
                         .plan = planDeliveries,
                         .settle = settleDeliveryAlerts};

} // namespace

class PaymentWorker::Crew {
public:
    Crew(Setup setup, Log log) : m_setup(std::move(setup)), m_log(std::move(log)) {
        const Profile& profile = m_setup.profile;
        WorkLine* deliveries = hire(delivering, queuesDeliveries(profile));
        hire(forwarding, true); // Also with nowhere to forward to: what is waiting must end in an alert.
        m_fulfilling = hire(fulfilling, gatewayFulfills(profile), deliveries);
        m_housekeeper = std::jthread([this] { keepHouse(); });
    }

    ~Crew() {
        const auto deadline = std::chrono::steady_clock::now() + drainLimit;
        std::ranges::for_each(m_lines, &WorkLine::stopClaiming);
        std::ranges::for_each(m_lines, [&](WorkLine& line) { line.awaitIdle(deadline); });
        m_abort.request_stop();
        m_housekeeper.join();
        while (!m_lines.empty()) {
            m_lines.pop_back(); // Each goes before the one that it wakes.
        }
    }
    Q_DISABLE_COPY_MOVE(Crew)

    void wake() { std::ranges::for_each(m_lines, &WorkLine::wake); }
    /// Null where the gateway does not fulfill.
    WorkLine* fulfillingLine() const { return m_fulfilling; }

private:
    /// `next` is the line that this one leaves work for.
    WorkLine* hire(const Job& job, bool isNeeded, WorkLine* next = nullptr) {
        const auto wakeNext = [next] {
            if (next != nullptr) {
                next->wake();
            }
        };
        return isNeeded ? &m_lines.emplace_back(
                              job, m_setup, m_abort.get_token(), [this](const QString& line) { log(line); },
                              wakeNext)
                        : nullptr;
    }

    void log(const QString& line) const {
        if (m_log && !m_abort.stop_requested()) {
            m_log(line);
        }
    }

    /// Renews the leases of attempts that run long, tidies the stored bodies, and reviews the alerts.
    void keepHouse() {
        Session session(m_setup);
        session.cancellation().follow(m_abort.get_token());
        Moment nextTidying;
        Moment nextReview;
        while (!m_abort.stop_requested()) {
            const auto kept = attempt([&] {
                session.cancellation().sleep(leaseLength / 4);
                std::ranges::for_each(m_lines, [&](WorkLine& line) { line.renewLeases(session); });
                if (currentTime() >= nextTidying &&
                    !tidyBodies(session.workspace(), m_setup.credentials, session.cancellation())) {
                    nextTidying = currentTime() + tidyInterval;
                }
                if (currentTime() >= nextReview) {
                    nextReview = currentTime() + reviewInterval;
                    alertOnUnforwardedPayments(session);
                    closeSupersededRefusals(session);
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
    std::list<WorkLine> m_lines;
    WorkLine* m_fulfilling = nullptr;
    std::jthread m_housekeeper;
};

PaymentWorker::PaymentWorker(const Setup& setup, Log log)
    : m_crew(std::make_unique<Crew>(setup, std::move(log))) {}

PaymentWorker::~PaymentWorker() = default;

void PaymentWorker::wake() {
    m_crew->wake();
}

FirstAttempt PaymentWorker::firstAttempt() {
    WorkLine* line = m_crew->fulfillingLine();
    return line != nullptr && line->hasRoom() ? FirstAttempt::LeasedToCaller : FirstAttempt::AnyWorker;
}

void PaymentWorker::adopt(const std::vector<Lease>& leases) {
    if (WorkLine* line = m_crew->fulfillingLine()) {
        line->adopt(leases);
    }
    wake();
}

} // namespace chargeonce

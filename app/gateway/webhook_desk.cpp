#include "app/gateway/webhook_desk.h"

#include "app/gateway/key_desk.h"
#include "models/core/collections.h"

namespace chargeonce {
namespace {

constexpr Duration longestGathering = 1ms;

std::vector<ServerResponse> store(Session& session, const std::vector<AdmittedWebhook>& webhooks,
                                  PaymentWorker& payments) {
    try {
        const std::vector<StoredWebhook> stored = storeWebhooks(session, webhooks, payments.firstAttempt());
        std::vector<Lease> leases;
        for (const StoredWebhook& each : stored) {
            if (each.lease) {
                leases.push_back(*each.lease);
            }
        }
        payments.adopt(leases);
        return pluck(stored, &StoredWebhook::answer);
    } catch (const std::exception&) {
        return {webhooks.size(), internalErrorResponse()};
    }
}

} // namespace

WebhookDesk::WebhookDesk(EventLoop& loop, const Setup& setup, int mostAtOnce, Conclude conclude,
                         PaymentWorker& payments, const std::stop_token& abort)
    : m_loop(loop), m_gate(setup), m_lane(mostAtOnce), m_conclude(std::move(conclude)), m_payments(payments),
      m_writer([this, setup, abort](const std::stop_token& stop) {
          write(*makeRequestSession(setup, abort), stop);
      }) {}

void WebhookDesk::handle(Call& call) {
    if (!m_lane.enter()) {
        m_conclude(call, {"webhook", overloadResponse()});
        return;
    }
    readBody(
        m_loop, call, [this, &call] { return m_gate.admit(call.request()); },
        [this, &call](Admission admission) { enqueue(call, std::move(admission)); });
}

void WebhookDesk::enqueue(Call& call, Admission admission) {
    if (!admission) {
        answer(call, admission.error());
        return;
    }
    const std::scoped_lock lock(m_mutex);
    m_calls.push_back(&call);
    m_webhooks.push_back(std::move(*admission));
    if (m_calls.size() == 1 || m_calls.size() == m_expected) {
        // Behind the other requests that came in this turn of the loop.
        m_loop.post([this] { m_arrived.notify_one(); });
    }
}

void WebhookDesk::answer(Call& call, const ServerResponse& response) {
    m_lane.leave();
    m_conclude(call, {"webhook", response});
}

void WebhookDesk::write(Session& session, const std::stop_token& stop) {
    std::unique_lock lock(m_mutex);
    while (m_arrived.wait(lock, stop, [this] { return !m_calls.empty(); })) {
        // Senders that were just answered are about to send again, and can share this commit.
        m_arrived.wait_for(lock, stop, longestGathering, [this] { return m_calls.size() >= m_expected; });
        std::vector<Call*> calls = std::exchange(m_calls, {});
        const std::vector<AdmittedWebhook> webhooks = std::exchange(m_webhooks, {});
        lock.unlock();
        std::vector<ServerResponse> stored = store(session, webhooks, m_payments);
        lock.lock();
        m_expected = calls.size() + m_calls.size();
        m_loop.post([this, waiting = std::move(calls), answers = std::move(stored)] {
            for (std::size_t index = 0; index < waiting.size(); ++index) {
                answer(*waiting[index], answers[index]);
            }
        });
    }
}

} // namespace chargeonce

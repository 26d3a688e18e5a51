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

bool WebhookDesk::enter(Call& call) {
    const bool hasEntered = m_lane.enter();
    if (!hasEntered) {
        m_conclude(call, {"webhook", overloadResponse()});
    }
    return hasEntered;
}

void WebhookDesk::handle(Call& call) {
    if (!enter(call)) {
        return;
    }
    readBody(
        m_loop, call, [this, &call] { return m_gate.admit(call.request()); },
        [this, &call](Admission admission) {
            if (admission) {
                enqueue({&call}, std::move(*admission));
            } else {
                answer({&call}, admission.error());
            }
        });
}

void WebhookDesk::storeIfReturn(Call& call, const EventLoop::Task& passOn) {
    readBody(
        m_loop, call, [this, &call] { return m_gate.admitPassingReturn(call.request()); },
        [this, &call, passOn](std::optional<AdmittedWebhook> webhook) {
            if (!webhook) {
                passOn();
            } else if (enter(call)) {
                enqueue({&call, passOn}, std::move(*webhook));
            }
        });
}

void WebhookDesk::enqueue(Waiting waiting, AdmittedWebhook webhook) {
    const std::scoped_lock lock(m_mutex);
    m_calls.push_back(std::move(waiting));
    m_webhooks.push_back(std::move(webhook));
    if (m_calls.size() == 1 || m_calls.size() == m_expected) {
        // Behind the other requests that came in this turn of the loop.
        m_loop.post([this] { m_arrived.notify_one(); });
    }
}

void WebhookDesk::answer(const Waiting& waiting, const ServerResponse& response) {
    m_lane.leave();
    if (waiting.passOn && response.status == 200) {
        waiting.passOn();
    } else {
        m_conclude(*waiting.call, {"webhook", response});
    }
}

void WebhookDesk::write(Session& session, const std::stop_token& stop) {
    std::unique_lock lock(m_mutex);
    while (m_arrived.wait(lock, stop, [this] { return !m_calls.empty(); })) {
        // Senders that were just answered are about to send again, and can share this commit.
        m_arrived.wait_for(lock, stop, longestGathering, [this] { return m_calls.size() >= m_expected; });
        std::vector<Waiting> calls = std::exchange(m_calls, {});
        const std::vector<AdmittedWebhook> webhooks = std::exchange(m_webhooks, {});
        lock.unlock();
        std::vector<ServerResponse> stored = store(session, webhooks, m_payments);
        lock.lock();
        m_expected = calls.size() + m_calls.size();
        m_loop.post([this, waiting = std::move(calls), answers = std::move(stored)] {
            for (std::size_t index = 0; index < waiting.size(); ++index) {
                answer(waiting[index], answers[index]);
            }
        });
    }
}

} // namespace chargeonce

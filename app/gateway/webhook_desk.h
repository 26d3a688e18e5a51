#pragma once

#include "app/gateway/handled.h"
#include "app/gateway/lane.h"
#include "models/webhooks/intake.h"
#include "models/webhooks/payment_worker.h"

#include <condition_variable>
#include <thread>

namespace chargeonce {

/// Takes webhooks from the loop. All that come while one commit is under way share the next, and none is
/// answered before its own.
class WebhookDesk {
public:
    WebhookDesk(EventLoop& loop, const Setup& setup, int mostAtOnce, Conclude conclude,
                PaymentWorker& payments, const std::stop_token& abort);

    void handle(Call& call);
    /// For a webhook to a path of the shop's own. A refund or a dispute is stored before `passOn` runs. If it
    /// cannot be, the call gets 503 instead, and Paystack sends it again.
    void storeIfReturn(Call& call, const EventLoop::Task& passOn);

private:
    using Admission = tl::expected<AdmittedWebhook, ServerResponse>;

    struct Waiting {
        Call* call = nullptr;
        EventLoop::Task passOn; ///< Empty if the gateway answers the call itself.
    };

    bool enter(Call& call);
    void enqueue(Waiting waiting, AdmittedWebhook webhook);
    void answer(const Waiting& waiting, const ServerResponse& response);
    void write(Session& session, const std::stop_token& stop);

    EventLoop& m_loop;
    WebhookGate m_gate;
    Lane m_lane;
    Conclude m_conclude;
    PaymentWorker& m_payments;
    std::mutex m_mutex;
    std::condition_variable_any m_arrived;
    std::vector<Waiting> m_calls;
    std::vector<AdmittedWebhook> m_webhooks; ///< One for each of the calls.
    std::size_t m_expected = 0;              ///< How many were under way at the last commit.
    std::jthread m_writer;
};

} // namespace chargeonce

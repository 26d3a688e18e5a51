#pragma once

#include "models/core/secret.h"
#include "models/net/http_message.h"
#include "models/paystack/webhook_history.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace chargeonce {

/// The simulated Paystack's webhook history, and its resending. Every member is thread-safe.
class WebhookLog {
public:
    explicit WebhookLog(Secret key) : m_key(std::move(key)) {}

    /// Where an endpoint's events go. An account can have several, each with a code such as "WHK_1".
    void setUrl(const QUrl& url, const QString& endpoint = {});
    enum class Signatures { Both, OlderOnly, TimedOnly };
    /// Without a signing secret, an event has only the older header.
    void setSigningSecret(const Secret& secret, Signatures sent = Signatures::Both);
    enum class Access { Full, NoResend, None };
    /// What is not allowed is answered with 403.
    void setAccess(Access access);

    /// Records an event that was sent once, and what the merchant answered; zero stands for no answer.
    PaystackEventId record(const QByteArray& payload, Moment at, int httpStatus, const QByteArray& reply = {},
                           const QString& endpoint = {});

    static bool serves(const ServerRequest& request);
    ServerResponse answer(const ServerRequest& request);

private:
    ServerResponse list(const std::map<QString, QString>& parameters) const;
    ServerResponse resend(const QByteArray& body);
    HttpRequest requestFor(const SentWebhook& event);
    void deliver(const std::stop_token& stop);

    const Secret m_key;
    mutable std::mutex m_mutex;
    std::map<QString, QUrl> m_urls; ///< By endpoint.
    Secret m_signingSecret;
    Signatures m_signatures = Signatures::Both;
    Access m_access = Access::Full;
    std::vector<SentWebhook> m_events; ///< An event's id is its position, in hexadecimal.
    std::deque<std::size_t> m_queue;
    std::condition_variable_any m_hasWork;
    std::jthread m_courier; // Last, so that it stops first. Started by the first resend.
};

} // namespace chargeonce

#pragma once

#include "models/paystack/webhook_history.h"

namespace chargeonce {

constexpr auto whichEndpointIsUnknown =
    "Paystack sends webhooks to several URLs, and webhooks.endpoint does not say which is the shop's";

/// Tells the shop's events in Paystack's history from those of the account's other webhook endpoints. An
/// account's only URL is the shop's; of several, it is the one most like `webhooks.endpoint`.
class ShopEndpoint {
public:
    ShopEndpoint(PaystackClient& client, QUrl configured)
        : m_history(client), m_configured(std::move(configured)) {}

    enum class Owner { Shop, Other, Unknown };
    Owner ownerOf(const SentWebhook& event);
    QUrl urlOf(const SentWebhook& event);

    /// These two leave out the events that are known to be another endpoint's.
    HistoryExtract list(const HistoryQuery& query, std::size_t limit);
    /// One page.
    std::vector<SentWebhook> newest();

    /// The transaction's charge.success, unless Paystack stored it only for another endpoint.
    std::optional<SentWebhook> paymentOf(TransactionId transaction);

private:
    struct Endpoint {
        PaystackEventId sample; ///< A list gives an endpoint's code, and only an event's own record its URL.
        std::optional<QUrl> url;
    };

    const std::vector<SentWebhook>& newestOfAll();
    void learnFrom(const std::vector<SentWebhook>& events);
    QUrl urlOf(Endpoint& endpoint);
    std::vector<SentWebhook> withoutOthers(std::vector<SentWebhook> events);

    WebhookHistory m_history;
    QUrl m_configured;
    std::optional<std::vector<SentWebhook>> m_newest;
    std::map<QString, Endpoint> m_endpoints; ///< By code.
};

} // namespace chargeonce

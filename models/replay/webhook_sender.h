#pragma once

#include "models/core/failure.h"
#include "models/lookup/freshness.h"
#include "models/replay/shop_endpoint.h"

namespace chargeonce {

class Session;

struct OutgoingWebhook {
    PaystackEventId event;  ///< Empty if Paystack is not to resend it.
    QByteArray payload;     ///< As Paystack stored it, if that is at hand.
    TransactionId charge{}; ///< These two are set for a payment.
    QByteArray chargeJson;
    QString whySignedHere = "Paystack has no stored event for it";
    Freshness freshness; ///< Of the reads that found it fit to send.
};

/// A webhook that has left, or may have.
struct Dispatch {
    PaystackEventId resent; ///< Empty if we signed it.
    QString how;            ///< A sentence.
    int httpStatus = 0;     ///< The endpoint's answer; zero while it is not known.
    QString doubt;          ///< Set if the answer was lost.
};

/// Has Paystack resend webhooks and, where it cannot, signs and sends them. It remembers what the account
/// has refused, so that a run asks once.
class WebhookSender {
public:
    WebhookSender(Session& session, bool signsHere);

    /// Asks Paystack for the payment's event, unless its id is known or it was the last one asked for.
    OutgoingWebhook prepare(TransactionId charge, const QByteArray& chargeJson,
                            const PaystackEventId& known = {});
    /// The events of a period's payments that `prepare` would choose. A payment that is missing from an
    /// incomplete list needs `prepare`.
    HistoryExtract listPayments(Period period, std::size_t limit);
    /// Stops asking Paystack.
    void noteRefusal(const Failure& failure);
    bool asksPaystack() const { return m_whyNotPaystack.isEmpty(); }
    bool willResend(const OutgoingWebhook& webhook) const {
        return asksPaystack() && !webhook.event.isEmpty();
    }
    /// What `send` will do. Throws an `Invalid` failure if it needs an endpoint or a key that is missing.
    QString describe(const OutgoingWebhook& webhook) const;

    /// Sends each at most once, and at most `maxEventsPerResend` of them. A failure means that nothing left.
    /// It is `Busy` for one that is no longer fresh. Those signed here leave one after another, so `recheck`
    /// gets
    /// the index of each just before, and may throw to hold it back.
    std::vector<Result<Dispatch>> send(
        const std::vector<OutgoingWebhook>& webhooks,
        const std::function<void(std::size_t)>& recheck = [](std::size_t) {});

    /// Paystack's record of an event that it was asked to resend; empty if that cannot be read.
    std::optional<SentWebhook> recordOf(const PaystackEventId& event);

private:
    QString whySignedHere(const OutgoingWebhook& webhook) const;
    void requireMeansToSign(const OutgoingWebhook& webhook) const;
    QByteArray storedBody(const OutgoingWebhook& webhook);
    Dispatch signAndSend(const OutgoingWebhook& webhook, const std::function<void()>& recheck);

    Session& m_session;
    /// A resend never waits for the rate limit, since what was read for it would go stale.
    PaystackClient m_promptClient;
    ShopEndpoint m_endpoint;
    QString m_whyNotPaystack;
    std::optional<TransactionId> m_lastAsked;
    std::optional<SentWebhook> m_lastFound;
    bool m_isLastFoundShops = false;
};

/// Without the user name, password or query, any of which may be a secret.
QString displayedUrl(const QUrl& url);

} // namespace chargeonce

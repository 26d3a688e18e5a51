#include "models/replay/webhook_sender.h"

#include "models/core/collections.h"
#include "models/replay/signed_post.h"
#include "models/session/session.h"
#include "models/webhooks/inbox.h"

namespace chargeonce {

QString displayedUrl(const QUrl& url) {
    return url.toString(QUrl::RemoveUserInfo | QUrl::RemoveQuery | QUrl::RemoveFragment | QUrl::FullyEncoded);
}

WebhookSender::WebhookSender(Session& session, bool signsHere)
    : m_session(session), m_promptClient(session.profile().paystack, session.setup().credentials.paystackKey,
                                         session.setup().pacer, Priority::Person),
      m_endpoint(session.paystack(), session.profile().webhooks.endpoint),
      m_whyNotPaystack(signsHere ? "that was asked for" : "") {}

void WebhookSender::noteRefusal(const Failure& failure) {
    if (failure.kind() == FailureKind::Cancelled) {
        throw failure;
    }
    m_whyNotPaystack = failure.kind() == FailureKind::Refused
                           ? "Paystack does not let this account or key resend"
                           : "Paystack's webhook history could not be read";
}

OutgoingWebhook WebhookSender::prepare(TransactionId charge, const QByteArray& chargeJson,
                                       const PaystackEventId& known) {
    OutgoingWebhook webhook{.event = known, .charge = charge, .chargeJson = chargeJson};
    if (known.isEmpty() && asksPaystack() && m_lastAsked != charge) {
        const auto found = attempt([&] {
            auto event = m_endpoint.paymentOf(charge);
            m_isLastFoundShops = event && m_endpoint.ownerOf(*event) == ShopEndpoint::Owner::Shop;
            return event;
        });
        if (!found) {
            noteRefusal(found.error());
        }
        m_lastAsked = charge;
        m_lastFound = found.value_or(std::nullopt);
    }
    if (m_lastAsked == charge && m_lastFound) {
        webhook.payload = m_lastFound->payload;
        if (m_isLastFoundShops) {
            webhook.event = m_lastFound->id;
        } else {
            webhook.whySignedHere = whichEndpointIsUnknown;
        }
    }
    return webhook;
}

HistoryExtract WebhookSender::listPayments(Period period, std::size_t limit) {
    ShopEndpoint endpoint(m_session.backgroundPaystack(), m_session.profile().webhooks.endpoint);
    HistoryExtract extract = endpoint.list({period, paymentEvent}, limit);
    const auto doubtful = std::erase_if(extract.events, [&](const SentWebhook& event) {
        return endpoint.ownerOf(event) != ShopEndpoint::Owner::Shop;
    });
    extract.isComplete = extract.isComplete && doubtful == 0;
    return extract;
}

std::optional<SentWebhook> WebhookSender::recordOf(const PaystackEventId& event) {
    return attempt([&] { return WebhookHistory(m_promptClient).fetch(event); }).value_or(std::nullopt);
}

QString WebhookSender::whySignedHere(const OutgoingWebhook& webhook) const {
    return asksPaystack() ? webhook.whySignedHere : m_whyNotPaystack;
}

void WebhookSender::requireMeansToSign(const OutgoingWebhook& webhook) const {
    const QString lead = fill("It must be signed here, as %1.", whySignedHere(webhook));
    if (m_session.profile().webhooks.endpoint.isEmpty()) {
        throw Failure(FailureKind::Invalid, lead + " The profile does not say where webhooks go. Set "
                                                   "webhooks.endpoint to the shop's webhook URL.");
    }
    if (!canSignWebhooks(m_session.setup().credentials)) {
        throw Failure(FailureKind::Invalid, lead + " That takes Paystack's secret key (sk_…): the shop would "
                                                   "not accept a restricted key's signature.");
    }
}

QString WebhookSender::describe(const OutgoingWebhook& webhook) const {
    if (willResend(webhook)) {
        return "Ask Paystack to resend its event, once.";
    }
    requireMeansToSign(webhook);
    return fill("Sign the event here and send it once to %1, as %2.",
                displayedUrl(m_session.profile().webhooks.endpoint), whySignedHere(webhook));
}

QByteArray WebhookSender::storedBody(const OutgoingWebhook& webhook) {
    if (webhook.chargeJson.isEmpty()) {
        return webhook.payload;
    }
    if (auto stored =
            Inbox(m_session.workspace(), m_session.setup().credentials).exactBodyOf(webhook.charge)) {
        return *stored;
    }
    const auto event = attempt([&] { return parseWebhookEvent(webhook.payload); });
    return event && event->charge && event->charge->id == webhook.charge ? webhook.payload : QByteArray();
}

Dispatch WebhookSender::signAndSend(const OutgoingWebhook& webhook, const std::function<void()>& recheck) {
    requireMeansToSign(webhook);
    const QByteArray stored = storedBody(webhook);
    if (stored.isEmpty() && webhook.chargeJson.isEmpty()) {
        throw Failure(FailureKind::Invalid,
                      "Paystack would not resend this event, and kept no payload to sign.");
    }
    const HttpRequest request = signedReplay(m_session.profile().webhooks.endpoint,
                                             stored.isEmpty() ? paymentEventBody(webhook.chargeJson) : stored,
                                             m_session.setup().credentials);
    recheck();
    webhook.freshness.require();
    const auto response = attempt([&] { return HttpClient().send(request); });
    if (!response && response.error().kind() != FailureKind::OutcomeUnknown) {
        throw Failure(response.error().kind(),
                      fill("Nothing was sent: %1 Check webhooks.endpoint.", response.error().message()));
    }
    return {.how =
                fill("The %1 signed by ChargeOnce, as %2.",
                     stored.isEmpty() ? "event was rebuilt and" : "stored event was", whySignedHere(webhook)),
            .httpStatus = response ? response->status : 0,
            .doubt = response ? QString() : response.error().message()};
}

std::vector<Result<Dispatch>> WebhookSender::send(const std::vector<OutgoingWebhook>& webhooks,
                                                  const std::function<void(std::size_t)>& recheck) {
    const auto asked = pluck(
        filtered(webhooks,
                 [this](const auto& webhook) { return willResend(webhook) && webhook.freshness.holds(); }),
        &OutgoingWebhook::event);
    Result<std::vector<PaystackEventId>> declined;
    if (!asked.empty()) {
        Inbox(m_session.workspace())
            .expectReplays(
                pluck(filtered(webhooks, [&](const auto& webhook) { return contains(asked, webhook.event); }),
                      &OutgoingWebhook::charge));
        declined = attempt([&] { return WebhookHistory(m_promptClient).resend(asked); });
    }
    if (!declined && declined.error().kind() == FailureKind::Refused) {
        noteRefusal(declined.error());
    }
    std::vector<Result<Dispatch>> dispatches;
    for (OutgoingWebhook webhook : webhooks) {
        const auto sign = [&] { return signAndSend(webhook, [&] { recheck(dispatches.size()); }); };
        dispatches.push_back(attempt([&] {
            if (!willResend(webhook)) {
                return sign();
            }
            if (!contains(asked, webhook.event)) {
                throw Failure(FailureKind::Busy, tooSlowToTrust);
            }
            if (declined && contains(*declined, webhook.event)) {
                webhook.whySignedHere = "Paystack would not resend it";
                return sign();
            }
            if (!declined && declined.error().kind() != FailureKind::OutcomeUnknown) {
                throw Failure(FailureKind::Unreachable, "Nothing was resent: " + declined.error().message());
            }
            return Dispatch{.resent = webhook.event,
                            .how = "Paystack was asked to resend the event.",
                            .doubt = declined ? QString() : declined.error().message()};
        }));
    }
    return dispatches;
}

} // namespace chargeonce

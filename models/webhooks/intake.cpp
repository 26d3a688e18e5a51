#include "models/webhooks/intake.h"

#include "models/core/crypto.h"
#include "models/core/isolated.h"
#include "models/paystack/reply_parser.h"
#include "models/webhooks/event_alerts.h"
#include "models/webhooks/payment_endpoints.h"
#include "models/webhooks/routing.h"
#include "models/webhooks/unavailable.h"

#include <span>

namespace chargeonce {
namespace {

/// A signed event whose details cannot be read is still kept, under a hash of its bytes.
Result<WebhookEvent> identify(const QByteArray& body) {
    auto event = attempt([&] { return parseWebhookEvent(body); });
    if (event || event.error().kind() == FailureKind::Invalid) {
        return event;
    }
    return WebhookEvent{.name = memberOf(body, "event"),
                        .markerId = "unread:" + sha256(body).toHex().left(43)};
}

/// The shop may pick its site by these, insist on HTTPS, or check Paystack's address.
QByteArrayList originOf(const ServerRequest& request) {
    QByteArrayList lines;
    for (const char* name :
         {"Host", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP"}) {
        if (const QByteArray value = request.header(name); !value.isEmpty()) {
            lines.append(name + (": " + value));
        }
    }
    return lines;
}

std::vector<StoredWebhook> storeTogether(Session& session, std::span<const AdmittedWebhook> webhooks,
                                         FirstAttempt first) {
    const Workspace workspace = session.workspace();
    // A 200 for one of our own would pass for the shop's, and the event would never reach it.
    const auto isOurOwn = [&](const AdmittedWebhook& webhook) {
        return !webhook.forwardedBy.isEmpty() && webhook.forwardedBy == workspace.identity();
    };
    std::vector<StoredWebhook> stored(webhooks.size());
    std::vector<const Arrival*> arrivals;
    std::vector<std::size_t> places;
    for (std::size_t index = 0; index < webhooks.size(); ++index) {
        if (isOurOwn(webhooks[index])) {
            stored[index].answer =
                problemResponse(508, "Forwarded to itself",
                                "This event came from this gateway. Point gateway.forward_url at the shop.");
        } else {
            arrivals.push_back(&webhooks[index].arrival);
            places.push_back(index);
        }
    }
    Transaction transaction(workspace.connection());
    const auto receipts = Inbox(workspace, session.setup().credentials).store(arrivals, first);
    for (std::size_t index = 0; index < arrivals.size(); ++index) {
        if (receipts[index].isNew && arrivals[index]->handling == Handling::Keep &&
            !webhooks[places[index]].isPassedOn) {
            alertOnKeptEvents(session, arrivals[index]->event.name);
        }
    }
    transaction.commit();
    for (auto place = places.begin(); const auto& [isNew, lease] : receipts) {
        const char* body = isNew ? R"({"status":"stored"})" : R"({"status":"duplicate"})";
        stored[*place++] = {{200, {{"Content-Type", "application/json"}}, body}, lease};
    }
    return stored;
}

} // namespace

WebhookGate::WebhookGate(const Setup& setup)
    : m_credentials(setup.credentials), m_fulfills(gatewayFulfills(setup.profile)),
      m_forwards(!forwardTarget(setup.profile).isEmpty()) {}

tl::expected<AdmittedWebhook, ServerResponse> WebhookGate::admit(const ServerRequest& request) const {
    const auto refusal = [](int status, const QString& title, const QString& detail) {
        return tl::unexpected(problemResponse(status, title, detail));
    };
    if (m_credentials.paystackKey.isEmpty() && m_credentials.webhookSecret.isEmpty()) {
        return refusal(503, "Webhooks are not set up", "The gateway has no Paystack key.");
    }
    SignedBody webhook{request.body, request.header(signatureHeader), request.header(timedSignatureHeader),
                       originOf(request)};
    if (!isSignedByPaystack(webhook, m_credentials)) {
        return refusal(401, "Bad signature", "The request does not carry a valid signature of Paystack's.");
    }
    if (!m_forwards && !m_fulfills) {
        return refusal(503, "Webhooks are not set up",
                       "There is nowhere to fulfill or forward. Set delivery.url, "
                       "delivery.status_only, gateway.forward_url or gateway.upstream.");
    }
    auto event = identify(request.body);
    if (!event) {
        return refusal(400, "Not an event", event.error().message());
    }
    const Handling handling = m_fulfills && event->name == u"charge.success" ? Handling::Fulfill
                              : m_forwards                                   ? Handling::Forward
                                                                             : Handling::Keep;
    const bool isReplay =
        isTimedSignatureValid(request.header(replayHeader), m_credentials.paystackKey, request.body);
    return AdmittedWebhook{{std::move(*event), std::move(webhook), handling, isReplay},
                           request.header(forwardedHeader)};
}

std::optional<AdmittedWebhook> WebhookGate::admitPassingReturn(const ServerRequest& request) const {
    if (!m_fulfills) {
        return std::nullopt;
    }
    auto admitted = admit(request);
    if (!admitted || !admitted->arrival.event.returned) {
        return std::nullopt;
    }
    Arrival& arrival = admitted->arrival;
    return AdmittedWebhook{.arrival = {std::move(arrival.event), std::move(arrival.webhook), Handling::Keep},
                           .isPassedOn = true};
}

std::vector<StoredWebhook> storeWebhooks(Session& session, std::span<const AdmittedWebhook> webhooks,
                                         FirstAttempt first) {
    const auto results = isolatingFailures(
        webhooks, [&](std::span<const AdmittedWebhook> some) { return storeTogether(session, some, first); });
    return pluck(results, [](const Result<StoredWebhook>& stored) {
        return stored ? *stored : StoredWebhook{unavailable("The event was not stored", stored.error())};
    });
}

ServerResponse handleWebhook(Session& session, const ServerRequest& request) {
    const auto admitted = WebhookGate(session.setup()).admit(request);
    return admitted ? storeWebhooks(session, {&*admitted, 1}, FirstAttempt::AnyWorker).front().answer
                    : admitted.error();
}

} // namespace chargeonce

#include "models/core/crypto.h"
#include "models/paystack/reply_parser.h"
#include "models/session/session.h"
#include "models/webhooks/inbox.h"
#include "models/webhooks/payment_endpoints.h"
#include "models/webhooks/routing.h"
#include "models/webhooks/unavailable.h"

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

} // namespace

ServerResponse handleWebhook(Session& session, const ServerRequest& request) {
    const Profile& profile = session.profile();
    const Credentials& credentials = session.setup().credentials;
    if (credentials.paystackKey.isEmpty() && credentials.webhookSecret.isEmpty()) {
        return problemResponse(503, "Webhooks are not set up", "The gateway has no Paystack key.");
    }
    const SignedBody webhook{request.body, request.header(signatureHeader),
                             request.header(timedSignatureHeader), originOf(request)};
    if (!isSignedByPaystack(webhook, credentials)) {
        return problemResponse(401, "Bad signature",
                               "The request does not carry a valid signature of Paystack's.");
    }
    const bool canForward = !forwardTarget(profile).isEmpty();
    if (!canForward && !gatewayFulfills(profile)) {
        return problemResponse(503, "Webhooks are not set up",
                               "There is nowhere to fulfill or forward. Set delivery.url, "
                               "delivery.status_only, gateway.forward_url or gateway.upstream.");
    }
    const auto event = identify(request.body);
    if (!event) {
        return problemResponse(400, "Not an event", event.error().message());
    }
    const Handling handling = gatewayFulfills(profile) && event->name == u"charge.success" ? Handling::Fulfill
                              : canForward                                                 ? Handling::Forward
                                                                                           : Handling::Keep;
    const auto response = attempt([&]() -> ServerResponse {
        const Workspace workspace = session.workspace();
        // A 200 here would pass for the shop's own, and the event would never reach it.
        if (const QString from = request.header(forwardedHeader);
            !from.isEmpty() && from == workspace.identity()) {
            return problemResponse(
                508, "Forwarded to itself",
                "This event came from this gateway. Point gateway.forward_url at the shop.");
        }
        const bool isNew = Inbox(workspace).store(*event, webhook, handling);
        return {200,
                {{"Content-Type", "application/json"}},
                isNew ? R"({"status":"stored"})" : R"({"status":"duplicate"})"};
    });
    return response ? *response : unavailable("The event was not stored", response.error());
}

} // namespace chargeonce

#include "models/webhooks/forward.h"

#include "models/core/crypto.h"
#include "models/delivery/courier.h"
#include "models/session/session.h"
#include "models/webhooks/routing.h"

namespace chargeonce {
namespace {

HttpRequest requestFor(const Setup& setup, const InboxEvent& event, const SignedBody& webhook,
                       const QString& workspaceIdentity) {
    HttpRequest request = postToShop(setup.profile.gateway, forwardTarget(setup.profile), webhook.body);
    request.bypassesProxy = true;
    const auto addHeader = [&](const QByteArray& name, const QByteArray& value) {
        if (!value.isEmpty()) {
            request.headers.append(name + ": " + value);
        }
    };
    // Only a plain upstream stands behind the same host name as the gateway.
    const bool keepsHost = setup.profile.gateway.forwardUrl.isEmpty() && request.url.scheme() == u"http";
    for (const QByteArray& line : webhook.origin) {
        if (!line.isEmpty() && (keepsHost || !line.startsWith("Host:"))) {
            request.headers.append(line);
        }
    }
    // Under the first key, a shop that keeps keys would answer a replay without running it.
    addHeader("Idempotency-Key",
              "paystack-" + sha256(webhook.body).toHex() +
                  (event.replays > 0 ? '-' + QByteArray::number(event.replays) : QByteArray()));
    addHeader(signatureHeader, webhook.signature);
    addHeader(timedSignatureHeader, currentTimedSignature(webhook, setup.credentials.webhookSecret));
    addHeader(forwardedHeader, workspaceIdentity.toLatin1());
    return request;
}

} // namespace

SlowStep forwardStep(const InboxEvent& event, const StoredBody& stored, const QString& workspaceIdentity) {
    return [=](Session& session, HttpClient& client) -> AttemptResult {
        if (forwardTarget(session.profile()).isEmpty()) {
            throw Failure(FailureKind::Invalid,
                          "The profile has no gateway.forward_url or gateway.upstream to pass it on to.");
        }
        if (!stored.isExact) {
            return {
                WorkState::Failed, "key changed",
                "It was stored under a Paystack key that the gateway no longer has, so it cannot be sent as "
                "it came. Have Paystack send it again."};
        }
        return postOnce(client, requestFor(session.setup(), event, stored.webhook, workspaceIdentity));
    };
}

} // namespace chargeonce

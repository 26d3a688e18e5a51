#include "models/webhooks/event_work.h"

#include "models/core/collections.h"
#include "models/core/crypto.h"
#include "models/delivery/courier.h"
#include "models/findings/rule_parts.h"
#include "models/fulfillment/gateway_fulfillment.h"
#include "models/paystack/reply_parser.h"
#include "models/session/session.h"
#include "models/webhooks/inbox.h"
#include "models/webhooks/routing.h"

namespace chargeonce {
namespace {

AttemptResult purged() {
    return {WorkState::Refused, "purged", "The event's body has been purged. Have Paystack send it again."};
}

} // namespace

AttemptResult fulfillEvent(Session& session, const Lease& lease) {
    const auto webhook = Inbox(session.workspace()).bodyOf(EventId{lease.id});
    if (!webhook) {
        return purged();
    }
    const auto event = attempt([&] { return parseWebhookEvent(webhook->body); });
    if (!event || !event->charge) {
        return {WorkState::Refused, "unreadable",
                "The event lacks the charge's id, reference, status, amount or date. Verify the payment."};
    }
    const Eligibility result = fulfillUnattended(session, *event->charge, memberOf(webhook->body, "data"));
    const WorkState state = isDone(result.outcome)                  ? WorkState::Done
                            : result.outcome == RepairOutcome::Busy ? WorkState::Waiting
                                                                    : WorkState::Refused;
    return {state, codeOf(result.outcome),
            result.outcome == RepairOutcome::Fulfilled
                ? fill("Marked %1 as paid and fulfilled.", ordersText(pluck(result.due, &Order::id)))
                : result.explanation};
}

AttemptResult forwardEvent(Session& session, const Lease& lease) {
    const auto webhook = Inbox(session.workspace()).bodyOf(EventId{lease.id});
    if (!webhook) {
        return purged();
    }
    HttpRequest request{.url = forwardTarget(session.profile()),
                        .headers = {"Content-Type: application/json"},
                        .body = webhook->body};
    const auto addHeader = [&](const QByteArray& name, const QByteArray& value) {
        if (!value.isEmpty()) {
            request.headers.append(name + ": " + value);
        }
    };
    // Only a plain upstream stands behind the same host name as the gateway.
    const bool keepsHost = session.profile().gateway.forwardUrl.isEmpty() && request.url.scheme() == u"http";
    for (const QByteArray& line : webhook->origin) {
        if (!line.isEmpty() && (keepsHost || !line.startsWith("Host:"))) {
            request.headers.append(line);
        }
    }
    addHeader("Idempotency-Key", "paystack-" + sha256(webhook->body).toHex());
    addHeader(signatureHeader, webhook->signature);
    addHeader(timedSignatureHeader,
              currentTimedSignature(*webhook, session.setup().credentials.webhookSecret));
    addHeader(forwardedHeader, session.workspace().identity().toLatin1());
    return postOnce(session, request);
}

void settleEventAlert(Session& session, const Lease& lease, const AttemptResult& result) {
    if (result.state != WorkState::Failed && lease.number == 1) {
        return;
    }
    const InboxEvent event = Inbox(session.workspace()).get(EventId{lease.id});
    // Not every event has a reference, so the alert names the event itself as well.
    const Reference subject("event " + event.markerId);
    if (result.state != WorkState::Failed) {
        if (const auto alerts = session.alerts().naming({}, {subject}); !alerts.empty()) {
            session.alerts().close(pluck(alerts, &Alert::id));
        }
        return;
    }
    session.alerts().raise({{.kind = FindingKind::DeliveryFailed,
                             .anchor = subject.text(),
                             .severity = event.name == u"charge.success" ? Severity::High : Severity::Medium,
                             .references = filtered(std::vector{event.reference, subject},
                                                    [](const Reference& each) { return !each.isEmpty(); }),
                             .span = {event.receivedAt, currentTime()},
                             .advice = {fill("A %1 webhook never reached the shop.", event.name),
                                        fill("The gateway gave up after %1. %2",
                                             counted(lease.number, "attempt"), result.detail),
                                        "Fix the cause, then retry the event from Webhooks."}}});
}

} // namespace chargeonce

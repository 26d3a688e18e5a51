#include "models/webhooks/event_work.h"

#include "models/core/collections.h"
#include "models/core/crypto.h"
#include "models/delivery/courier.h"
#include "models/domain/rule_parts.h"
#include "models/paystack/reply_parser.h"
#include "models/session/session.h"
#include "models/webhooks/gateway_fulfillment.h"
#include "models/webhooks/inbox.h"
#include "models/webhooks/routing.h"

namespace chargeonce {
namespace {

AttemptResult purged() {
    return {WorkState::Refused, "purged", "The event's body has been purged. Have Paystack send it again."};
}

AttemptResult resultOf(const Eligibility& result) {
    const WorkState state = isDone(result.outcome)                  ? WorkState::Done
                            : result.outcome == RepairOutcome::Busy ? WorkState::Waiting
                                                                    : WorkState::Refused;
    return {state, codeOf(result.outcome),
            result.outcome == RepairOutcome::Fulfilled
                ? fill("Marked %1 as paid and fulfilled.", ordersText(pluck(result.due, &Order::id)))
                : result.explanation};
}

AttemptPlan planAfter(const Result<Eligibility>& result, const ReportedCharge& reported) {
    if (!result) {
        return attemptFailed(result.error());
    }
    if (result->outcome != RepairOutcome::Busy) {
        return resultOf(*result);
    }
    return [reported](Session& session, HttpClient& /*client*/) {
        return resultOf(fulfillUnattended(session, reported.charge, reported.json));
    };
}

ReportedCharge chargeIn(const QByteArray& body) {
    const QByteArray json = memberOf(body, "data");
    return {parseCharge(json), json};
}

AttemptResult forward(Session& session, HttpClient& client, const SignedBody& webhook,
                      const QString& workspaceIdentity) {
    HttpRequest request{.url = forwardTarget(session.profile()),
                        .headers = {"Content-Type: application/json"},
                        .body = webhook.body};
    const auto addHeader = [&](const QByteArray& name, const QByteArray& value) {
        if (!value.isEmpty()) {
            request.headers.append(name + ": " + value);
        }
    };
    // Only a plain upstream stands behind the same host name as the gateway.
    const bool keepsHost = session.profile().gateway.forwardUrl.isEmpty() && request.url.scheme() == u"http";
    for (const QByteArray& line : webhook.origin) {
        if (!line.isEmpty() && (keepsHost || !line.startsWith("Host:"))) {
            request.headers.append(line);
        }
    }
    addHeader("Idempotency-Key", "paystack-" + sha256(webhook.body).toHex());
    addHeader(signatureHeader, webhook.signature);
    addHeader(timedSignatureHeader,
              currentTimedSignature(webhook, session.setup().credentials.webhookSecret));
    addHeader(forwardedHeader, workspaceIdentity.toLatin1());
    return postOnce(client, request);
}

void settleAlert(Session& session, const Lease& lease, const AttemptResult& result) {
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

} // namespace

std::vector<AttemptPlan> fulfillEvents(Session& session, const std::vector<Lease>& leases) {
    const auto unread = filtered(leases, [](const Lease& lease) { return lease.body.isEmpty(); });
    auto webhooks = Inbox(session.workspace()).bodiesOf(pluck(unread, &Lease::id));
    std::vector<AttemptPlan> plans(leases.size());
    std::vector<ReportedCharge> charges;
    std::vector<std::size_t> places;
    for (std::size_t index = 0; index < leases.size(); ++index) {
        const Lease& lease = leases[index];
        const QByteArray body = lease.body.isEmpty() ? webhooks[EventId{lease.id}].body : lease.body;
        if (body.isEmpty()) {
            plans[index] = purged();
        } else if (auto reported = attempt([&] { return chargeIn(body); })) {
            charges.push_back(std::move(*reported));
            places.push_back(index);
        } else {
            plans[index] = AttemptResult{
                WorkState::Refused, "unreadable",
                "The event lacks the charge's id, reference, status, amount or date. Verify the payment."};
        }
    }
    const auto results = fulfillUnattended(session, charges, IfLocked::Skip);
    for (std::size_t index = 0; index < results.size(); ++index) {
        plans[places[index]] = planAfter(results[index], charges[index]);
    }
    return plans;
}

std::vector<AttemptPlan> planForwards(Session& session, const std::vector<Lease>& leases) {
    const auto webhooks = Inbox(session.workspace()).bodiesOf(pluck(leases, &Lease::id));
    const QString identity = session.workspace().identity();
    return pluck(leases, [&](const Lease& lease) -> AttemptPlan {
        const auto found = webhooks.find(EventId{lease.id});
        if (found == webhooks.end()) {
            return purged();
        }
        return [webhook = found->second, identity](Session& own, HttpClient& client) {
            return forward(own, client, webhook, identity);
        };
    });
}

void settleEventAlerts(Session& session, const std::vector<FinishedAttempt>& attempts) {
    for (const auto& [lease, result] : attempts) {
        if (result.state == WorkState::Failed || lease.number > 1) {
            settleAlert(session, lease, result);
        }
    }
}

} // namespace chargeonce

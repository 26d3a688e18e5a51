#include "models/delivery/courier.h"

#include "models/core/collections.h"
#include "models/delivery/held_delivery.h"
#include "models/delivery/outbox.h"
#include "models/delivery/signing.h"
#include "models/session/session.h"

namespace chargeonce {
namespace {

AttemptResult send(Session& session, HttpClient& client, const Delivery& delivery) {
    HttpRequest request =
        postToShop(session.profile().gateway, session.profile().delivery.url, delivery.body);
    request.headers.append("Idempotency-Key: " + delivery.idempotencyKey.toLatin1());
    request.headers.append("ChargeOnce-Signature: " +
                           deliverySignature(session.setup().credentials, currentTime(), delivery.body));
    return postOnce(client, request);
}

Advice adviceOnGivenUp(const Delivery& delivery, const FinishedAttempt& last) {
    return {
        fill("Order %1 is paid, and the shop has not taken its delivery.", delivery.orderId),
        fill("The gateway gave up after %1. %2", counted(last.lease.number, "attempt"), last.result.detail),
        "Fix the endpoint at delivery.url, then retry the delivery.", NextAction::RetryDelivery,
        delivery.reference};
}

Finding undelivered(const Delivery& delivery, const Advice& advice) {
    return {.kind = FindingKind::DeliveryFailed,
            .anchor = delivery.orderId.text(),
            .severity = Severity::High,
            .orderIds = {delivery.orderId},
            .references = {delivery.reference},
            .span = {delivery.queuedAt, currentTime()},
            .advice = advice};
}

} // namespace

HttpRequest postToShop(const GatewaySettings& gateway, const QUrl& url, const QByteArray& body) {
    const bool isUpstreamHost = url.host() == gateway.upstream.host();
    const bool isUpstream = isUpstreamHost && url.scheme() == gateway.upstream.scheme() &&
                            url.port(443) == gateway.upstream.port(443);
    return {.url = url,
            .headers = {"Content-Type: application/json"},
            .body = body,
            .bypassesProxy = isUpstreamHost || url.scheme() == u"http",
            .authorities = gateway.upstreamCa,
            .trustsSystemAuthorities = gateway.upstreamCa.isEmpty() || !isUpstream};
}

AttemptResult postOnce(HttpClient& client, HttpRequest request) {
    // A body that the shop left unread would pass for the start of the next request.
    request.headers << "Connection: close";
    const int status = client.send(request).status;
    return {
        status / 100 == 2 ? WorkState::Done : WorkState::Waiting, fill("HTTP %1", status),
        fill("%1 answered HTTP %2.", request.url.toString(QUrl::RemoveUserInfo | QUrl::RemoveQuery), status)};
}

std::vector<AttemptPlan> planDeliveries(Session& session, const std::vector<Lease>& leases) {
    const auto deliveries = Outbox(session.workspace()).get(pluck(leases, [](const Lease& lease) {
        return DeliveryId{lease.id};
    }));
    const Case loaded = loadDeliveryCase(session, deliveries);
    const auto cancelled = filtered(loaded.evidence.orders,
                                    [](const Order& order) { return order.state == OrderState::Cancelled; });
    return pluck(deliveries, [&](const Delivery& delivery) -> AttemptPlan {
        if (delivery.progress.state == WorkState::Done) {
            return AttemptResult{WorkState::Done, delivery.progress.outcome,
                                 "It was delivered meanwhile, so it was not sent."};
        }
        if (const auto order = std::ranges::find(cancelled, delivery.orderId, &Order::id);
            order != cancelled.end()) {
            return AttemptResult{
                WorkState::Refused, "not_open",
                fill("The order has since been marked \"%1\", so it was not sent.", order->status)};
        }
        if (auto held = planIfHeld(delivery, loaded)) {
            return std::move(*held);
        }
        return [delivery](Session& own, HttpClient& client) { return send(own, client, delivery); };
    });
}

void settleDeliveryAlerts(Session& session, const std::vector<FinishedAttempt>& finished) {
    const auto attempts = filtered(finished, [](const FinishedAttempt& each) {
        return each.result.state != WorkState::Waiting || each.result.outcome == heldOutcome;
    });
    if (attempts.empty()) {
        return;
    }
    const auto deliveries = Outbox(session.workspace()).get(pluck(attempts, [](const FinishedAttempt& each) {
        return DeliveryId{each.lease.id};
    }));
    std::vector<OrderId> settled;
    Value::Integers held;
    for (std::size_t index = 0; index < attempts.size(); ++index) {
        const Delivery& delivery = deliveries[index];
        const FinishedAttempt& last = attempts[index];
        if (last.result.state == WorkState::Failed) {
            session.alerts().raise({undelivered(delivery, adviceOnGivenUp(delivery, last))});
        } else if (last.result.outcome == heldOutcome) {
            session.alerts().raise({undelivered(delivery, adviceOnHeld(delivery, last.result))});
            held.push_back(last.lease.id);
        } else {
            settled.push_back(delivery.orderId); // A refused delivery is one that is no longer owed.
        }
    }
    WorkQueue queue = Outbox(session.workspace()).queue();
    queue.forgetAttempts(held, heldOutcome);
    queue.restartClock(held);
    const auto alerts = filtered(session.alerts().naming(settled, {}), [](const Alert& alert) {
        return alert.finding.kind == FindingKind::DeliveryUnconfirmed ||
               alert.finding.kind == FindingKind::DeliveryFailed;
    });
    if (!alerts.empty()) {
        session.alerts().close(pluck(alerts, &Alert::id));
    }
}

} // namespace chargeonce

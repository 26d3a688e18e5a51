#include "models/delivery/courier.h"

#include "models/core/collections.h"
#include "models/delivery/outbox.h"
#include "models/delivery/signing.h"
#include "models/session/session.h"

namespace chargeonce {

AttemptResult postOnce(Session& session, const HttpRequest& request) {
    const int status = HttpClient(session.cancellation()).send(request).status;
    return {
        status / 100 == 2 ? WorkState::Done : WorkState::Waiting, fill("HTTP %1", status),
        fill("%1 answered HTTP %2.", request.url.toString(QUrl::RemoveUserInfo | QUrl::RemoveQuery), status)};
}

AttemptResult sendDelivery(Session& session, const Lease& lease) {
    const Delivery delivery = Outbox(session.workspace()).get(DeliveryId{lease.id});
    for (const Order& order : session.shop().ordersById({delivery.orderId})) {
        if (order.state == OrderState::Cancelled) {
            return {WorkState::Refused, "not_open",
                    fill("The order has since been marked \"%1\", so it was not sent.", order.status)};
        }
    }
    return postOnce(session,
                    {.url = session.profile().delivery.url,
                     .headers = {"Content-Type: application/json",
                                 "Idempotency-Key: " + delivery.idempotencyKey.toLatin1(),
                                 "ChargeOnce-Signature: " + deliverySignature(session.setup().credentials,
                                                                              currentTime(), delivery.body)},
                     .body = delivery.body});
}

void settleDeliveryAlerts(Session& session, const Lease& lease, const AttemptResult& result) {
    const Delivery delivery = Outbox(session.workspace()).get(DeliveryId{lease.id});
    // A refused delivery is one that is no longer owed.
    if (result.state != WorkState::Failed) {
        const auto settled =
            filtered(session.alerts().naming({delivery.orderId}, {}), [](const Alert& alert) {
                return alert.finding.kind == FindingKind::DeliveryUnconfirmed ||
                       alert.finding.kind == FindingKind::DeliveryFailed;
            });
        if (!settled.empty()) {
            session.alerts().close(pluck(settled, &Alert::id));
        }
        return;
    }
    session.alerts().raise(
        {{.kind = FindingKind::DeliveryFailed,
          .anchor = delivery.orderId.text(),
          .severity = Severity::High,
          .orderIds = {delivery.orderId},
          .references = {delivery.reference},
          .span = {delivery.queuedAt, currentTime()},
          .advice = {
              fill("Order %1 is paid, and the shop has not taken its delivery.", delivery.orderId),
              fill("The gateway gave up after %1. %2", counted(lease.number, "attempt"), result.detail),
              "Fix the endpoint at delivery.url, then retry the delivery.", NextAction::RetryDelivery,
              delivery.reference}}});
}

} // namespace chargeonce

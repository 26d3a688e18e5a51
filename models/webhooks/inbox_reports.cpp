#include "models/webhooks/inbox_reports.h"

#include "models/core/collections.h"
#include "models/delivery/outbox.h"
#include "models/session/session.h"
#include "models/webhooks/inbox.h"

namespace chargeonce {
namespace {

std::vector<Delivery> deliveriesOf(const InboxEvent& event, const std::vector<Delivery>& candidates) {
    return filtered(candidates, [&](const Delivery& delivery) {
        return event.handling == Handling::Fulfill && delivery.reference == event.reference;
    });
}

std::optional<WorkState> leastAdvanced(const std::vector<Delivery>& deliveries) {
    const auto states = pluck(deliveries, [](const Delivery& delivery) { return delivery.progress.state; });
    for (const WorkState state : {WorkState::Failed, WorkState::Waiting, WorkState::Done}) {
        if (contains(states, state)) {
            return state;
        }
    }
    return std::nullopt;
}

DeliveryDetail detailOf(const Outbox& outbox, const Delivery& delivery) {
    return {delivery, outbox.queue().attempts(static_cast<std::int64_t>(delivery.id))};
}

/// The change and its audit row commit together.
void retry(Session& session, WorkQueue queue, std::int64_t id, AuditIntent intent) {
    requireReason(intent.reason);
    intent.reason = intent.reason.trimmed();
    const Actor actor = session.actor();
    Transaction transaction(session.workspace().connection());
    const auto attempts = queue.attempts(id);
    if (!attempts.empty() && !attempts.back().finishedAt &&
        currentTime() - attempts.back().startedAt < HttpRequest().deadline + leaseLength) {
        throw Failure(FailureKind::Refused, "An attempt is under way. Wait for its result.");
    }
    if (!queue.requeue(id, {WorkState::Waiting, WorkState::Refused, WorkState::Failed})) {
        throw Failure(FailureKind::Refused, "This is already done, so there is nothing to retry.");
    }
    session.audit().finish(session.audit().begin(actor, intent), {"queued", labelOf(WorkState::Waiting)});
    transaction.commit();
}

QString progressText(const QString& name, const WorkProgress& progress) {
    return fill("%1: %2, %3", name, labelOf(progress.state).toLower(), counted(progress.attempts, "attempt"));
}

} // namespace

Page<InboxEvent> listInbox(Session& session, const InboxFilter& filter, const PageRequest& request) {
    Page<InboxEvent> page = Inbox(session.workspace()).list(filter, request);
    const auto deliveries = Outbox(session.workspace()).ofCharges(pluck(page.rows, &InboxEvent::reference));
    for (InboxEvent& event : page.rows) {
        event.delivery = leastAdvanced(deliveriesOf(event, deliveries));
    }
    return page;
}

EventDetail loadEventDetail(Session& session, EventId id) {
    Inbox inbox(session.workspace());
    Outbox outbox(session.workspace());
    EventDetail detail{inbox.get(id)};
    if (const auto bodies = inbox.bodies().load({id}); !bodies.empty()) {
        detail.payload = masked(bodies.at(id).webhook.body);
    }
    detail.attempts = inbox.attemptsAt(detail.event);
    const auto deliveries = deliveriesOf(detail.event, outbox.ofCharges({detail.event.reference}));
    detail.event.delivery = leastAdvanced(deliveries);
    detail.deliveries =
        pluck(deliveries, [&](const Delivery& delivery) { return detailOf(outbox, delivery); });
    return detail;
}

std::optional<DeliveryDetail> loadDelivery(Session& session, const OrderId& order) {
    Outbox outbox(session.workspace());
    const auto delivery = outbox.ofOrder(order);
    return delivery ? std::optional(detailOf(outbox, *delivery)) : std::nullopt;
}

void retryDelivery(Session& session, DeliveryId id, const QString& reason) {
    Outbox outbox(session.workspace());
    const Delivery delivery = outbox.get(id);
    retry(session, outbox.queue(), static_cast<std::int64_t>(id),
          {"retry_delivery", delivery.reference.text(), reason,
           progressText(fill("order %1", delivery.orderId), delivery.progress)});
}

void retryEvent(Session& session, EventId id, const QString& reason) {
    Inbox inbox(session.workspace());
    const InboxEvent event = inbox.get(id);
    retry(session, inbox.queue(event.handling), static_cast<std::int64_t>(id),
          {"retry_event", event.reference.isEmpty() ? event.markerId : event.reference.text(), reason,
           progressText(event.name, event.progress)});
}

} // namespace chargeonce

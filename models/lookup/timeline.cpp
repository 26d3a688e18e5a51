#include "models/lookup/timeline.h"

#include "models/workspace/audit_words.h"

namespace chargeonce {
namespace {

QString joined(QStringList parts) {
    parts.removeAll(QString());
    return parts.join(" · ");
}

void addOrder(const Order& order, std::vector<TimelineEvent>& events) {
    events.push_back({order.createdAt, EventKind::Order, fill("Order %1 placed", order.id),
                      fill("Now \"%1\"", order.status), order.total, order.reference});
    if (order.state == OrderState::Fulfilled && order.paidAt) {
        events.push_back({order.paidAt,
                          EventKind::Fulfillment,
                          fill("Order %1 marked paid", order.id),
                          {},
                          std::nullopt,
                          order.reference});
    }
}

void addCharge(const Charge& charge, std::vector<TimelineEvent>& events) {
    const Currency currency = charge.amount.currency;
    events.push_back({charge.happenedAt(), charge.tookMoney() ? EventKind::Payment : EventKind::Attempt,
                      charge.tookMoney() ? "Payment taken" : "Attempt " + charge.statusLabel().toLower(),
                      joined({charge.paymentMethod(), charge.gatewayResponse}), charge.amount,
                      charge.reference});
    for (const Refund& refund : charge.refunds) {
        events.push_back({refund.createdAt, EventKind::Refund,
                          "Refund " + QString(refund.status).replace('-', ' '), refund.reference,
                          Money{refund.amountMinor, currency}, charge.reference});
    }
    for (const Dispute& dispute : charge.disputes) {
        const char* title = dispute.isLost()   ? "Dispute lost"
                            : dispute.isOpen() ? "Dispute open"
                                               : "Dispute closed";
        events.push_back({dispute.createdAt, EventKind::Dispute, title,
                          joined({dispute.status, dispute.resolution}).replace('-', ' '),
                          Money{dispute.amountMinor.value_or(charge.amount.minor), currency},
                          charge.reference});
    }
}

} // namespace

std::vector<TimelineEvent> buildTimeline(const Evidence& evidence, const std::vector<AuditEntry>& repairs) {
    std::vector<TimelineEvent> events;
    for (const Order& order : evidence.orders) {
        addOrder(order, events);
    }
    for (const Charge& charge : evidence.charges) {
        addCharge(charge, events);
    }
    for (const Marker& marker : evidence.markers) {
        events.push_back({marker.processedAt, EventKind::Webhook, "Webhook recorded", marker.eventType,
                          std::nullopt, marker.reference});
    }
    for (const AuditEntry& repair : repairs) {
        events.push_back(
            {repair.at, EventKind::Repair, actionTitle(repair.intent.action),
             joined({repair.result ? QString(repair.result->outcome).replace('_', ' ') : "outcome unknown",
                     repair.actor.osUser, repair.intent.reason}),
             std::nullopt, Reference(repair.intent.subject)});
    }
    std::ranges::stable_sort(events, {},
                             [](const TimelineEvent& event) { return std::pair(event.at, event.kind); });
    return events;
}

} // namespace chargeonce

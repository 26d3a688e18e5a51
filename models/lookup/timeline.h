#pragma once

#include "models/domain/evidence.h"
#include "models/workspace/audit_log.h"

namespace chargeonce {

enum class EventKind { Order, Attempt, Payment, Webhook, Fulfillment, Refund, Dispute, Repair };
constexpr auto namesOf(EventKind /*tag*/) {
    using enum EventKind;
    return std::to_array<EnumName<EventKind>>({{Order, "order", "Order"},
                                               {Attempt, "attempt", "Attempt"},
                                               {Payment, "payment", "Payment"},
                                               {Webhook, "webhook", "Webhook"},
                                               {Fulfillment, "fulfillment", "Fulfillment"},
                                               {Refund, "refund", "Refund"},
                                               {Dispute, "dispute", "Dispute"},
                                               {Repair, "repair", "Repair"}});
}

struct TimelineEvent {
    std::optional<Moment> at; ///< Empty where the shop does not record when.
    EventKind kind = EventKind::Order;
    QString title;
    QString detail;
    std::optional<Money> amount;
    Reference reference;
};

/// Oldest first.
std::vector<TimelineEvent> buildTimeline(const Evidence& evidence, const std::vector<AuditEntry>& repairs);

} // namespace chargeonce

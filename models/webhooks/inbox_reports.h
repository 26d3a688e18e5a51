#pragma once

#include "models/core/page.h"
#include "models/webhooks/inbox_record.h"

namespace chargeonce {

class Session;

struct DeliveryDetail {
    Delivery delivery;
    std::vector<WorkAttempt> attempts; ///< Oldest first.

    friend bool operator==(const DeliveryDetail&, const DeliveryDetail&) = default;
};

struct EventDetail {
    InboxEvent event;
    std::optional<QByteArray> payload;      ///< Masked. Empty once it has been purged.
    std::vector<WorkAttempt> attempts;      ///< Oldest first.
    std::vector<DeliveryDetail> deliveries; ///< One for each order that its charge fulfilled.

    friend bool operator==(const EventDetail&, const EventDetail&) = default;
};

/// Newest first.
Page<InboxEvent> listInbox(Session& session, const InboxFilter& filter, const PageRequest& request);
EventDetail loadEventDetail(Session& session, EventId id);
/// Also finds a delivery that no webhook led to, as after a callback or a re-run.
std::optional<DeliveryDetail> loadDelivery(Session& session, const OrderId& order);

/// Both make it due at once, with an audit row, for a running gateway to send. They throw a `Refused`
/// failure if it is already done.
void retryDelivery(Session& session, DeliveryId id, const QString& reason);
void retryEvent(Session& session, EventId id, const QString& reason);

} // namespace chargeonce

#pragma once

#include "models/delivery/work_queue.h"
#include "models/paystack/webhook_event.h"
#include "models/paystack/webhook_signature.h"
#include "models/webhooks/inbox_record.h"

namespace chargeonce {

constexpr Duration bodyLife = 90 * 24h;

/// Every webhook that had a good signature, once.
class Inbox {
public:
    explicit Inbox(Workspace workspace) : m_workspace(workspace) {}

    WorkQueue queue(Handling handling) const;

    /// Durable when it returns; true if the event is new. A repeat is counted, and is worked on again only
    /// if it was refused or given up on: that is how a replay helps.
    bool store(const WebhookEvent& event, const SignedBody& webhook, Handling handling,
               Moment now = currentTime());

    /// Hands the charge.success events that are not finished to the handling that the profile now asks for.
    void reroutePayments(Handling handling);

    Page<InboxEvent> list(const InboxFilter& filter, const PageRequest& request);
    /// Throws an `Invalid` failure if there is none.
    InboxEvent get(EventId id);
    /// Empty once it has been purged.
    std::optional<SignedBody> bodyOf(EventId id);
    /// What refund and dispute events have said of the reference, in no order.
    std::vector<ReturnNotice> returnsOf(const Reference& reference);

    /// Deletes one small batch of the bodies that are past their life, and gives how many.
    std::int64_t purgeBodies(Moment now = currentTime());

private:
    Workspace m_workspace;
};

} // namespace chargeonce

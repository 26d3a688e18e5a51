#pragma once

#include "models/delivery/work_queue.h"
#include "models/paystack/webhook_event.h"
#include "models/paystack/webhook_signature.h"
#include "models/webhooks/inbox_record.h"

#include <map>

namespace chargeonce {

constexpr Duration bodyLife = 90 * 24h;

struct Arrival {
    WebhookEvent event;
    SignedBody webhook;
    Handling handling = Handling::Keep;
};

/// Who makes the first attempt at a new payment. Leasing it as it is stored saves writing its row again.
enum class FirstAttempt { AnyWorker, LeasedToCaller };

struct Receipt {
    bool isNew = false;
    std::optional<Lease> lease;
};

/// Every webhook that had a good signature, once.
class Inbox {
public:
    explicit Inbox(Workspace workspace) : m_workspace(workspace) {}

    WorkQueue queue(Handling handling) const;

    /// Durable when it returns; true if the event is new. A repeat is counted, and is worked on again only
    /// if it was refused or given up on: that is how a replay helps.
    bool store(const WebhookEvent& event, const SignedBody& webhook, Handling handling,
               Moment now = currentTime());
    /// The same for many under one commit, as if they had come one after another.
    std::vector<Receipt> store(const std::vector<const Arrival*>& arrivals, FirstAttempt first,
                               Moment now = currentTime());

    /// Hands the charge.success events that are not finished to the handling that the profile now asks for.
    void reroutePayments(Handling handling);

    Page<InboxEvent> list(const InboxFilter& filter, const PageRequest& request);
    /// Throws an `Invalid` failure if there is none.
    InboxEvent get(EventId id);
    std::vector<WorkAttempt> attemptsAt(const InboxEvent& event) const;
    /// Empty once it has been purged.
    std::optional<SignedBody> bodyOf(EventId id);
    std::map<EventId, SignedBody> bodiesOf(const Value::Integers& ids);
    /// What refund and dispute events have said of the references, in no order.
    std::map<Reference, std::vector<ReturnNotice>> returnsOf(const std::vector<Reference>& references);

    /// Deletes one small batch of the bodies that are past their life, and gives how many.
    std::int64_t purgeBodies(Moment now = currentTime());

private:
    Workspace m_workspace;
};

} // namespace chargeonce

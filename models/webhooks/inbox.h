#pragma once

#include "models/delivery/work_queue.h"
#include "models/paystack/webhook_event.h"
#include "models/webhooks/body_store.h"

#include <map>

namespace chargeonce {

struct Arrival {
    WebhookEvent event;
    SignedBody webhook;
    Handling handling = Handling::Keep;
    bool isReplay = false; ///< A person sent it, so that the shop gets it again.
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
    /// Without the credentials, it reads bodies masked, and must store none.
    explicit Inbox(Workspace workspace, const Credentials& credentials = {})
        : m_workspace(workspace), m_bodies(workspace, credentials) {}

    WorkQueue queue(Handling handling) const;
    BodyStore& bodies() { return m_bodies; }

    /// Durable when it returns; true if the event is new. A repeat is counted, and is worked on again only
    /// if it is a replay, or the event was refused, given up on or handled under other settings.
    bool store(const WebhookEvent& event, const SignedBody& webhook, Handling handling,
               Moment now = currentTime());
    /// The same for many under one commit, as if they had come one after another.
    std::vector<Receipt> store(const std::vector<const Arrival*>& arrivals, FirstAttempt first,
                               Moment now = currentTime());

    /// Hands the charge.success events that are not finished to the handling that the profile now asks for.
    void reroutePayments(Handling handling);
    void setHandling(const std::vector<EventId>& ids, Handling handling);
    /// For refused payments that have since paid for their orders.
    void markFulfilled(const std::vector<EventId>& ids);
    void markForwarded(const std::vector<EventId>& ids);
    /// Paystack's resend looks like any repeat. This has the next repeat of each payment taken as a replay.
    void expectReplays(const std::vector<TransactionId>& payments);

    Page<InboxEvent> list(const InboxFilter& filter, const PageRequest& request);
    /// Throws an `Invalid` failure if there is none.
    InboxEvent get(EventId id) { return get(std::vector{id}).front(); }
    /// In the order asked for.
    std::vector<InboxEvent> get(const std::vector<EventId>& ids);
    /// The refused events whose alerts are not closed.
    std::vector<InboxEvent> refusedWithAlert();
    std::int64_t countRefused(const QString& outcome);
    std::vector<WorkAttempt> attemptsAt(const InboxEvent& event) const;
    /// The payment's event as it came. Empty if it never came, has been purged or cannot be decrypted.
    std::optional<QByteArray> exactBodyOf(TransactionId payment);
    /// What refund and dispute events have said of the references, oldest first.
    std::map<Reference, std::vector<ReturnNotice>> returnsOf(const std::vector<Reference>& references);

private:
    Workspace m_workspace;
    BodyStore m_bodies;
};

} // namespace chargeonce

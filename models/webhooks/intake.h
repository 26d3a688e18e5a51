#pragma once

#include "models/net/http_message.h"
#include "models/session/session.h"
#include "models/webhooks/inbox.h"

#include <span>

namespace chargeonce {

/// A webhook with a good signature, which is yet to be stored and so must not be acknowledged.
struct AdmittedWebhook {
    Arrival arrival;
    QString forwardedBy;     ///< The workspace whose gateway passed it on, if one did.
    bool isPassedOn = false; ///< It is on its way to a path of the shop's own, and so needs no forward.
};

/// The first half of `handleWebhook`, which needs no database. Any thread may use it.
class WebhookGate {
public:
    explicit WebhookGate(const Setup& setup);

    /// Gives the answer instead, for a request that is not to be stored.
    tl::expected<AdmittedWebhook, ServerResponse> admit(const ServerRequest& request) const;
    /// For a request to a path of the shop's own: its refund or dispute, which may have to stop a fulfillment
    /// or a delivery. Empty if it is anything else, or is not signed.
    std::optional<AdmittedWebhook> admitPassingReturn(const ServerRequest& request) const;

private:
    Credentials m_credentials;
    bool m_fulfills;
    bool m_forwards;
};

struct StoredWebhook {
    ServerResponse answer;
    std::optional<Lease> lease;
};

/// The second half: stores the webhooks under one commit, and only then gives their answers.
std::vector<StoredWebhook> storeWebhooks(Session& session, std::span<const AdmittedWebhook> webhooks,
                                         FirstAttempt first);

} // namespace chargeonce

#pragma once

#include "models/net/http_message.h"
#include "models/session/session.h"
#include "models/webhooks/inbox.h"

#include <span>

namespace chargeonce {

/// A webhook with a good signature, which is yet to be stored and so must not be acknowledged.
struct AdmittedWebhook {
    Arrival arrival;
    QString forwardedBy; ///< The workspace whose gateway passed it on, if one did.
};

/// The first half of `handleWebhook`, which needs no database. Any thread may use it.
class WebhookGate {
public:
    explicit WebhookGate(const Setup& setup);

    /// Gives the answer instead, for a request that is not to be stored.
    tl::expected<AdmittedWebhook, ServerResponse> admit(const ServerRequest& request) const;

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

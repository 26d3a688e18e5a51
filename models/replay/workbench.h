#pragma once

#include "models/core/ids.h"
#include "models/replay/signed_post.h"

namespace chargeonce {

class Session;
struct Setup;

// For trying a webhook handler by hand. Each of these throws a `Refused` failure in live mode.

/// The charge.success event of a reference, laid out for editing and with its authorization code masked.
QByteArray draftPayload(Session& session, const Reference& reference);

struct Trial {
    QString request; ///< As it was sent.
    std::vector<PostResult> results;
    QString effect; ///< A sentence on the order that the payload names.
};

/// Signs the bytes as they are, sends `copies` at once to the profile's endpoint, and writes an audit row.
Trial sendPayload(Session& session, const QByteArray& payload, int copies);

/// A shell command that sends the same. It holds this payload's signature, and no secret.
QString curlCommand(const Setup& setup, const QByteArray& payload);

} // namespace chargeonce

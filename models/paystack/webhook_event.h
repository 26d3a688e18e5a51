#pragma once

#include "models/core/secret.h"
#include "models/domain/charge.h"

namespace chargeonce {

/// What a refund or dispute event says.
struct ReturnNotice {
    std::optional<DisputeId> dispute;        ///< Empty for a refund.
    std::optional<std::int64_t> amountMinor; ///< Empty for the whole charge.
    QString status;
    QString resolution;
};

struct WebhookEvent {
    QString name;
    /// What a marker's `event_id` holds: `data.id` for charge.success; for others, at most 50 characters
    /// that include the event's name.
    QString markerId;
    Reference reference;          ///< Of the transaction that it is about, if any.
    std::optional<Charge> charge; ///< For charge.success.
    std::optional<ReturnNotice> returned;
};

/// Throws a failure if the body is no event.
WebhookEvent parseWebhookEvent(const QByteArray& body);

/// The value of `x-paystack-signature`.
QByteArray webhookSignature(const Secret& key, QByteArrayView body);

/// The JSON with reusable authorization codes blanked out, and otherwise byte for byte.
QByteArray masked(const QByteArray& json);

} // namespace chargeonce

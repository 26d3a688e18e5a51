#pragma once

#include "models/core/secret.h"
#include "models/domain/charge.h"

#include <QByteArrayList>

namespace chargeonce {

/// What a refund or dispute event says.
struct ReturnNotice {
    std::optional<DisputeId> dispute;        ///< Empty for a refund.
    std::optional<std::int64_t> amountMinor; ///< Empty for the whole charge.
    QString status;
    QString resolution;
    std::optional<RefundId> refund; ///< Most refund events give none.
};

inline std::optional<RefundId> refundIdIn(const QString& text) {
    const auto number = text.toULongLong();
    return number > 0 ? std::optional(RefundId{number}) : std::nullopt;
}

struct WebhookEvent {
    QString name;
    /// The same for an event and its repeats, in at most 50 characters: `data.id` for charge.success, and for
    /// others the name with a digest of the body.
    QString markerId;
    Reference reference;          ///< Of the transaction that it is about, if any.
    std::optional<Charge> charge; ///< For charge.success.
    std::optional<ReturnNotice> returned;
    QString formerMarkerId; ///< What release 0.2.0 stored it under, where that differs.
};

/// Throws a failure if the body is no event.
WebhookEvent parseWebhookEvent(const QByteArray& body);

/// The value of `x-paystack-signature`.
QByteArray webhookSignature(const Secret& key, QByteArrayView body);

/// The JSON with reusable authorization codes blanked out, and otherwise byte for byte.
QByteArray masked(const QByteArray& json);
/// What `masked` blanks out, in order.
QByteArrayList authorizationCodesIn(const QByteArray& json);
/// Undoes `masked`, given those codes.
QByteArray unmasked(const QByteArray& json, const QByteArrayList& codes);

} // namespace chargeonce

#pragma once

#include "models/profile/credentials.h"

#include <QByteArrayList>

namespace chargeonce {

constexpr auto signatureHeader = "x-paystack-signature";
constexpr auto timedSignatureHeader = "Paystack-Signature";

inline qint64 unixSeconds(Moment moment) {
    return moment.time_since_epoch() / 1s;
}

/// A webhook as it came.
struct SignedBody {
    QByteArray body;
    QByteArray signature;      ///< Under the secret key.
    QByteArray timedSignature; ///< Under the whsec_ secret.
    QByteArrayList origin;     ///< Its Host and X-Forwarded headers, as "Name: value".
};

/// Compares in constant time. With a webhook secret, only the timed signature counts.
bool isSignedByPaystack(const SignedBody& webhook, const Credentials& credentials,
                        Moment now = currentTime());

/// A value for the timed header.
QByteArray timedWebhookSignature(const Secret& secret, const QByteArray& body, Moment signedAt);
/// The webhook's own timed signature while it has a minute left, and after that a new one.
QByteArray currentTimedSignature(const SignedBody& webhook, const Secret& secret, Moment now = currentTime());

} // namespace chargeonce

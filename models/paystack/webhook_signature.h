#pragma once

#include "models/profile/credentials.h"

#include <QByteArrayList>

namespace chargeonce {

constexpr auto signatureHeader = "x-paystack-signature";
constexpr auto timedSignatureHeader = "Paystack-Signature";
/// Marks a replay of ours. It is a timed signature under the secret key.
constexpr auto replayHeader = "ChargeOnce-Replay";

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

/// Compares in constant time. Either signature will do: an account with a webhook secret may be sent only the
/// older one.
bool isSignedByPaystack(const SignedBody& webhook, const Credentials& credentials,
                        Moment now = currentTime());

/// A value for the timed header.
QByteArray timedWebhookSignature(const Secret& secret, const QByteArray& body, Moment signedAt);
bool isTimedSignatureValid(const QByteArray& header, const Secret& secret, const QByteArray& body,
                           Moment now = currentTime());
/// The webhook's own timed signature while it is good for another minute, and otherwise a new one.
QByteArray currentTimedSignature(const SignedBody& webhook, const Secret& secret, Moment now = currentTime());

} // namespace chargeonce

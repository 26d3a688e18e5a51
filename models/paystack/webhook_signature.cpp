#include "models/paystack/webhook_signature.h"

#include "models/core/crypto.h"
#include "models/paystack/webhook_event.h"

namespace chargeonce {
namespace {

constexpr Duration validity = 300s;

struct TimedSignature {
    QByteArray time;
    QByteArrayList digests;
    QByteArrayList keyIds;

    explicit TimedSignature(const QByteArray& header) {
        for (const QByteArray& part : header.split(',')) {
            const QByteArray field = part.trimmed();
            if (field.startsWith("t=")) {
                time = field.mid(2);
            } else if (field.startsWith("v1=")) {
                const QByteArray value = field.mid(3);
                const qsizetype colon = value.lastIndexOf(':');
                keyIds.append(value.left(std::max<qsizetype>(colon, 0)));
                digests.append(value.mid(colon + 1).toLower());
            }
        }
    }

    bool isWithin(Duration span, Moment now) const {
        const qint64 seconds = time.toLongLong();
        return unixSeconds(now - span) <= seconds && seconds <= unixSeconds(now + span);
    }

    /// The id of the key under which it matches.
    std::optional<QByteArray> match(const Secret& secret, const QByteArray& body) const {
        const QByteArray expected = webhookSignature(secret, time + '.' + body);
        for (qsizetype index = 0; index < digests.size(); ++index) {
            if (isSameSecret(expected, digests[index])) {
                return keyIds[index];
            }
        }
        return std::nullopt;
    }
};

QByteArray signUnder(const QByteArray& keyId, const Secret& secret, const QByteArray& body, Moment signedAt) {
    const QByteArray time = QByteArray::number(unixSeconds(signedAt));
    return "t=" + time + ",v1=" + keyId + ':' + webhookSignature(secret, time + '.' + body);
}

} // namespace

bool isSignedByPaystack(const SignedBody& webhook, const Credentials& credentials, Moment now) {
    return isTimedSignatureValid(webhook.timedSignature, credentials.webhookSecret, webhook.body, now) ||
           (!credentials.paystackKey.isEmpty() &&
            isSameSecret(webhookSignature(credentials.paystackKey, webhook.body),
                         webhook.signature.toLower()));
}

bool isTimedSignatureValid(const QByteArray& header, const Secret& secret, const QByteArray& body,
                           Moment now) {
    if (header.isEmpty() || secret.isEmpty()) {
        return false;
    }
    const TimedSignature timed(header);
    return timed.isWithin(validity, now) && timed.match(secret, body).has_value();
}

QByteArray timedWebhookSignature(const Secret& secret, const QByteArray& body, Moment signedAt) {
    return signUnder("chargeonce", secret, body, signedAt);
}

QByteArray currentTimedSignature(const SignedBody& webhook, const Secret& secret, Moment now) {
    if (secret.isEmpty()) {
        return webhook.timedSignature;
    }
    const TimedSignature timed(webhook.timedSignature);
    const auto keyId = timed.match(secret, webhook.body);
    return keyId && timed.isWithin(validity - 1min, now)
               ? webhook.timedSignature
               : signUnder(keyId.value_or("chargeonce"), secret, webhook.body, now);
}

} // namespace chargeonce

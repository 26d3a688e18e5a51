#include "models/delivery/signing.h"

#include "models/core/crypto.h"
#include "models/core/failure.h"
#include "models/paystack/webhook_signature.h"

namespace chargeonce {
namespace {

/// Also catches an expiry written in milliseconds, which would never come.
constexpr Duration longestTokenLife = 31 * 24h;

QByteArray sign(const Credentials& credentials, const char* purpose, const QByteArray& message) {
    const Secret& root =
        credentials.signingSecret.isEmpty() ? credentials.paystackKey : credentials.signingSecret;
    return hmacSha512(Secret(hmacSha512(root, purpose).toHex()), message).toHex();
}

QByteArray signToken(const Credentials& credentials, const QByteArray& claim) {
    return sign(credentials, "chargeonce checkout", claim);
}

} // namespace

QByteArray deliverySignature(const Credentials& credentials, Moment sentAt, const QByteArray& body) {
    const QByteArray time = QByteArray::number(unixSeconds(sentAt));
    return "t=" + time + ",v1=" + sign(credentials, "chargeonce delivery", time + '.' + body);
}

QByteArray checkoutCookie(const Credentials& credentials, const Reference& reference) {
    const QByteArray text = reference.text().toUtf8();
    return "chargeonce_" + sha256(text).toHex().left(12) + '=' +
           sign(credentials, "chargeonce callback", text).left(32);
}

QByteArray checkoutToken(const Credentials& credentials, const OrderId& order, Moment expiresAt) {
    const QByteArray claim = order.text().toUtf8() + '.' + QByteArray::number(unixSeconds(expiresAt));
    return claim + '.' + signToken(credentials, claim);
}

OrderId readCheckoutToken(const Credentials& credentials, const QByteArray& token, Moment now) {
    // Read from the right, since an order's id may hold dots.
    const QByteArray claim = token.left(std::max<qsizetype>(token.lastIndexOf('.'), 0));
    const qsizetype dot = claim.lastIndexOf('.');
    if (dot <= 0) {
        throw Failure(FailureKind::Refused, "The request needs a \"token\" of the form "
                                            "<order id>.<expiry>.<signature>, signed by the shop.");
    }
    if (!isSameSecret(signToken(credentials, claim), token.mid(claim.size() + 1))) {
        throw Failure(FailureKind::Refused, "The checkout token was not signed by this shop.");
    }
    const qint64 expiry = claim.mid(dot + 1).toLongLong();
    if (expiry <= unixSeconds(now)) {
        throw Failure(FailureKind::Refused, "This page has expired. Reload it, then pay.");
    }
    if (expiry > unixSeconds(now + longestTokenLife)) {
        throw Failure(FailureKind::Refused, "The checkout token lasts longer than 31 days. Give its expiry "
                                            "in seconds since 1970.");
    }
    return OrderId(QString::fromUtf8(claim.left(dot)));
}

} // namespace chargeonce

#pragma once

#include "models/profile/credentials.h"

namespace chargeonce {

/// The value of a delivery's `ChargeOnce-Signature` header. docs/payments.md gives both formats.
QByteArray deliverySignature(const Credentials& credentials, Moment sentAt, const QByteArray& body);

/// "name=value": shows /callback that this browser is the one that opened the checkout.
QByteArray checkoutCookie(const Credentials& credentials, const Reference& reference);

QByteArray checkoutToken(const Credentials& credentials, const OrderId& order, Moment expiresAt);
/// Throws a `Refused` failure that says whether the token is malformed, forged or out of date.
OrderId readCheckoutToken(const Credentials& credentials, const QByteArray& token,
                          Moment now = currentTime());

} // namespace chargeonce

#pragma once

#include "models/domain/charge.h"
#include "models/paystack/settlement.h"

/// Writes records as Paystack's API does. QJsonDocument would round ids past 63 bits, so values here are
/// JSON text already.
namespace chargeonce::paystack_json {

using Members = std::vector<std::pair<const char*, QByteArray>>;

QByteArray object(const Members& members);
QByteArray array(const QByteArrayList& items);
QByteArray string(const QString& text);

QByteArray customerId(const Email& email);
QByteArray customer(const Email& email, const QString& name);
/// Paystack shows a plan and a split in one way in a list, another when asked for one transaction, and a
/// third in an event.
enum class Shown { InList, Alone, InEvent };
QByteArray transaction(const Charge& charge, Shown shown = Shown::InList);
QByteArray settlement(const Settlement& settlement);
QByteArray refund(const Refund& refund, const Charge& charge, const QString& merchantNote = {});
QByteArray dispute(const Dispute& dispute, const Charge& charge);
/// The body of the webhook that announces a payment.
QByteArray chargeSuccessEvent(const Charge& charge);

} // namespace chargeonce::paystack_json

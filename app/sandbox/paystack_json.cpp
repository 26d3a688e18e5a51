#include "app/sandbox/paystack_json.h"

#include "models/core/collections.h"
#include "models/core/crypto.h"

#include <QJsonArray>
#include <QJsonDocument>

namespace chargeonce::paystack_json {
namespace {

template <class Id>
QByteArray identifier(Id id) {
    return QByteArray::number(static_cast<qulonglong>(id));
}

QByteArray number(std::optional<std::int64_t> value) {
    return value ? QByteArray::number(static_cast<qlonglong>(*value)) : "null";
}

QByteArray timestamp(std::optional<Moment> moment) {
    return moment ? string(isoText(*moment)) : "null";
}

QByteArray stringOrNull(const QString& text) {
    return text.isEmpty() ? "null" : string(text);
}

QByteArray domain(const Charge& charge) {
    return string(charge.isLive ? "live" : "test");
}

/// Takes turns, by transaction id, through the shapes that metadata has in the wild.
QByteArray metadata(const Charge& charge) {
    const auto turn = static_cast<std::uint64_t>(charge.id);
    if (charge.hasInvoiceAction) {
        // A renewal repeats the metadata of its sign-up.
        const QByteArray renewal = object({{"invoice_action", string("create")},
                                           {"order_id", stringOrNull(charge.metadataOrderId.text())}});
        return turn % 2 == 0 ? renewal : string(QString::fromUtf8(renewal));
    }
    if (charge.metadataOrderId.isEmpty()) {
        constexpr auto blanks =
            std::to_array({"null", R"("")", "0", R"({"referrer":"https://shop.example/"})"});
        return blanks.at(turn % blanks.size());
    }
    const QByteArray orderId = string(charge.metadataOrderId.text());
    switch (turn % 4) {
    case 0:
        return object({{"order_id", orderId}});
    case 1:
        return object({{"orderId", orderId}});
    case 2:
        return string(QString::fromUtf8(object({{"order_id", orderId}})));
    default:
        return object({{"custom_fields", array({object({{"display_name", string("Order")},
                                                        {"variable_name", string("order_id")},
                                                        {"value", orderId}})})}});
    }
}

QByteArray authorization(const Charge& charge) {
    if (!charge.paidAt && charge.last4.isEmpty() && charge.cardBrand.isEmpty() &&
        charge.cardSignature.isEmpty()) {
        return "{}";
    }
    return object({{"authorization_code", string("AUTH_" + identifier(charge.id).toHex())},
                   {"last4", stringOrNull(charge.last4)},
                   {"channel", string(charge.channel)},
                   {"card_type", stringOrNull(charge.cardBrand)},
                   {"brand", stringOrNull(charge.cardBrand)},
                   {"bank", string("TEST BANK")},
                   {"country_code", string("NG")},
                   {"reusable", charge.cardSignature.isEmpty() ? "false" : "true"},
                   {"signature", stringOrNull(charge.cardSignature)}});
}

Members plan(const Charge& charge, Shown shown) {
    const QString interval = charge.isPlanHourly ? "hourly" : "monthly";
    const QByteArray code = string("PLN_" + interval);
    const QByteArray whole = charge.hasPlan && shown != Shown::InList
                                 ? object({{"id", "1"}, {"plan_code", code}, {"interval", string(interval)}})
                                 : "{}";
    return shown == Shown::Alone ? Members{{"plan", charge.hasPlan ? code : "null"}, {"plan_object", whole}}
                                 : Members{{"plan", whole}};
}

Members split(const Charge& charge, Shown shown) {
    if (!charge.shareMinor) {
        return {{"fees_split", "null"}, {"split", "{}"}};
    }
    const std::int64_t fees = charge.feesMinor.value_or(0);
    const QByteArray others = number(charge.amount.minor - fees - *charge.shareMinor);
    Members shares{{"paystack", number(fees)}, {"integration", number(charge.shareMinor)}};
    if (shown == Shown::InList) {
        shares.emplace_back("subaccount", others);
        return {{"fees_split", string(QString::fromUtf8(object(shares)))}, {"split", "{}"}};
    }
    shares.emplace_back("subaccounts", array({object({{"amount", others}})}));
    return {{"fees_split", "null"},
            {"split", object({{"split_code", string("SPL_partner")}, {"shares", object(shares)}})}};
}

QByteArray source(const Charge& charge) {
    const char* terminal = charge.channel == u"pos" ? "pos" : "virtual_terminal";
    return object({{"type", string(charge.isOffline ? "offline" : "api")},
                   {"source", string(charge.isOffline ? terminal : "merchant_api")}});
}

} // namespace

QByteArray object(const Members& members) {
    QByteArrayList written;
    for (const auto& [name, value] : members) {
        written.append('"' + QByteArray(name) + "\":" + value);
    }
    return '{' + written.join(',') + '}';
}

QByteArray array(const QByteArrayList& items) {
    return '[' + items.join(',') + ']';
}

QByteArray string(const QString& text) {
    return QJsonDocument(QJsonArray{text}).toJson(QJsonDocument::Compact).sliced(1).chopped(1);
}

QByteArray customerId(const Email& email) {
    return QByteArray::number(sha256(email.text().toUtf8()).first(5).toHex().toULongLong(nullptr, 16));
}

QByteArray customer(const Email& email, const QString& name) {
    const QByteArray id = customerId(email);
    return object({{"id", id},
                   {"first_name", stringOrNull(name.section(' ', 0, 0))},
                   {"last_name", stringOrNull(name.section(' ', 1))},
                   {"email", string(email.text())},
                   {"customer_code", string("CUS_" + id)},
                   {"phone", "null"},
                   {"metadata", "null"}});
}

QByteArray transaction(const Charge& charge, Shown shown) {
    const QByteArray createdAt = timestamp(charge.createdAt);
    const QByteArray paidAt = timestamp(charge.paidAt);
    Members members{{"id", identifier(charge.id)},
                    {"domain", domain(charge)},
                    {"status", string(charge.status)},
                    {"reference", string(charge.reference.text())},
                    {"amount", number(charge.amount.minor)},
                    {"message", "null"},
                    {"gateway_response", stringOrNull(charge.gatewayResponse)},
                    {"paid_at", paidAt},
                    {"created_at", createdAt},
                    {"channel", string(charge.channel)},
                    {"currency", string(charge.amount.currency.code())},
                    {"metadata", metadata(charge)},
                    {"log", "null"},
                    {"fees", number(charge.feesMinor)},
                    {"customer", customer(charge.email, charge.customerName)},
                    {"authorization", authorization(charge)},
                    {"source", source(charge)},
                    {"order_id", "null"},
                    {"paidAt", paidAt},
                    {"createdAt", createdAt},
                    {"requested_amount", number(charge.requestedMinor)}};
    append(members, plan(charge, shown));
    append(members, split(charge, shown));
    return object(members);
}

QByteArray settlement(const Settlement& settlement) {
    const auto total = [&](Money amount) { return settlement.hasTotals ? number(amount.minor) : "null"; };
    return object({{"id", identifier(settlement.id)},
                   {"domain", string(settlement.isLive ? "live" : "test")},
                   {"status", string(settlement.status)},
                   {"currency", string(settlement.paidOut.currency.code())},
                   {"total_amount", total(settlement.processed - settlement.fees)},
                   {"effective_amount", total(settlement.paidOut)},
                   {"total_fees", total(settlement.fees)},
                   {"total_processed", total(settlement.processed)},
                   {"deductions", settlement.deductions.minor == 0 ? "null" : total(settlement.deductions)},
                   {"settlement_date", timestamp(settlement.settledAt)},
                   {"settled_by", "null"},
                   {"createdAt", timestamp(settlement.settledAt)}});
}

QByteArray refund(const Refund& refund, const Charge& charge, const QString& merchantNote) {
    return object(
        {{"id", identifier(refund.id)},
         {"domain", domain(charge)},
         {"transaction", identifier(charge.id)},
         {"dispute", refund.dispute ? identifier(*refund.dispute) : "null"},
         {"reference", stringOrNull(refund.reference)},
         {"merchant_note", string(merchantNote.isEmpty() ? "Refund for transaction " + charge.reference.text()
                                                         : merchantNote)},
         {"amount", number(refund.amountMinor)},
         {"currency", string(charge.amount.currency.code())},
         {"status", string(refund.status)},
         {"created_at", timestamp(refund.createdAt)}});
}

QByteArray dispute(const Dispute& dispute, const Charge& charge) {
    return object({{"id", identifier(dispute.id)},
                   {"refund_amount", number(dispute.amountMinor)},
                   {"currency", string(charge.amount.currency.code())},
                   {"status", string(dispute.status)},
                   {"resolution", stringOrNull(dispute.resolution)},
                   {"domain", domain(charge)},
                   {"transaction", transaction(charge)},
                   {"transaction_reference", "null"},
                   {"dueAt", timestamp(dispute.dueAt)},
                   {"createdAt", timestamp(dispute.createdAt)}});
}

QByteArray chargeSuccessEvent(const Charge& charge) {
    return object({{"event", string("charge.success")}, {"data", transaction(charge, Shown::InEvent)}});
}

} // namespace chargeonce::paystack_json

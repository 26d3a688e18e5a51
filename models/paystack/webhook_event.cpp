#include "models/paystack/webhook_event.h"

#include "models/core/crypto.h"
#include "models/core/failure.h"
#include "models/paystack/reply_parser.h"

#include <QRegularExpression>

namespace chargeonce {
namespace {

constexpr int markerIdLength = 50;

/// Stages of one refund or dispute share `data.id`, and some events have none.
QString markerIdFor(const QString& name, const QString& id, const QByteArray& body) {
    QString named = name + ':' + id;
    if (!id.isEmpty() && named.size() <= markerIdLength) {
        return named;
    }
    const QString digest = sha256(id.isEmpty() ? body : named.toUtf8()).toHex();
    return (name.left(markerIdLength - 17) + ':' + digest).left(markerIdLength);
}

Reference transactionReference(const QByteArray& data) {
    const QByteArray transaction = memberOf(data, "transaction");
    return Reference(transaction.startsWith('{') ? memberOf(transaction, "reference")
                                                 : memberOf(data, "transaction_reference"));
}

std::optional<ReturnNotice> returnNoticeIn(const QString& name, const QByteArray& data) {
    const auto amountIn = [&](std::string_view member) {
        const auto amount = parseMinorUnits(memberOf(data, member).toStdString(), AmountUnit::Minor);
        return amount > 0 ? amount : std::nullopt;
    };
    if (name.startsWith(u"refund.")) {
        return ReturnNotice{.amountMinor = amountIn("amount"), .status = name.section('.', 1)};
    }
    if (name.startsWith(u"charge.dispute.")) {
        return ReturnNotice{DisputeId{memberOf(data, "id").toULongLong()}, amountIn("refund_amount"),
                            memberOf(data, "status"), memberOf(data, "resolution")};
    }
    return std::nullopt;
}

} // namespace

WebhookEvent parseWebhookEvent(const QByteArray& body) {
    const auto name = attempt([&] { return memberOf(body, "event"); });
    if (!name || name->isEmpty()) {
        throw Failure(FailureKind::Invalid, "The body is not a Paystack event: it has no \"event\" name.");
    }
    WebhookEvent event{.name = *name};
    const QByteArray data = memberOf(body, "data");
    if (event.name == u"charge.success") {
        event.charge = parseCharge(data);
        event.markerId = toText(event.charge->id);
        event.reference = event.charge->reference;
        return event;
    }
    const bool hasObject = data.startsWith('{');
    event.markerId = markerIdFor(event.name, hasObject ? memberOf(data, "id") : QByteArray(), body);
    event.reference = hasObject ? transactionReference(data) : Reference();
    event.returned = hasObject ? returnNoticeIn(event.name, data) : std::nullopt;
    return event;
}

QByteArray webhookSignature(const Secret& key, QByteArrayView body) {
    return hmacSha512(key, body).toHex();
}

QByteArray masked(const QByteArray& json) {
    // Latin-1 maps each byte to one character, so every other byte comes back as it was.
    static const QRegularExpression code(R"(AUTH_\w+)");
    return QString::fromLatin1(json).replace(code, "AUTH_********").toLatin1();
}

} // namespace chargeonce

#include "models/paystack/webhook_event.h"

#include "models/core/crypto.h"
#include "models/core/failure.h"
#include "models/paystack/reply_parser.h"

namespace chargeonce {
namespace {

constexpr int markerIdLength = 50;

QString digestId(const QString& name, const QByteArray& content) {
    return (name.left(markerIdLength - 17) + ':' + sha256(content).toHex()).left(markerIdLength);
}

QString formerMarkerIdFor(const QString& name, const QString& id) {
    const QString named = name + ':' + id;
    return id.isEmpty() ? QString() : named.size() <= markerIdLength ? named : digestId(name, named.toUtf8());
}

/// A mask counts as a code, so that the masks of a masked text are exactly the places of its codes.
template <class Replace>
QByteArray withCodesReplaced(const QByteArray& json, const Replace& replace) {
    constexpr std::string_view prefix = "AUTH_";
    constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_*";
    QByteArray result;
    result.reserve(json.size());
    std::string_view rest(json.constData(), json.size());
    for (auto start = rest.find(prefix); start != std::string_view::npos; start = rest.find(prefix)) {
        const std::string_view code = rest.substr(start, rest.find_first_not_of(letters, start) - start);
        result.append(rest.substr(0, start)).append(code == prefix ? QByteArrayView(code) : replace(code));
        rest.remove_prefix(start + code.size());
    }
    return result.append(rest);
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
        return ReturnNotice{.amountMinor = amountIn("amount"),
                            .status = name.section('.', 1),
                            .refund = refundIdIn(memberOf(data, "id"))};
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
    // Each reminder of a dispute, and each update of an invoice, has the same name and `data.id`.
    event.markerId = digestId(event.name, body);
    event.formerMarkerId = hasObject ? formerMarkerIdFor(event.name, memberOf(data, "id")) : QString();
    event.reference = hasObject ? transactionReference(data) : Reference();
    event.returned = hasObject ? returnNoticeIn(event.name, data) : std::nullopt;
    return event;
}

QByteArray webhookSignature(const Secret& key, QByteArrayView body) {
    return hmacSha512(key, body).toHex();
}

QByteArray masked(const QByteArray& json) {
    return withCodesReplaced(json, [](QByteArrayView /*code*/) { return QByteArrayView("AUTH_********"); });
}

QByteArrayList authorizationCodesIn(const QByteArray& json) {
    QByteArrayList codes;
    withCodesReplaced(json, [&](QByteArrayView code) {
        codes.append(code.toByteArray());
        return code;
    });
    return codes;
}

QByteArray unmasked(const QByteArray& json, const QByteArrayList& codes) {
    auto next = codes.begin();
    return withCodesReplaced(
        json, [&](QByteArrayView mask) { return next != codes.end() ? QByteArrayView(*next++) : mask; });
}

} // namespace chargeonce

#include "models/paystack/webhook_event.h"

#include "models/core/crypto.h"
#include "models/core/failure.h"
#include "models/paystack/reply_parser.h"

#include <algorithm>
#include <charconv>
#include <string_view>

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

constexpr std::string_view codePrefix = "AUTH_";

/// One character of a code, and the bytes that it takes. They are none if it can be no part of one.
struct CodeLetter {
    char letter = 0;
    std::size_t size = 0;
};

/// JSON may write any letter as an escape, with more backslashes where JSON is quoted in JSON.
CodeLetter codeLetterAt(std::string_view text) {
    constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_*";
    constexpr std::size_t mostBackslashes = 8;
    const std::size_t backslashes = text.substr(0, mostBackslashes + 1).find_first_not_of('\\');
    if (backslashes == std::string_view::npos) {
        return {};
    }
    CodeLetter found{text.front(), 1};
    // A mask's first letter is never read as the last digit of an escape.
    if (const std::string_view escape = text.substr(backslashes); backslashes > 0 && escape.size() >= 5 &&
                                                                  escape.starts_with("u00") &&
                                                                  !escape.substr(4).starts_with("AUTH_*")) {
        unsigned char letter = 0;
        const std::string_view digits = escape.substr(3, 2);
        if (std::from_chars(digits.begin(), digits.end(), letter, 16).ptr == digits.end()) {
            found = {static_cast<char>(letter), backslashes + 5};
        }
    }
    return letters.find(found.letter) != std::string_view::npos ? found : CodeLetter();
}

/// Zero unless `text` starts with a code.
std::size_t codeSizeAt(std::string_view text) {
    std::size_t size = 0;
    for (std::size_t count = 0;; ++count) {
        const CodeLetter next = codeLetterAt(text.substr(size));
        if (next.size == 0 || (count < codePrefix.size() && next.letter != codePrefix[count])) {
            return count > codePrefix.size() ? size : 0;
        }
        size += next.size;
    }
}

/// A mask counts as a code, so that the masks of a masked text are exactly the places of its codes.
template <class Replace>
QByteArray withCodesReplaced(const QByteArray& json, const Replace& replace) {
    const std::string_view text(json.constData(), json.size());
    const bool hasEscapes = text.find("\\u00") != std::string_view::npos;
    const auto nextStart = [&](std::size_t from) {
        return hasEscapes ? text.find_first_of("A\\", from) : text.find(codePrefix, from);
    };
    QByteArray result;
    result.reserve(json.size());
    std::size_t copied = 0;
    for (auto start = nextStart(0); start != std::string_view::npos;
         start = nextStart(std::max(start + 1, copied))) {
        if (const std::size_t size = codeSizeAt(text.substr(start)); size > 0) {
            result.append(text.substr(copied, start - copied)).append(replace(text.substr(start, size)));
            copied = start + size;
        }
    }
    return result.append(text.substr(copied));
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

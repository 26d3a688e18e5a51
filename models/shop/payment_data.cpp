#include "models/shop/payment_data.h"

#include <simdjson.h>

namespace chargeonce {
namespace {

namespace json = simdjson::ondemand;

/// A reply that is encoded twice, around a `data` that is encoded too, has two strings to open.
constexpr int mostEncodings = 2;

Reference referenceIn(std::string_view text, int encodings);

template <class Value>
Reference referenceInValue(Value& value, int encodings, bool mayBeEnvelope) {
    if (value.type() == json::json_type::string) {
        return encodings < mostEncodings ? referenceIn(value.get_string(), encodings + 1) : Reference();
    }
    for (json::field field : value.get_object()) {
        const json::raw_json_string key = field.key();
        json::value& member = field.value();
        Reference found;
        if (key == "reference" && member.type() == json::json_type::string) {
            found = Reference(toText(std::string_view(member.get_string())));
        } else if (key == "reference" && member.type() == json::json_type::number) {
            found = Reference(toText(member.raw_json_token()).trimmed());
        } else if (key == "data" && mayBeEnvelope &&
                   (member.type() == json::json_type::object || member.type() == json::json_type::string)) {
            found = referenceInValue(member, encodings, false);
        }
        if (!found.isEmpty()) {
            return found;
        }
    }
    return {};
}

Reference referenceIn(std::string_view text, int encodings) {
    const auto start = text.find_first_not_of(" \t\r\n");
    if (start == std::string_view::npos || (text[start] != '{' && text[start] != '"')) {
        return {};
    }
    const simdjson::padded_string padded(text);
    json::parser parser;
    try {
        json::document document = parser.iterate(padded);
        return referenceInValue(document, encodings, true);
    } catch (const simdjson::simdjson_error&) {
        return {};
    }
}

} // namespace

Reference referenceInPaymentData(const QByteArray& content) {
    // A blob, or a SQLite text, may hold a customer's name in another encoding, and the parser refuses that.
    const QByteArray text = content.isValidUtf8() ? content : QString::fromLatin1(content).toUtf8();
    return referenceIn({text.constData(), static_cast<std::size_t>(text.size())}, 0);
}

} // namespace chargeonce

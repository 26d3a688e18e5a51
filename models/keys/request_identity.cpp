#include "models/keys/request_identity.h"

#include "models/core/crypto.h"
#include "models/core/failure.h"

#include <simdjson.h>

namespace chargeonce {
namespace {

namespace json = simdjson::ondemand;

/// With its length in front, no part can be mistaken for the start or the end of another.
QByteArray framed(char tag, QByteArrayView content) {
    return tag + QByteArray::number(content.size()) + ':' + content.toByteArray();
}

QString hashText(const QByteArray& content) {
    return QString::fromLatin1(sha256(content).toHex());
}

QByteArray canonical(json::value value, int depth);

QByteArray canonicalObject(json::object object, int depth) {
    std::vector<std::pair<QByteArray, QByteArray>> members;
    for (json::field field : object) {
        const QByteArray name = framed('k', std::string_view(field.unescaped_key()));
        members.emplace_back(name, canonical(field.value(), depth + 1));
    }
    // Stable, because which of two equal names comes last decides what the upstream reads.
    std::ranges::stable_sort(members, std::less(), [](const auto& member) { return member.first; });
    QByteArray content;
    for (const auto& [name, value] : members) {
        content += name + value;
    }
    return framed('o', content);
}

QByteArray canonical(json::value value, int depth) {
    const json::json_type type = value.type();
    if (depth > maxJsonDepth && (type == json::json_type::object || type == json::json_type::array)) {
        throw Failure(FailureKind::Invalid,
                      fill("The JSON body is nested more than %1 levels deep. Flatten it.", maxJsonDepth));
    }
    switch (type) {
    case json::json_type::object:
        return canonicalObject(value.get_object(), depth);
    case json::json_type::array: {
        QByteArray content;
        for (const json::value item : value.get_array()) {
            content += canonical(item, depth + 1);
        }
        return framed('a', content);
    }
    case json::json_type::string:
        return framed('s', std::string_view(value.get_string()));
    default:
        return framed('t', QByteArrayView(value.raw_json_token()).trimmed());
    }
}

/// Empty unless the body is one JSON object or array.
std::optional<QByteArray> canonicalJson(const QByteArray& body) {
    try {
        const simdjson::padded_string padded(body.constData(), body.size());
        json::parser parser;
        json::document document = parser.iterate(padded);
        const QByteArray form = canonical(document.get_value(), 1);
        const bool isAllRead = document.current_location().error() == simdjson::OUT_OF_BOUNDS;
        return isAllRead ? std::optional(form) : std::nullopt;
    } catch (const simdjson::simdjson_error&) {
        return std::nullopt;
    }
}

QByteArray unquoted(const QByteArray& key) {
    if (key.size() < 2 || !key.startsWith('"') || !key.endsWith('"')) {
        return key;
    }
    QByteArray bare;
    for (qsizetype index = 1; index < key.size() - 1; ++index) {
        const bool isEscape = key[index] == '\\' && index < key.size() - 2;
        bare += key[isEscape ? ++index : index];
    }
    return bare;
}

QByteArray cookieValues(const QByteArray& cookies, const QByteArray& name) {
    QByteArrayList found;
    for (const QByteArray& cookie : cookies.split(';')) {
        if (!name.isEmpty() && cookie.trimmed().startsWith(name + '=')) {
            found.append(cookie.trimmed());
        }
    }
    return found.join(';');
}

} // namespace

KeyId keyIdOf(const ServerRequest& request) {
    const auto refuseIf = [](bool isWrong, const QString& message) {
        if (isWrong) {
            throw Failure(FailureKind::Invalid, message);
        }
    };
    const QByteArrayList headers = headerValues(request.headers, "Idempotency-Key");
    const QByteArray key = unquoted(headers.value(0).trimmed());
    refuseIf(key.isEmpty(), "This request needs an Idempotency-Key header. Send a new UUID for each "
                            "operation, and the same one with each retry.");
    refuseIf(headers.size() > 1, "The Idempotency-Key header is repeated. Send one.");
    refuseIf(key.size() > maxKeyLength ||
                 std::ranges::any_of(key, [](char letter) { return letter < ' ' || letter > '~'; }),
             fill("An Idempotency-Key has up to %1 printable ASCII characters. Use a UUID.", maxKeyLength));
    refuseIf(
        request.path.size() > maxGuardedPathLength,
        fill("A guarded path has up to %1 characters. Move the rest into the body.", maxGuardedPathLength));
    return {QString::fromLatin1(request.method), QString::fromLatin1(request.path), QString::fromLatin1(key)};
}

QString fingerprintOf(const ServerRequest& request) {
    const QByteArray mediaType = request.header("Content-Type").split(';').first().trimmed().toLower();
    const bool isJson = mediaType == "application/json" || mediaType.endsWith("+json");
    const auto form = isJson ? canonicalJson(request.body) : std::nullopt;
    return hashText(framed('q', request.query) + (form ? *form : framed('b', request.body)));
}

QString credentialsHashOf(const ServerRequest& request, const CallerSource& source) {
    const QByteArray cookies = headerValues(request.headers, "Cookie").join("; ");
    const QByteArray namedHeader = request.header(source.header);
    const QByteArray namedCookie = cookieValues(cookies, source.cookie);
    if (!namedHeader.isEmpty() || !namedCookie.isEmpty()) {
        return hashText(framed('h', namedHeader) + framed('n', namedCookie));
    }
    const QByteArray authorization = request.header("Authorization");
    return hashText(authorization.isEmpty() ? framed('c', cookies) : framed('a', authorization));
}

} // namespace chargeonce

#include "models/keys/request_identity.h"

#include "models/core/crypto.h"
#include "models/core/failure.h"

#include <QVarLengthArray>

#include <simdjson.h>

namespace chargeonce {
namespace {

namespace json = simdjson::ondemand;

/// A parser's buffers are several times its largest document, so only a small one is kept.
constexpr qsizetype largestKeptParser = 32L * 1024;

/// With its length in front, no part can be mistaken for the start or the end of another.
std::string frameOf(char tag, std::size_t length) {
    return tag + std::to_string(length) + ':';
}

void appendFramed(std::string& form, char tag, QByteArrayView content) {
    form.append(frameOf(tag, content.size())).append(content.data(), content.size());
}

std::string framed(char tag, QByteArrayView content) {
    std::string form;
    appendFramed(form, tag, content);
    return form;
}

QString hashText(const std::string& content) {
    return QString::fromLatin1(sha256(content).toHex());
}

void appendCanonical(std::string& form, json::value value, int depth);

void appendMembers(std::string& form, json::object object, int depth) {
    struct Member {
        std::size_t start, nameSize, size;
    };
    QVarLengthArray<Member, 16> members;
    const std::size_t first = form.size();
    for (json::field field : object) {
        const std::size_t start = form.size();
        appendFramed(form, 'k', std::string_view(field.unescaped_key()));
        const std::size_t nameSize = form.size() - start;
        appendCanonical(form, field.value(), depth + 1);
        members.push_back({start - first, nameSize, form.size() - start});
    }
    const std::string written = form.substr(first);
    // Equal names keep their order, because which comes last decides what the upstream reads.
    std::ranges::sort(members, {}, [&](const Member& member) {
        return std::pair(std::string_view(written).substr(member.start, member.nameSize), member.start);
    });
    form.resize(first);
    for (const Member& member : members) {
        form.append(written, member.start, member.size);
    }
}

void appendCanonical(std::string& form, json::value value, int depth) {
    const json::json_type type = value.type();
    if (type == json::json_type::string) {
        appendFramed(form, 's', std::string_view(value.get_string()));
        return;
    }
    if (type != json::json_type::object && type != json::json_type::array) {
        // Only JSON's own white space: with a form feed there, the upstream sees a broken body.
        const std::string_view token = value.raw_json_token();
        appendFramed(form, 't', token.substr(0, token.find_last_not_of(" \t\r\n") + 1));
        return;
    }
    if (depth > maxJsonDepth) {
        throw Failure(FailureKind::Invalid,
                      fill("The JSON body is nested more than %1 levels deep. Flatten it.", maxJsonDepth));
    }
    const std::size_t start = form.size();
    if (type == json::json_type::object) {
        appendMembers(form, value.get_object(), depth);
    } else {
        for (const json::value item : value.get_array()) {
            appendCanonical(form, item, depth + 1);
        }
    }
    form.insert(start, frameOf(type == json::json_type::object ? 'o' : 'a', form.size() - start));
}

/// False unless the body is one JSON object or array.
bool appendCanonicalJson(std::string& form, const QByteArray& body) {
    thread_local json::parser kept;
    json::parser own;
    try {
        const simdjson::padded_string padded(body.constData(), body.size());
        json::document document = (body.size() <= largestKeptParser ? kept : own).iterate(padded);
        appendCanonical(form, document.get_value(), 1);
        return document.current_location().error() == simdjson::OUT_OF_BOUNDS;
    } catch (const simdjson::simdjson_error&) {
        return false;
    }
}

[[noreturn]] void refuse(const QString& message) {
    throw Failure(FailureKind::Invalid, message);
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
        if (cookie.trimmed().startsWith(name + '=')) {
            found.append(cookie.trimmed());
        }
    }
    return found.join(';');
}

} // namespace

KeyId keyIdOf(const ServerRequest& request) {

    const QByteArrayList headers = headerValues(request.headers, "Idempotency-Key");
    const QByteArray key = unquoted(headers.value(0).trimmed());
    if (key.isEmpty()) {
        refuse("This request needs an Idempotency-Key header. Send a new UUID for each "
               "operation, and the same one with each retry.");
    }
    if (headers.size() > 1) {
        refuse("The Idempotency-Key header is repeated. Send one.");
    }
    if (key.size() > maxKeyLength ||
        std::ranges::any_of(key, [](char letter) { return letter < ' ' || letter > '~'; })) {
        refuse(fill("An Idempotency-Key has up to %1 printable ASCII characters. Use a UUID.", maxKeyLength));
    }
    if (request.path.size() > maxGuardedPathLength) {
        refuse(fill("A guarded path has up to %1 characters. Move the rest into the body.",
                    maxGuardedPathLength));
    }
    return {QString::fromLatin1(request.method), QString::fromLatin1(request.path), QString::fromLatin1(key)};
}

QString fingerprintOf(const ServerRequest& request) {
    const QByteArray contentType = request.header("Content-Type");
    const QByteArray mediaType =
        contentType.first(std::ranges::find(contentType, ';') - contentType.begin()).trimmed().toLower();
    const bool isJson = mediaType == "application/json" || mediaType.endsWith("+json");
    std::string form = framed('q', request.query);
    const std::size_t bodyStart = form.size();
    form.reserve(bodyStart + (request.body.size() * 5 / 4) + 64);
    if (!isJson || !appendCanonicalJson(form, request.body)) {
        form.resize(bodyStart);
        appendFramed(form, 'b', request.body);
    }
    return hashText(form);
}

QString credentialsHashOf(const ServerRequest& request, const CallerSource& source) {
    const QByteArray cookies = headerValues(request.headers, "Cookie").join("; ");
    const QByteArray namedHeader = request.header(source.header);
    const QByteArray namedCookie =
        source.cookie.isEmpty() ? QByteArray() : cookieValues(cookies, source.cookie);
    if (!namedHeader.isEmpty() || !namedCookie.isEmpty()) {
        return hashText(framed('h', namedHeader) + framed('n', namedCookie));
    }
    const QByteArray authorization = request.header("Authorization");
    return hashText(authorization.isEmpty() ? framed('c', cookies) : framed('a', authorization));
}

} // namespace chargeonce

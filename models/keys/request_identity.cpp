#include "models/keys/request_identity.h"

#include "models/core/failure.h"
#include "models/keys/identity_hash.h"

#include <QByteArrayMatcher>
#include <QRegularExpression>
#include <QVarLengthArray>

#include <simdjson.h>

namespace chargeonce {
namespace {

using namespace identity;
namespace json = simdjson::ondemand;

/// A parser's buffers are several times its largest document, so only a small one is kept.
constexpr qsizetype largestKeptParser = 32L * 1024;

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

/// Empty if the header names none.
QByteArray boundaryIn(const QByteArray& contentType) {
    static const QRegularExpression parameter(
        R"re(;\s*boundary\s*=\s*(?|"([^"]{1,200})"|([^\s;"]{1,200}))\s*(?:;|\z))re",
        QRegularExpression::CaseInsensitiveOption);
    return parameter.match(QString::fromLatin1(contentType)).captured(1).toLatin1();
}

/// Frames what lies between the boundary's lines. False if there is no such line.
bool appendParts(std::string& form, QByteArrayView body, const QByteArray& boundary) {
    const QByteArray delimiter = "--" + boundary;
    const QByteArrayMatcher matcher(delimiter);
    qsizetype start = 0;
    for (qsizetype at = 0; !boundary.isEmpty() && (at = matcher.indexIn(body, at)) >= 0; ++at) {
        const QByteArrayView rest = body.sliced(at + delimiter.size());
        const bool endsThere =
            rest.startsWith("--") || (!rest.isEmpty() && QByteArrayView("\r\n \t").contains(rest.front()));
        if ((at == 0 || body[at - 1] == '\n') && endsThere) {
            appendFramed(form, 'p', body.sliced(start, at - start));
            start = at + delimiter.size();
        }
    }
    if (start > 0) {
        appendFramed(form, 'p', body.sliced(start));
    }
    return start > 0;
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

Fingerprint fingerprintOf(const ServerRequest& request) {
    const QByteArray contentType = request.header("Content-Type");
    const QByteArray mediaType =
        contentType.first(std::ranges::find(contentType, ';') - contentType.begin()).trimmed().toLower();
    std::string form = framed('q', request.query);
    const std::size_t bodyStart = form.size();
    form.reserve(bodyStart + (request.body.size() * 5 / 4) + 64);
    const auto byteForByte = [&] {
        form.resize(bodyStart);
        appendFramed(form, 'b', request.body);
        return hashText(form);
    };
    if (mediaType.startsWith("multipart/") && appendParts(form, request.body, boundaryIn(contentType))) {
        return {.hash = hashText(form), .withBoundary = byteForByte()};
    }
    const bool isJson = mediaType == "application/json" || mediaType.endsWith("+json");
    return {.hash = isJson && appendCanonicalJson(form, request.body) ? hashText(form) : byteForByte()};
}

} // namespace chargeonce

#pragma once

#include "models/keys/key_record.h"

namespace chargeonce {

constexpr int maxKeyLength = 255;
constexpr int maxGuardedPathLength = 1024;
constexpr int maxJsonDepth = 64;

/// Throws an `Invalid` failure if the `Idempotency-Key` header is missing, repeated, too long or not
/// printable ASCII, or the path is too long. A quoted key is the same as the bare one.
KeyId keyIdOf(const ServerRequest& request);

/// A hash of the query and the body. In a body sent as JSON, the order of keys and white space do not
/// count, and numbers count as written; any other body counts byte for byte.
/// Throws an `Invalid` failure for JSON nested deeper than `maxJsonDepth`.
QString fingerprintOf(const ServerRequest& request);

/// The header or the cookie that tells a route's callers apart.
struct CallerSource {
    QByteArray header;
    QByteArray cookie;
};

/// A hash of what `source` names. Where the request has none of that: of the `Authorization` header, else
/// of the `Cookie` header.
QString credentialsHashOf(const ServerRequest& request, const CallerSource& source);

} // namespace chargeonce

#pragma once

#include "models/keys/key_record.h"

namespace chargeonce {

constexpr int maxKeyLength = 255;
constexpr int maxGuardedPathLength = 1024;
constexpr int maxJsonDepth = 64;

/// Throws an `Invalid` failure if the `Idempotency-Key` header is missing, repeated, too long or not
/// printable ASCII, or the path is too long. A quoted key is the same as the bare one.
KeyId keyIdOf(const ServerRequest& request);

struct Fingerprint {
    QString hash;
    QString withBoundary; ///< Only of a multipart body: the hash that releases up to 0.2.0 stored.

    bool matches(const QString& stored) const {
        return stored == hash || (!withBoundary.isEmpty() && stored == withBoundary);
    }
};

/// A hash of the query and the body. In a body sent as JSON, the order of keys and white space do not
/// count, and numbers count as written. In a multipart body, the boundary does not count. Any other body
/// counts byte for byte. Throws an `Invalid` failure for JSON nested deeper than `maxJsonDepth`.
Fingerprint fingerprintOf(const ServerRequest& request);

} // namespace chargeonce

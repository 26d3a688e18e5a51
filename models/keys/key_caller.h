#pragma once

#include "models/net/http_message.h"

namespace chargeonce {

/// The header or the cookie that tells a route's callers apart.
struct CallerSource {
    QByteArray header;
    QByteArray cookie;
};

/// Who sent a request: the host's name, with what `source` names. Where the request has none of that, with
/// its credential headers, else its cookies. A key holds only hashes of these.
class KeyCaller {
public:
    KeyCaller(HeaderList headers, CallerSource source);

    /// What a key holds while its request runs.
    const QString& hash() const { return m_hash; }
    /// What it holds beside this answer. That also matches the caller once it has the answer's cookies.
    QString hashAfter(const ServerResponse& answer) const;
    /// Takes either of those, or the hash of an earlier release.
    bool matches(const QString& stored) const;

    /// Releases up to 0.2.0 hashed less of a caller, and a multipart body with its boundary.
    static bool isFromEarlierRelease(const QString& stored);

private:
    QString earlierReleasesHash() const;
    bool matchesWithNewCookies(const QString& stored) const;

    HeaderList m_headers;
    CallerSource m_source;
    QString m_hash;
};

} // namespace chargeonce

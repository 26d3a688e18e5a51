#pragma once

#include "models/net/http_message.h"

namespace chargeonce {

/// The headers that say who is calling, such as `Authorization`, `X-Api-Key` and `X-Tenant-Id`.
struct CallerHeaders {
    HeaderList headers; ///< Sorted, and with each name in lower case without hyphens.
    /// One of them signs a caller in. A tenant, or a key that every visitor's browser sends, does not.
    bool hasCredentials = false;
};

CallerHeaders callerHeadersIn(const HeaderList& headers);

/// What stands in a header or a cookie of someone who is signed out, such as "" or "Bearer null".
bool namesNobody(const QByteArray& value);

} // namespace chargeonce

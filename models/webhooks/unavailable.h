#pragma once

#include "models/core/failure.h"
#include "models/net/http_message.h"

namespace chargeonce {

/// A 503. The cause names our hosts and tables, so it goes to the log and not to the caller.
inline ServerResponse unavailable(const QString& title, const Failure& cause) {
    qWarning("%s: %s", qUtf8Printable(title), qUtf8Printable(cause.message()));
    ServerResponse response = problemResponse(503, title, title + ". Try again in a moment.");
    response.headers.emplace_back("Retry-After", "2");
    return response;
}

} // namespace chargeonce

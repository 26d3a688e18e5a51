#pragma once

#include "models/core/moment.h"
#include "models/net/http_message.h"

#include <QUrl>

#include <functional>
#include <limits>

namespace chargeonce::test {

/// Each connection sends a request, waits for its answer and sends the next, until either limit is met.
struct Load {
    int connections = 32;
    std::int64_t mostRequests = std::numeric_limits<std::int64_t>::max();
    Duration longest = 1h;
    std::function<QByteArray(std::int64_t number)> request;
    std::function<bool(std::int64_t number, const ServerResponse&)> isRight;
};

struct LoadResult {
    std::int64_t answers = 0;
    double seconds = 0;
    double p99Ms = 0;
};

/// Throws a failure at the first answer that is wrong or missing.
LoadResult runLoad(const QUrl& server, const Load& load);

/// `header` is one more line, without its line break.
QByteArray jsonPost(const QByteArray& path, const QByteArray& header, const QByteArray& body);

} // namespace chargeonce::test

#pragma once

#include "models/session/session.h"

namespace chargeonce {

/// Takes one line of the log, on any thread. No line holds a secret, a body, a key or a query.
using GatewayLog = std::function<void(const QString&)>;

/// Each is refused quickly once it is passed. docs/gateway.md lists them.
struct GatewayLimits {
    int maxConnections = 1000;
    std::uint32_t maxHeaderBytes = 32 * 1024;
    qsizetype maxBodyBytes = 10L * 1024 * 1024;
    qsizetype maxBufferedBytes = 128L * 1024 * 1024; ///< Of all the request bodies that are held at once.
    qsizetype maxStoredBodyBytes = 1024L * 1024;
    int maxGuardedRequests = 256; ///< Running or waiting for their key, at once.
    int maxPassedRequests = 256;  ///< Unguarded ones at the upstream, at once.
    Duration idleTimeout = 75s;   ///< Longer than nginx keeps an idle connection to us.
    Duration pendingWait = 5s;
};

struct GatewayOptions {
    GatewayLog log = [](const QString& /*line*/) {};
    GatewayLimits limits;
};

/// The idempotency gateway, serving on its own threads from construction to destruction. It listens on the
/// profile's `gateway.listen`, where port 0 takes any free one.
class Gateway {
public:
    /// Throws a failure if the profile cannot be served or the address is taken.
    explicit Gateway(Setup setup, GatewayOptions options = {});
    /// Stops listening, finishes the requests that it has accepted, and stores its counters.
    ~Gateway();
    Q_DISABLE_COPY_MOVE(Gateway)

    /// How long stopping may take. Past it, only a wait that cannot be interrupted is left.
    static Duration stopLimit(const Profile& profile);

    /// "http://127.0.0.1:40123", followed by `path`.
    QUrl url(const QString& path = {}) const;
    /// Empty without `gateway.metrics_listen`.
    QUrl metricsUrl() const;

private:
    class Parts;
    std::unique_ptr<Parts> m_parts;
};

} // namespace chargeonce

#pragma once

#include "models/core/moment.h"
#include "models/net/http_message.h"

#include <QUrl>

#include <functional>
#include <memory>

namespace chargeonce {

/// Runs on one of the server's worker threads, several at once, and may block. Giving no response drops
/// the connection; throwing answers 500.
using RequestHandler = std::function<std::optional<ServerResponse>(const ServerRequest&)>;

struct ServerOptions {
    QString address = "127.0.0.1";
    std::uint16_t port = 0; ///< Zero takes any free one.
    int workerThreads = 4;
    int maxConnections = 256;                   ///< Further ones get 503.
    std::uint32_t maxHeaderBytes = 16 * 1024;   ///< More gets 431.
    std::uint64_t maxBodyBytes = 1024UL * 1024; ///< More gets 413.
    Duration idleTimeout = 30s;                 ///< For a request to arrive, and for its answer to leave.
};

/// An HTTP/1.1 server that listens from construction to destruction.
class HttpServer {
public:
    /// Throws an `Invalid` failure if it cannot listen.
    explicit HttpServer(RequestHandler handler, const ServerOptions& options = {});
    /// Waits for the handlers that are running, and closes every connection.
    ~HttpServer();
    Q_DISABLE_COPY_MOVE(HttpServer)

    /// "http://127.0.0.1:40123", followed by `path`.
    QUrl url(const QString& path = {}) const;

private:
    class Listener;
    std::unique_ptr<Listener> m_listener;
};

} // namespace chargeonce

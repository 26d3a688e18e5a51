#pragma once

#include "models/core/moment.h"
#include "models/net/http_message.h"

#include <QUrl>

#include <functional>
#include <memory>

namespace chargeonce {

/// The connection that a request came on. A handler may send its answer through it piece by piece.
class Caller {
public:
    Caller() = default;
    virtual ~Caller() = default;
    Q_DISABLE_COPY_MOVE(Caller)

    virtual QByteArray address() const = 0;
    /// Both block until the bytes have left, and give false once the client is gone. After `begin`, the
    /// response that the handler gives only ends the stream, and giving none cuts it off.
    virtual bool begin(const ServerResponse& start) = 0;
    virtual bool send(const QByteArray& more) = 0;
};

/// Runs on one of the server's worker threads, several at once, and may block. Giving no response drops
/// the connection; throwing answers 500.
using RequestHandler = std::function<std::optional<ServerResponse>(const ServerRequest&)>;
using StreamingHandler = std::function<std::optional<ServerResponse>(const ServerRequest&, Caller&)>;

struct ServerOptions {
    QString address = "127.0.0.1";
    std::uint16_t port = 0;                     ///< Zero takes any free one.
    int workerThreads = 4;                      ///< At most; they start as they are needed.
    int maxConnections = 256;                   ///< Further ones get 503.
    std::uint32_t maxHeaderBytes = 16 * 1024;   ///< More gets 431.
    std::uint64_t maxBodyBytes = 1024UL * 1024; ///< More gets 413.
    /// Of all the request bodies held at once; more gets 503. The first 64 KiB of each are always taken.
    std::int64_t maxBufferedBytes = 64L * 1024 * 1024;
    Duration idleTimeout =
        30s; ///< For a request's headers to arrive, then its body, then its answer to leave.
    /// Told the status of each request that is turned away before it reaches the handler.
    std::function<void(int)> onRefusal = [](int /*status*/) {};
};

/// An HTTP/1.1 server that listens from construction to destruction.
class HttpServer {
public:
    /// Both throw an `Invalid` failure if they cannot listen.
    explicit HttpServer(RequestHandler handler, const ServerOptions& options = {});
    HttpServer(StreamingHandler handler, const ServerOptions& options);
    /// Closes every connection, and waits for the handlers that are running.
    ~HttpServer();
    Q_DISABLE_COPY_MOVE(HttpServer)

    /// "http://127.0.0.1:40123", followed by `path`.
    QUrl url(const QString& path = {}) const;
    int connectionCount() const;
    /// Stops listening, and waits up to `limit` until the requests that have begun are answered.
    void drain(Duration limit);

private:
    class Listener;
    std::unique_ptr<Listener> m_listener;
};

} // namespace chargeonce

#pragma once

#include "app/http/event_loop.h"
#include "app/http/http_server.h"

namespace chargeonce {

/// One request that awaits its answer. It belongs to the loop, and is gone once it is answered.
class Call {
public:
    /// Told whether the bytes have left, or the client is gone.
    using Sent = std::function<void(bool)>;

    Call() = default;
    virtual ~Call() = default;
    Q_DISABLE_COPY_MOVE(Call)

    /// Another thread may read these while the loop leaves the call alone.
    virtual ServerRequest& request() = 0;
    virtual const QByteArray& address() const = 0;
    virtual std::chrono::steady_clock::time_point arrivedAt() const = 0;

    virtual bool hasClientLeft() = 0;

    /// These send the answer piece by piece, one at a time. Neither calls `sent` before it returns.
    virtual void begin(const ServerResponse& start, Sent sent) = 0;
    virtual void send(const QByteArray& more, Sent sent) = 0;
    /// Once for each call. After `begin`, a response only ends the stream. None drops the connection.
    virtual void answer(const std::optional<ServerResponse>& response) = 0;
};

/// Runs on the loop, so it must not block. Throwing answers 500.
using CallHandler = std::function<void(Call&)>;

ServerResponse internalErrorResponse();

/// An HTTP/1.1 server on an event loop, which must outlive it. It listens from construction to destruction.
class EventServer {
public:
    /// Throws an `Invalid` failure if it cannot listen.
    EventServer(EventLoop& loop, CallHandler handler, const ServerOptions& options);
    /// Closes every connection, and waits until each call is answered.
    ~EventServer();
    Q_DISABLE_COPY_MOVE(EventServer)

    /// As `HttpServer`'s.
    QUrl url(const QString& path = {}) const;
    int connectionCount() const;
    void drain(Duration limit);

private:
    class Listener;
    std::shared_ptr<Listener> m_listener;
};

} // namespace chargeonce

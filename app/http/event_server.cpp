#include "app/http/event_server.h"

#include "app/http/exchange.h"
#include "models/core/failure.h"
#include "models/core/platform_sockets.h"

#include <thread>

namespace chargeonce {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;
using Steady = std::chrono::steady_clock;
using Tcp = asio::ip::tcp;

constexpr auto acceptRetryDelay = 50ms;
constexpr auto drainPollDelay = 1ms;
constexpr Duration longestSweep = 250ms;

} // namespace

ServerResponse internalErrorResponse() {
    return problemResponse(500, "Internal error", "The request was not completed.");
}

/// What it has queued on the loop keeps it alive.
class EventServer::Listener : public std::enable_shared_from_this<Listener> {
public:
    Listener(EventLoop& loop, CallHandler handler, const ServerOptions& options)
        : m_service{loop, std::move(handler), options},
          m_acceptor(loop.context(), {asio::ip::make_address(options.address.toStdString()), options.port}),
          m_port(m_acceptor.local_endpoint().port()) {
        platform::closeOnExec(m_acceptor.native_handle());
    }

    const HttpService& service() const { return m_service; }
    int port() const { return m_port; }

    void start() {
        m_service.loop.runAndWait([this] {
            accept();
            sweep();
        });
    }

    void stop(void (Exchange::*dismiss)(), Steady::time_point deadline) {
        m_service.loop.runAndWait([this, dismiss] {
            m_service.isDraining = true;
            error_code error;
            error = m_acceptor.close(error);
            for (Exchange* exchange : m_service.exchanges) {
                (exchange->*dismiss)();
            }
        });
        while (m_service.connections > 0 && Steady::now() < deadline) {
            std::this_thread::sleep_for(drainPollDelay);
        }
        // The last call may have been answered by code that has yet to return.
        m_service.loop.runAndWait([] {});
    }

private:
    void accept() {
        m_acceptor.async_accept([this, self = shared_from_this()](error_code error, Tcp::socket socket) {
            if (m_service.isDraining) {
                return;
            }
            if (error) {
                // Most likely out of file descriptors, which trying again at once would not cure.
                m_service.loop.after(acceptRetryDelay, [self] { self->accept(); });
                return;
            }
            platform::closeOnExec(socket.native_handle());
            std::make_shared<Exchange>(std::move(socket), m_service)->start();
            accept();
        });
    }

    /// One timer for all costs far less than setting one for each request.
    void sweep() {
        const auto now = Steady::now();
        for (Exchange* exchange : m_service.exchanges) {
            exchange->closeIfOverdue(now);
        }
        if (!m_service.isDraining || !m_service.exchanges.empty()) {
            m_service.loop.after(std::min(longestSweep, m_service.options.idleTimeout / 4),
                                 [self = shared_from_this()] { self->sweep(); });
        }
    }

    HttpService m_service;
    Tcp::acceptor m_acceptor;
    int m_port;
};

EventServer::EventServer(EventLoop& loop, CallHandler handler, const ServerOptions& options) {
    try {
        m_listener = std::make_shared<Listener>(loop, std::move(handler), options);
    } catch (const boost::system::system_error& error) {
        throw Failure(FailureKind::Invalid,
                      fill("Could not listen on %1, port %2: %3. Choose another IP address or port.",
                           options.address, options.port, error.code().message()));
    }
    m_listener->start();
}

// NOLINTNEXTLINE(bugprone-exception-escape): with its calls left running, ending is all there is to do.
EventServer::~EventServer() {
    m_listener->stop(&Exchange::close, Steady::time_point::max());
}

QUrl EventServer::url(const QString& path) const {
    QUrl url;
    url.setScheme("http");
    url.setHost(m_listener->service().options.address);
    url.setPort(m_listener->port());
    url.setPath(path);
    return url;
}

int EventServer::connectionCount() const {
    return m_listener->service().connections;
}

void EventServer::drain(Duration limit) {
    m_listener->stop(&Exchange::closeIfIdle, Steady::now() + limit);
}

} // namespace chargeonce

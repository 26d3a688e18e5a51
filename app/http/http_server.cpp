#include "app/http/http_server.h"

#include "app/http/exchange.h"
#include "models/core/failure.h"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/steady_timer.hpp>
#include <fcntl.h>

#include <future>
#include <thread>

namespace chargeonce {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;
using Tcp = asio::ip::tcp;

constexpr auto acceptRetryDelay = 50ms;
constexpr auto drainPollDelay = 5ms;

/// Otherwise a child process would keep the socket open after we close it.
void closeOnExec(int descriptor) {
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
}

} // namespace

class HttpServer::Listener {
public:
    Listener(StreamingHandler handler, const ServerOptions& options)
        : m_service{std::move(handler), options, QThreadPool()},
          m_acceptor(m_network, {asio::ip::make_address(options.address.toStdString()), options.port}),
          m_port(m_acceptor.local_endpoint().port()), m_retry(m_network) {
        m_service.workers.setMaxThreadCount(options.workerThreads);
        closeOnExec(m_acceptor.native_handle());
        accept();
        m_thread = std::thread([this] {
            const auto keepRunning = asio::make_work_guard(m_network);
            m_network.run();
        });
    }
    // NOLINTNEXTLINE(bugprone-exception-escape): with its threads left running, ending is all there is to do.
    ~Listener() {
        // The network outlasts the handlers: one that is streaming waits for its write to fail.
        stopListening(&Exchange::close);
        m_service.workers.waitForDone();
        m_network.stop();
        m_thread.join();
    }
    Q_DISABLE_COPY_MOVE(Listener)

    const HttpService& service() const { return m_service; }
    int port() const { return m_port; }

    void stopListening(void (Exchange::*dismiss)()) {
        const auto stopped = std::make_shared<std::promise<void>>();
        const std::future<void> done = stopped->get_future();
        asio::post(m_network, [this, dismiss, stopped] {
            m_service.isDraining = true;
            error_code error;
            error = m_acceptor.close(error);
            for (Exchange* exchange : m_service.exchanges) {
                (exchange->*dismiss)();
            }
            stopped->set_value();
        });
        done.wait();
    }

private:
    void accept() {
        m_acceptor.async_accept([this](error_code error, Tcp::socket socket) {
            if (m_service.isDraining) {
                return;
            }
            if (error) {
                // Most likely out of file descriptors, which trying again at once would not cure.
                m_retry.expires_after(acceptRetryDelay);
                m_retry.async_wait([this](error_code /*error*/) { accept(); });
                return;
            }
            closeOnExec(socket.native_handle());
            error = socket.set_option(Tcp::no_delay(true), error);
            std::make_shared<Exchange>(std::move(socket), m_service)->start();
            accept();
        });
    }

    // Queued work owns exchanges, which use the service and the network: this order outlives them.
    HttpService m_service;
    asio::io_context m_network;
    Tcp::acceptor m_acceptor;
    int m_port;
    asio::steady_timer m_retry;
    std::thread m_thread;
};

HttpServer::HttpServer(RequestHandler handler, const ServerOptions& options)
    : HttpServer([whole = std::move(handler)](const ServerRequest& request,
                                              Caller& /*caller*/) { return whole(request); },
                 options) {}

HttpServer::HttpServer(StreamingHandler handler, const ServerOptions& options) {
    try {
        m_listener = std::make_unique<Listener>(std::move(handler), options);
    } catch (const boost::system::system_error& error) {
        throw Failure(FailureKind::Invalid,
                      fill("Could not listen on %1, port %2: %3. Choose another IP address or port.",
                           options.address, options.port, error.code().message()));
    }
}

HttpServer::~HttpServer() = default;

QUrl HttpServer::url(const QString& path) const {
    QUrl url;
    url.setScheme("http");
    url.setHost(m_listener->service().options.address);
    url.setPort(m_listener->port());
    url.setPath(path);
    return url;
}

int HttpServer::connectionCount() const {
    return m_listener->service().connections;
}

void HttpServer::drain(Duration limit) {
    m_listener->stopListening(&Exchange::closeIfIdle);
    const auto deadline = std::chrono::steady_clock::now() + limit;
    while (connectionCount() > 0 && std::chrono::steady_clock::now() < deadline) {
        std::this_thread::sleep_for(drainPollDelay);
    }
}

} // namespace chargeonce

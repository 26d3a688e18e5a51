#include "app/http/http_server.h"

#include "models/core/failure.h"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/core.hpp>
#include <boost/beast/http.hpp>
#include <fcntl.h>

#include <atomic>
#include <thread>

namespace chargeonce {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;
using Tcp = asio::ip::tcp;

constexpr std::string_view continueLine = "HTTP/1.1 100 Continue\r\n\r\n";
constexpr auto lingerTime = 1s;
constexpr auto acceptRetryDelay = 50ms;

QByteArray toBytes(std::string_view text) {
    return {text.data(), static_cast<qsizetype>(text.size())};
}

/// Otherwise a child process would keep the socket open after we close it.
void closeOnExec(int descriptor) {
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
}

ServerRequest toRequest(const http::request<http::string_body>& message) {
    const std::string_view target = message.target();
    const std::size_t mark = target.find('?');
    ServerRequest request{.method = toBytes(message.method_string()),
                          .path = toBytes(target.substr(0, mark)),
                          .body = toBytes(message.body())};
    if (mark != std::string_view::npos) {
        request.query = toBytes(target.substr(mark + 1));
    }
    for (const auto& field : message) {
        request.headers.emplace_back(toBytes(field.name_string()), toBytes(field.value()));
    }
    return request;
}

/// Throws if the response cannot be written as HTTP.
http::response<http::string_body> toMessage(const ServerResponse& response) {
    http::response<http::string_body> message;
    message.result(static_cast<unsigned>(response.status));
    for (const auto& [name, value] : response.headers) {
        if (const QByteArray line = name + value; line.contains('\r') || line.contains('\n')) {
            throw std::invalid_argument("A header holds a line break.");
        }
        message.insert(name.toStdString(), value.toStdString());
    }
    message.body() = response.body.toStdString();
    message.prepare_payload();
    return message;
}

struct Service {
    RequestHandler handler;
    ServerOptions options;
    std::atomic<int> connections = 0;
};

/// One client's connection. Only `runHandler` leaves the network thread.
class Exchange : public std::enable_shared_from_this<Exchange> {
public:
    Exchange(Tcp::socket socket, Service& service, asio::thread_pool& workers)
        : m_stream(std::move(socket)), m_service(service), m_workers(workers) {
        ++m_service.connections;
    }
    ~Exchange() { --m_service.connections; }
    Q_DISABLE_COPY_MOVE(Exchange)

    void start() {
        if (m_service.connections > m_service.options.maxConnections) {
            refuse(503, "Too many connections", "Try again in a moment.");
        } else {
            readHeader();
        }
    }

private:
    /// One handler type for every step keeps Beast's templates, and so the build, small.
    using Step = std::function<void(error_code, std::size_t)>;
    Step then(void (Exchange::*next)(error_code)) {
        return [self = shared_from_this(), next](error_code error, std::size_t /*bytes*/) {
            (self.get()->*next)(error);
        };
    }

    void readHeader() {
        m_parser.emplace();
        m_parser->header_limit(m_service.options.maxHeaderBytes);
        m_parser->body_limit(m_service.options.maxBodyBytes);
        m_stream.expires_after(m_service.options.idleTimeout);
        http::async_read_header(m_stream, m_buffer, *m_parser, then(&Exchange::onHeader));
    }

    void onHeader(error_code error) {
        if (!error && boost::beast::iequals(m_parser->get()[http::field::expect], "100-continue")) {
            asio::async_write(m_stream, asio::buffer(continueLine), then(&Exchange::readBody));
        } else {
            readBody(error);
        }
    }

    void readBody(error_code error) {
        if (error) {
            onRequest(error);
        } else {
            http::async_read(m_stream, m_buffer, *m_parser, then(&Exchange::onRequest));
        }
    }

    void onRequest(error_code error) {
        const ServerOptions& options = m_service.options;
        if (!error) {
            asio::post(m_workers, [self = shared_from_this()]() mutable {
                const bool hasAnswer = self->runHandler();
                const auto executor = self->m_stream.get_executor();
                asio::post(executor, [exchange = std::move(self), hasAnswer] {
                    if (hasAnswer) {
                        exchange->write();
                    }
                });
            });
        } else if (error == http::error::header_limit) {
            refuse(431, "Headers too large", fill("The limit is %1 bytes.", options.maxHeaderBytes));
        } else if (error == http::error::body_limit) {
            refuse(413, "Body too large", fill("The limit is %1 bytes.", options.maxBodyBytes));
        } else if (error != http::error::end_of_stream &&
                   error.category() == make_error_code(http::error::bad_method).category()) {
            refuse(400, "Malformed request", fill("This is not valid HTTP: %1.", error.message()));
        }
    }

    bool runHandler() {
        const auto& request = m_parser->get();
        try {
            const auto response = m_service.handler(toRequest(request));
            if (!response) {
                return false;
            }
            m_response = toMessage(*response);
        } catch (const std::exception&) {
            m_response = toMessage(problemResponse(500, "Internal error", "The request was not completed."));
        }
        m_response.version(request.version());
        m_response.keep_alive(request.keep_alive() && m_response.keep_alive());
        if (request.method() == http::verb::head) {
            m_response.body().clear();
        }
        return true;
    }

    void refuse(int status, const QString& title, const QString& detail) {
        m_response = toMessage(problemResponse(status, title, detail));
        m_response.keep_alive(false);
        write();
    }

    void write() {
        m_stream.expires_after(m_service.options.idleTimeout);
        http::async_write(m_stream, m_response, then(&Exchange::onWritten));
    }

    void onWritten(error_code error) {
        if (!error && m_response.keep_alive()) {
            readHeader();
        } else if (!error) {
            error = m_stream.socket().shutdown(Tcp::socket::shutdown_send, error);
            m_stream.expires_after(lingerTime);
            discardInput(error);
        }
    }

    /// Closing with input unread would reset the connection, and the client would lose our answer.
    void discardInput(error_code error) {
        constexpr std::size_t chunkBytes = 65536;
        if (!error) {
            m_stream.async_read_some(m_buffer.prepare(chunkBytes), then(&Exchange::discardInput));
        }
    }

    boost::beast::tcp_stream m_stream;
    Service& m_service;
    asio::thread_pool& m_workers;
    boost::beast::flat_buffer m_buffer;
    std::optional<http::request_parser<http::string_body>> m_parser;
    http::response<http::string_body> m_response;
};

} // namespace

class HttpServer::Listener {
public:
    Listener(RequestHandler handler, const ServerOptions& options)
        : m_service{std::move(handler), options},
          m_acceptor(m_network, {asio::ip::make_address(options.address.toStdString()), options.port}),
          m_port(m_acceptor.local_endpoint().port()), m_retry(m_network), m_workers(options.workerThreads) {
        closeOnExec(m_acceptor.native_handle());
        accept();
        m_thread = std::thread([this] { m_network.run(); });
    }
    ~Listener() {
        m_network.stop();
        m_thread.join();
        m_workers.stop();
        m_workers.join();
    }
    Q_DISABLE_COPY_MOVE(Listener)

    const QString& address() const { return m_service.options.address; }
    int port() const { return m_port; }

private:
    void accept() {
        m_acceptor.async_accept([this](error_code error, Tcp::socket socket) {
            if (error) {
                // Most likely out of file descriptors, which trying again at once would not cure.
                m_retry.expires_after(acceptRetryDelay);
                m_retry.async_wait([this](error_code /*error*/) { accept(); });
                return;
            }
            closeOnExec(socket.native_handle());
            error = socket.set_option(Tcp::no_delay(true), error);
            std::make_shared<Exchange>(std::move(socket), m_service, m_workers)->start();
            accept();
        });
    }

    // Queued work owns exchanges, which use the service and the network: this order outlives them.
    Service m_service;
    asio::io_context m_network;
    Tcp::acceptor m_acceptor;
    int m_port;
    asio::steady_timer m_retry;
    asio::thread_pool m_workers;
    std::thread m_thread;
};

HttpServer::HttpServer(RequestHandler handler, const ServerOptions& options) {
    try {
        m_listener = std::make_unique<Listener>(std::move(handler), options);
    } catch (const boost::system::system_error& error) {
        throw Failure(FailureKind::Invalid,
                      fill("Could not listen on %1, port %2: %3. Choose another address or port.",
                           options.address, options.port, error.code().message()));
    }
}

HttpServer::~HttpServer() = default;

QUrl HttpServer::url(const QString& path) const {
    QUrl url;
    url.setScheme("http");
    url.setHost(m_listener->address());
    url.setPort(m_listener->port());
    url.setPath(path);
    return url;
}

} // namespace chargeonce

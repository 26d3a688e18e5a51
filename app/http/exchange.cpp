#include "app/http/exchange.h"

#include "models/core/text.h"

#include <boost/asio/write.hpp>
#include <boost/beast/http/read.hpp>

#include <future>

namespace chargeonce {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;

constexpr std::int64_t pieceBytes = 65536;
constexpr auto lingerTime = 1s;

QByteArray toBytes(std::string_view text) {
    return {text.data(), static_cast<qsizetype>(text.size())};
}

ServerRequest toRequest(const http::request_header<>& header) {
    const std::string_view target = header.target();
    const std::size_t mark = target.find('?');
    ServerRequest request{.method = toBytes(header.method_string()), .path = toBytes(target.substr(0, mark))};
    if (mark != std::string_view::npos) {
        request.query = toBytes(target.substr(mark + 1));
    }
    for (const auto& field : header) {
        request.headers.emplace_back(toBytes(field.name_string()), toBytes(field.value()));
    }
    return request;
}

} // namespace

Exchange::Exchange(asio::ip::tcp::socket socket, HttpService& service)
    : m_stream(std::move(socket)), m_service(service), m_buffer(service.options.maxHeaderBytes + pieceBytes) {
    Error error;
    m_address = toBytes(m_stream.socket().remote_endpoint(error).address().to_string());
    m_service.exchanges.insert(this);
    ++m_service.connections;
}

Exchange::~Exchange() {
    holdBodyBytes(0);
    m_service.exchanges.erase(this);
    --m_service.connections;
}

void Exchange::start() {
    if (m_service.connections > m_service.options.maxConnections) {
        refuse(503, "Too many connections", "Try again in a moment.");
    } else {
        readHeader();
    }
}

void Exchange::close() {
    m_stream.close();
}

void Exchange::closeIfIdle() {
    Error error;
    if (m_isIdle && !m_parser->got_some() && m_stream.socket().available(error) == 0) {
        close();
    }
}

Exchange::Step Exchange::then(void (Exchange::*next)(Error)) {
    return
        [self = shared_from_this(), next](Error error, std::size_t /*bytes*/) { (self.get()->*next)(error); };
}

void Exchange::readHeader() {
    m_terms = {};
    m_head.reset();
    m_parser.emplace();
    m_parser->header_limit(m_service.options.maxHeaderBytes);
    m_parser->body_limit(m_service.options.maxBodyBytes);
    m_isIdle = true;
    m_stream.expires_after(m_service.options.idleTimeout);
    http::async_read_header(m_stream, m_buffer, *m_parser, then(&Exchange::onHeader));
}

void Exchange::onHeader(Error error) {
    m_isIdle = false;
    if (error) {
        onReadError(error);
        return;
    }
    // Taken now, because the parser would add a chunked body's trailers to the headers.
    m_request = toRequest(m_parser->get());
    m_terms = {m_request.method == "HEAD", m_parser->get().version() >= 11, m_parser->keep_alive()};
    const QByteArray coding = m_request.header("Transfer-Encoding");
    if (!coding.isEmpty() && !isSameHeaderName(coding, "chunked")) {
        refuse(400, "Malformed request", "The only Transfer-Encoding that is understood is chunked.");
        return;
    }
    m_stream.expires_after(m_service.options.idleTimeout);
    if (m_terms.takesChunks && isSameHeaderName(m_request.header("Expect"), "100-continue")) {
        write("HTTP/1.1 100 Continue\r\n\r\n", then(&Exchange::readBody));
    } else {
        readBody(error);
    }
}

void Exchange::readBody(Error error) {
    if (error) {
        onReadError(error);
        return;
    }
    holdBodyBytes(std::max<std::int64_t>(std::ssize(m_parser->get().body()) - pieceBytes, 0));
    if (m_heldBytes > 0 && m_service.bufferedBytes > m_service.options.maxBufferedBytes) {
        refuse(503, "Too many uploads", "Try again in a moment.");
    } else if (m_parser->is_done()) {
        dispatch();
    } else {
        if (m_heldBytes > 0) {
            m_buffer.reserve(pieceBytes); // Beast reads no more at once than the buffer has room for.
        }
        http::async_read_some(m_stream, m_buffer, *m_parser, then(&Exchange::readBody));
    }
}

void Exchange::onReadError(Error error) {
    const ServerOptions& options = m_service.options;
    if (error == http::error::header_limit) {
        refuse(431, "Headers too large", fill("The limit is %1 bytes.", options.maxHeaderBytes));
    } else if (error == http::error::body_limit) {
        refuse(413, "Body too large", fill("The limit is %1 bytes.", options.maxBodyBytes));
    } else if (error != http::error::end_of_stream &&
               error.category() == make_error_code(http::error::bad_method).category()) {
        refuse(400, "Malformed request", fill("This is not valid HTTP: %1.", error.message()));
    }
}

void Exchange::holdBodyBytes(std::int64_t bytes) {
    m_service.bufferedBytes += bytes - std::exchange(m_heldBytes, bytes);
}

void Exchange::dropRequest() {
    m_parser.reset();
    m_request = {};
    holdBodyBytes(0);
}

void Exchange::dispatch() {
    if (!m_stream.socket().is_open()) {
        return;
    }
    m_request.body = toBytes(m_parser->get().body());
    m_parser.reset();
    m_service.workers.start([self = shared_from_this()]() mutable {
        std::optional<QByteArray> answer = self->runHandler();
        const auto executor = self->m_stream.get_executor();
        asio::post(executor, [exchange = std::move(self), last = std::move(answer)] {
            exchange->dropRequest();
            if (last) {
                exchange->write(*last, exchange->then(&Exchange::onAnswered));
            }
        });
    });
}

/// Gives the bytes that are left to write, or nothing to drop the connection.
std::optional<QByteArray> Exchange::runHandler() {
    try {
        const auto response = m_service.handler(m_request, *this);
        if (response && m_head) {
            return m_head->isChunked ? "0\r\n\r\n" : "";
        }
        if (response) {
            return startResponse(*response, false);
        }
    } catch (const std::exception&) {
        if (!m_head) {
            return startResponse(problemResponse(500, "Internal error", "The request was not completed."),
                                 false);
        }
    }
    return std::nullopt;
}

QByteArray Exchange::startResponse(const ServerResponse& response, bool isStreamed) {
    m_terms.keepsAlive = m_terms.keepsAlive && !m_service.isDraining;
    m_head = headOf(response, m_terms, isStreamed);
    return m_head->bytes + framed(response.body);
}

QByteArray Exchange::framed(const QByteArray& body) const {
    if (!m_head->hasBody || body.isEmpty()) {
        return {};
    }
    return m_head->isChunked ? QByteArray::number(body.size(), 16) + "\r\n" + body + "\r\n" : body;
}

bool Exchange::begin(const ServerResponse& start) {
    return writeAndWait(startResponse(start, true));
}

bool Exchange::send(const QByteArray& more) {
    return writeAndWait(framed(more));
}

bool Exchange::writeAndWait(const QByteArray& bytes) {
    const auto written = std::make_shared<std::promise<bool>>();
    std::future<bool> outcome = written->get_future();
    asio::post(m_stream.get_executor(), [this, bytes, written] {
        write(bytes, [written](Error error, std::size_t /*bytes*/) { written->set_value(!error); });
    });
    return outcome.get();
}

void Exchange::refuse(int status, const QString& title, const QString& detail) {
    dropRequest();
    m_service.options.onRefusal(status);
    ServerResponse response = problemResponse(status, title, detail);
    if (status == 503) {
        response.headers.emplace_back("Retry-After", "2");
    }
    m_terms.keepsAlive = false;
    write(startResponse(response, false), then(&Exchange::onAnswered));
}

void Exchange::write(QByteArray bytes, Step next) {
    m_output = std::move(bytes);
    m_stream.expires_after(m_service.options.idleTimeout);
    asio::async_write(m_stream, asio::buffer(m_output.constData(), m_output.size()), std::move(next));
}

void Exchange::onAnswered(Error error) {
    m_output.clear();
    if (!error && m_head->keepsAlive && !m_service.isDraining) {
        readHeader();
    } else if (!error) {
        error = m_stream.socket().shutdown(asio::socket_base::shutdown_send, error);
        m_stream.expires_after(lingerTime);
        m_buffer.clear();
        discardInput(error);
    }
}

/// Closing with input unread would reset the connection, and the client would lose our answer.
void Exchange::discardInput(Error error) {
    if (!error) {
        m_stream.async_read_some(m_buffer.prepare(pieceBytes), then(&Exchange::discardInput));
    }
}

} // namespace chargeonce

#include "app/http/exchange.h"

#include "models/core/text.h"

#include <boost/asio/write.hpp>

namespace chargeonce {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;

constexpr std::int64_t pieceBytes = 65536;
constexpr std::size_t firstPieceBytes = 8192;
constexpr auto lingerTime = 1s;
/// A full server gives a newcomer the place of a client that has kept it waiting this long.
constexpr auto patienceWhenFull = 1s;

} // namespace

Exchange::Exchange(asio::ip::tcp::socket socket, HttpService& service)
    : m_socket(std::move(socket)), m_service(service), m_buffer(service.options.maxHeaderBytes + pieceBytes) {
    Error error;
    m_address = QByteArray::fromStdString(m_socket.remote_endpoint(error).address().to_string());
    error = m_socket.set_option(asio::ip::tcp::no_delay(true), error);
    error = m_socket.non_blocking(true, error);
    m_service.exchanges.insert(this);
    ++m_service.connections;
}

Exchange::~Exchange() {
    holdBodyBytes(0);
    m_service.unsentBytes -= m_output.size();
    m_service.exchanges.erase(this);
    --m_service.connections;
}

void Exchange::start() {
    const auto isDawdling = [longAgo = Steady::now() - patienceWhenFull](const Exchange& other) {
        return !other.m_whileHandled && other.m_since < longAgo;
    };
    if (m_service.connections > m_service.options.maxConnections && !closeSlowest(isDawdling)) {
        refuse(503, "Too many connections", "Try again in a moment.");
    } else {
        readRequest();
    }
}

void Exchange::close() {
    Error error;
    error = m_socket.close(error);
}

void Exchange::closeIfIdle() {
    Error error;
    if (m_parser && !m_parser->got_some() && m_buffer.size() == 0 && m_socket.available(error) == 0) {
        close();
    }
}

void Exchange::closeIfOverdue(Steady::time_point now) {
    if (now >= m_deadline) {
        close();
    }
}

void Exchange::awaitClient(Duration limit) {
    const auto now = Steady::now();
    m_since = m_whileHandled ? m_since : now;
    m_deadline = now + limit;
}

bool Exchange::closeSlowest(const std::function<bool(const Exchange&)>& fits) {
    Exchange* slowest = nullptr;
    for (Exchange* other : m_service.exchanges) {
        if (other != this && other->m_socket.is_open() && fits(*other) &&
            (slowest == nullptr || other->m_since < slowest->m_since)) {
            slowest = other;
        }
    }
    if (slowest != nullptr) {
        slowest->close();
    }
    return slowest != nullptr;
}

void Exchange::readRequest() {
    m_terms = {};
    m_head.reset();
    m_parser.emplace();
    m_parser->header_limit(m_service.options.maxHeaderBytes);
    m_parser->body_limit(m_service.options.maxBodyBytes);
    awaitClient(m_service.options.idleTimeout);
    if (m_buffer.size() == 0) {
        receive();
    } else {
        m_service.loop.post([self = shared_from_this()] { self->parse(); });
    }
}

void Exchange::receive() {
    const std::size_t wanted = m_parser->is_header_done() ? pieceBytes : firstPieceBytes;
    const std::size_t room = std::min(wanted, m_buffer.max_size() - m_buffer.size());
    if (room == 0) {
        onReadError(http::error::buffer_overflow);
        return;
    }
    m_socket.async_read_some(m_buffer.prepare(room),
                             [self = shared_from_this()](Error error, std::size_t bytes) {
                                 self->m_buffer.commit(bytes);
                                 if (!error) {
                                     self->parse();
                                 } else if (error == asio::error::eof && self->m_parser->got_some()) {
                                     self->onReadError(http::error::partial_message);
                                 }
                             });
}

void Exchange::parse() {
    while (m_buffer.size() > 0 && !m_parser->is_done()) {
        const bool hadHeader = m_parser->is_header_done();
        Error error;
        m_buffer.consume(m_parser->put(m_buffer.data(), error));
        if (error == http::error::need_more) {
            break;
        }
        if (error) {
            onReadError(error);
            return;
        }
        if (!hadHeader && m_parser->is_header_done() && !acceptHeader()) {
            return;
        }
    }
    holdBodyBytes(std::max<std::int64_t>(request().body.size() - pieceBytes, 0));
    if (m_heldBytes > 0 && m_service.bufferedBytes > m_service.options.maxBufferedBytes) {
        refuse(503, "Too many uploads", "Try again in a moment.");
    } else if (m_parser->is_done()) {
        dispatch();
    } else {
        receive();
    }
}

bool Exchange::acceptHeader() {
    m_terms = {request().method == "HEAD", m_parser->isHttp11, m_parser->keep_alive()};
    const QByteArray coding = request().header("Transfer-Encoding");
    if (!coding.isEmpty() && !isSameHeaderName(coding, "chunked")) {
        refuse(400, "Malformed request", "The only Transfer-Encoding that is understood is chunked.");
        return false;
    }
    awaitClient(m_service.options.idleTimeout);
    if (!m_terms.takesChunks || !isSameHeaderName(request().header("Expect"), "100-continue")) {
        return true;
    }
    write("HTTP/1.1 100 Continue\r\n\r\n", [this](bool hasLeft) {
        if (hasLeft) {
            awaitClient(m_service.options.idleTimeout);
            parse();
        }
    });
    return false;
}

void Exchange::onReadError(Error error) {
    const ServerOptions& options = m_service.options;
    if (error == http::error::header_limit) {
        refuse(431, "Headers too large", fill("The limit is %1 bytes.", options.maxHeaderBytes));
    } else if (error == http::error::body_limit) {
        refuse(413, "Body too large", fill("The limit is %1 bytes.", options.maxBodyBytes));
    } else {
        refuse(400, "Malformed request", fill("This is not valid HTTP: %1.", error.message()));
    }
}

void Exchange::holdBodyBytes(std::int64_t bytes) {
    m_service.bufferedBytes += bytes - std::exchange(m_heldBytes, bytes);
}

void Exchange::dropRequest() {
    m_parser.reset();
    holdBodyBytes(0);
}

void Exchange::dispatch() {
    if (!m_socket.is_open()) {
        return;
    }
    m_since = Steady::now();
    m_deadline = Steady::time_point::max();
    m_whileHandled = shared_from_this();
    try {
        m_service.handler(*this);
    } catch (const std::exception&) {
        if (m_whileHandled) {
            answer(internalErrorResponse());
        }
    }
}

bool Exchange::hasClientLeft() {
    std::array<char, 1> next{};
    Error error;
    m_socket.receive(asio::buffer(next), asio::socket_base::message_peek, error);
    return error && error != asio::error::would_block;
}

void Exchange::begin(const ServerResponse& start, Sent sent) {
    write(startResponse(start, true), std::move(sent));
}

void Exchange::send(const QByteArray& more, Sent sent) {
    QByteArray bytes;
    appendFramed(bytes, more);
    write(std::move(bytes), std::move(sent));
}

void Exchange::answer(const std::optional<ServerResponse>& response) {
    const std::shared_ptr<Exchange> self = std::move(m_whileHandled);
    if (!response) {
        close();
        return;
    }
    QByteArray bytes =
        !m_head ? startResponse(*response, false) : QByteArray(m_head->isChunked ? "0\r\n\r\n" : "");
    dropRequest();
    writeLast(std::move(bytes));
}

QByteArray Exchange::startResponse(const ServerResponse& response, bool isStreamed) {
    m_terms.keepsAlive = m_terms.keepsAlive && !m_service.isDraining;
    try {
        m_head = headOf(response, m_terms, isStreamed);
    } catch (const std::invalid_argument&) {
        m_terms.keepsAlive = false;
        QByteArray bytes = startResponse(internalErrorResponse(), false);
        m_head->hasBody = false; // Whatever else is streamed has no place in it.
        return bytes;
    }
    QByteArray bytes = std::move(m_head->bytes);
    appendFramed(bytes, response.body);
    return bytes;
}

void Exchange::appendFramed(QByteArray& bytes, const QByteArray& body) const {
    if (m_head->hasBody && m_head->isChunked && !body.isEmpty()) {
        bytes.append(QByteArray::number(body.size(), 16)).append("\r\n").append(body).append("\r\n");
    } else if (m_head->hasBody) {
        bytes.append(body);
    }
}

void Exchange::refuse(int status, const QString& title, const QString& detail) {
    dropRequest();
    m_service.options.onRefusal(status);
    ServerResponse response = problemResponse(status, title, detail);
    if (status == 503) {
        response.headers.emplace_back("Retry-After", "2");
    }
    m_terms.keepsAlive = false;
    writeLast(startResponse(response, false));
}

void Exchange::write(QByteArray bytes, Sent sent) {
    holdOutput(std::move(bytes));
    awaitClient(m_service.options.idleTimeout);
    asio::async_write(
        m_socket, asio::buffer(m_output.constData(), m_output.size()),
        [self = shared_from_this(), next = std::move(sent)](Error error, std::size_t /*bytes*/) {
            self->holdOutput({});
            self->m_deadline = Steady::time_point::max();
            next(!error);
        });
}

/// Most answers fit the socket at once, and need no turn of the loop.
void Exchange::writeLast(QByteArray bytes) {
    Error error;
    const std::size_t taken = m_socket.write_some(asio::buffer(bytes.constData(), bytes.size()), error);
    if (std::cmp_equal(taken, bytes.size())) {
        onAnswered();
        return;
    }
    write(std::move(bytes.remove(0, static_cast<qsizetype>(taken))), [this](bool hasLeft) {
        if (hasLeft) {
            onAnswered();
        }
    });
}

void Exchange::holdOutput(QByteArray bytes) {
    m_service.unsentBytes += bytes.size() - m_output.size();
    m_output = std::move(bytes);
    if (!m_output.isEmpty() && m_service.unsentBytes > m_service.options.maxBufferedBytes) {
        closeSlowest([this](const Exchange& other) {
            return other.m_output.size() >= std::max(m_output.size() / 2, qsizetype{pieceBytes});
        });
    }
}

void Exchange::onAnswered() {
    if (m_head->keepsAlive && !m_service.isDraining) {
        readRequest();
        return;
    }
    Error error;
    error = m_socket.shutdown(asio::socket_base::shutdown_send, error);
    awaitClient(lingerTime);
    m_buffer.clear();
    discardInput();
}

/// Closing with input unread would reset the connection, and the client would lose our answer.
void Exchange::discardInput() {
    m_socket.async_read_some(m_buffer.prepare(firstPieceBytes),
                             [self = shared_from_this()](Error error, std::size_t /*bytes*/) {
                                 if (!error) {
                                     self->discardInput();
                                 }
                             });
}

} // namespace chargeonce

#include "app/gateway/redis_pipe.h"

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/write.hpp>

#include <deque>

namespace chargeonce {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;
using Steady = std::chrono::steady_clock;

constexpr std::size_t pieceBytes = 65536;

} // namespace

/// One connection's life. What it has queued on the loop keeps it alive.
class RedisPipe::Line : public std::enable_shared_from_this<Line> {
public:
    Line(EventLoop& loop, int socket, Duration silenceLimit)
        : m_loop(loop), m_socket(loop.context(), {AF_INET, IPPROTO_TCP}, socket),
          m_silenceLimit(silenceLimit) {}

    bool isUp() const { return !m_isRetired; }

    void start() {
        receive();
        watch();
    }

    void retire() {
        m_isRetired = true;
        if (m_handlers.empty()) {
            close();
        }
    }

    void send(const RedisCommand& command, Handler handler) {
        if (m_handlers.empty()) {
            m_heardAt = Steady::now();
        }
        m_handlers.push_back(std::move(handler));
        const bool wasEmpty = m_queued.empty();
        appendRedisCommand(m_queued, command);
        if (wasEmpty) {
            // Behind the other requests that came in this turn of the loop.
            m_loop.post([self = shared_from_this()] { self->flush(); });
        }
    }

    void flush() {
        if (m_isWriting || m_queued.empty()) {
            return;
        }
        m_isWriting = true;
        m_leaving.swap(m_queued);
        m_queued.clear();
        asio::async_write(m_socket, asio::buffer(m_leaving),
                          [self = shared_from_this()](error_code error, std::size_t /*bytes*/) {
                              self->m_isWriting = false;
                              error ? self->close() : self->flush();
                          });
    }

private:
    void receive() {
        m_socket.async_read_some(asio::buffer(m_input),
                                 [self = shared_from_this()](error_code error, std::size_t bytes) {
                                     if (error || !self->take(bytes)) {
                                         self->close();
                                     } else {
                                         self->receive();
                                     }
                                 });
    }

    /// False if the connection is of no more use.
    bool take(std::size_t bytes) {
        m_heardAt = Steady::now();
        m_reader.feed({m_input.data(), static_cast<qsizetype>(bytes)});
        while (std::optional<Result<RedisReply>> reply = m_reader.next()) {
            if (m_handlers.empty()) {
                return false;
            }
            // The server may be full, or a replica by now. A new connection is checked for that.
            m_isRetired = m_isRetired || !reply->has_value();
            const Handler handler = std::move(m_handlers.front());
            m_handlers.pop_front();
            handler(std::move(*reply));
        }
        return !m_reader.isBroken() && (!m_isRetired || !m_handlers.empty());
    }

    void watch() {
        if (!m_handlers.empty() && Steady::now() - m_heardAt > m_silenceLimit) {
            close();
        } else if (m_socket.is_open()) {
            m_loop.after(m_silenceLimit / 8, [self = shared_from_this()] { self->watch(); });
        }
    }

    void close() {
        m_isRetired = true;
        error_code error;
        error = m_socket.close(error);
        for (const Handler& handler : std::exchange(m_handlers, {})) {
            handler(tl::unexpected(Failure(FailureKind::OutcomeUnknown, "The key store stopped answering.")));
        }
    }

    EventLoop& m_loop;
    asio::generic::stream_protocol::socket m_socket;
    Duration m_silenceLimit;
    RedisReader m_reader;
    std::deque<Handler> m_handlers;
    std::string m_queued;
    std::string m_leaving;
    std::array<char, pieceBytes> m_input{};
    Steady::time_point m_heardAt;
    bool m_isWriting = false;
    bool m_isRetired = false;
};

RedisPipe::RedisPipe(EventLoop& loop, RedisOptions options, std::vector<RedisCommand> greeting)
    : m_loop(loop), m_options(std::move(options)), m_greeting(std::move(greeting)) {}

// NOLINTNEXTLINE(bugprone-exception-escape): with its loop left running, ending is all there is to do.
RedisPipe::~RedisPipe() {
    retire();
}

void RedisPipe::connect() {
    bool wasUp = false;
    m_loop.runAndWait([&] { wasUp = isUp(); });
    if (wasUp) {
        return;
    }
    RedisLink link(m_options);
    link.readAll(m_greeting);
    m_loop.runAndWait([this, socket = link.takeSocket()] {
        m_line = std::make_shared<Line>(m_loop, socket, m_options.silenceLimit);
        m_line->start();
    });
}

void RedisPipe::retire() {
    m_loop.runAndWait([this] {
        if (const auto line = std::exchange(m_line, nullptr)) {
            line->retire();
        }
    });
}

bool RedisPipe::isUp() const {
    return m_line && m_line->isUp();
}

void RedisPipe::send(const RedisCommand& command, Handler handler) {
    m_line->send(command, std::move(handler));
}

void RedisPipe::flush() {
    if (m_line) {
        m_line->flush();
    }
}

} // namespace chargeonce

#include "app/gateway/upstream_client.h"

#include "app/gateway/proxy_headers.h"
#include "app/gateway/upstream_socket.h"
#include "app/http/message_parser.h"

#include <boost/beast/core/flat_buffer.hpp>

#include <set>

namespace chargeonce {
namespace {

using boost::system::error_code;
using Steady = std::chrono::steady_clock;

constexpr Duration connectTimeout = 10s;
constexpr Duration sweepInterval = 100ms;
constexpr std::uint32_t maxResponseHeaderBytes = 64 * 1024;
constexpr std::size_t pieceBytes = 65536;
/// Far shorter than servers keep an idle connection, so that one is hardly ever closed under a request.
constexpr Duration longestIdle = 1s;

bool onlyReads(const ServerRequest& request) {
    return request.method == "HEAD" || (request.method == "GET" && request.body.isEmpty());
}

/// Nothing shows whether a server read a request's body, and some send a body for HEAD. Either would pass for
/// the start of the next request or answer. A change also must not meet a connection that is just closing.
bool sharesConnection(const ServerRequest& request) {
    return request.method == "GET" && request.body.isEmpty();
}

} // namespace

class UpstreamLink;

/// What it has queued on the loop keeps it alive.
class UpstreamPool : public std::enable_shared_from_this<UpstreamPool> {
public:
    UpstreamPool(EventLoop& loop, const GatewaySettings& settings)
        : timeout(settings.upstreamTimeout), m_loop(loop), m_place(makeUpstreamPlace(loop, settings)),
          m_host(settings.upstream.adjusted(QUrl::RemoveUserInfo).authority(QUrl::FullyEncoded).toUtf8()),
          m_basePath(settings.upstream.path(QUrl::FullyEncoded).toUtf8()),
          m_isSecure(settings.upstream.scheme() == u"https") {
        m_basePath.chop(m_basePath.endsWith('/') ? 1 : 0);
    }

    void forward(Call& call, qsizetype holdBytes, UpstreamClient::Done done);
    void abandon();
    void keep(std::shared_ptr<UpstreamLink> link) { m_idle.push_back({std::move(link), Steady::now()}); }
    void forget(const std::shared_ptr<UpstreamLink>& link) { m_links.erase(link); }

    const Duration timeout;

private:
    struct Idle {
        std::shared_ptr<UpstreamLink> link;
        Steady::time_point since;
    };

    QByteArray headOf(const ServerRequest& request) const;
    std::shared_ptr<UpstreamLink> take(bool mayBeUsed);
    void sweep();

    EventLoop& m_loop;
    std::shared_ptr<UpstreamPlace> m_place;
    QByteArray m_host;
    QByteArray m_basePath;
    bool m_isSecure;
    std::set<std::shared_ptr<UpstreamLink>> m_links;
    std::vector<Idle> m_idle; ///< The latest last.
    bool m_isSweeping = false;
    bool m_isAbandoned = false;
};

/// One connection, and the request that is on it.
class UpstreamLink : public std::enable_shared_from_this<UpstreamLink> {
public:
    UpstreamLink(UpstreamPool& pool, std::shared_ptr<UpstreamPlace> place)
        : m_pool(pool), m_socket(std::move(place)) {}

    void forward(Call& call, QByteArray head, qsizetype holdBytes, UpstreamClient::Done done) {
        m_call = &call;
        m_head = std::move(head);
        m_holdBytes = holdBytes;
        m_done = std::move(done);
        const auto now = Steady::now();
        m_deadline = now + (m_isConnected ? m_pool.timeout : std::min(m_pool.timeout, connectTimeout));
        if (m_isConnected) {
            send();
            return;
        }
        m_socket.connect([this, self = shared_from_this(), now](error_code error, std::size_t /*bytes*/) {
            m_isConnected = !error && !m_isGivenUp;
            m_deadline = now + m_pool.timeout;
            m_isConnected ? send() : fail(error.message());
        });
    }

    bool isQuiet() { return !m_isGivenUp && m_socket.isQuiet(); }
    bool isOverdue(Steady::time_point now) const { return now >= m_deadline; }
    /// A quiet stream writes nothing that would find it out.
    bool streamsToNobody() const { return m_streamed && m_call->hasClientLeft(); }

    /// What is under way fails, and that ends the request.
    void giveUp() {
        m_isGivenUp = true;
        m_socket.close();
    }

private:
    /// It reads while it writes, since an upstream may answer before it has taken the whole body.
    void send() {
        m_body = m_call->request().method == "HEAD" ? QByteArray() : m_call->request().body;
        m_isWriting = true;
        m_socket.write(m_head, m_body,
                       [this, self = shared_from_this()](error_code error, std::size_t /*bytes*/) {
                           m_isWriting = error.failed();
                           m_body.clear();
                       });
        expectResponse();
        receive();
    }

    void expectResponse() {
        m_parser.emplace();
        m_parser->header_limit(maxResponseHeaderBytes);
        m_parser->body_limit(std::numeric_limits<std::uint64_t>::max());
        m_parser->skip(m_call->request().method == "HEAD");
    }

    void receive() {
        const auto room = m_buffer.prepare(pieceBytes);
        m_socket.read({static_cast<char*>(room.data()), room.size()},
                      [this, self = shared_from_this()](error_code error, std::size_t bytes) {
                          m_buffer.commit(bytes);
                          if (!error) {
                              error = bytes > 0 ? parse() : parseEnd();
                          }
                          error ? fail(error.message()) : proceed();
                      });
    }

    error_code parse() {
        error_code error;
        while (!error && m_buffer.size() > 0 && !m_parser->is_done()) {
            m_buffer.consume(m_parser->put(m_buffer.data(), error));
            if (m_parser->is_header_done() && m_parser->message.status < 200) {
                expectResponse();
            }
        }
        const bool mayGoOn =
            error == boost::beast::http::error::need_more && m_buffer.size() <= maxResponseHeaderBytes;
        return mayGoOn ? error_code() : error;
    }

    error_code parseEnd() {
        error_code error = boost::beast::http::error::end_of_stream;
        if (m_parser->got_some()) {
            m_parser->put_eof(error);
        }
        return error;
    }

    void proceed() {
        ServerResponse& response = m_parser->message;
        if (m_streamed && !response.body.isEmpty()) {
            m_call->send(std::exchange(response.body, {}), thenProceed());
        } else if (m_streamed && m_parser->is_done()) {
            end(UpstreamAnswer{*m_streamed, Transit::Streamed}, true);
        } else if (m_parser->is_done()) {
            dropHopByHopHeaders(response.headers);
            end(UpstreamAnswer{std::move(response)}, true);
        } else if (!m_streamed && m_parser->is_header_done() &&
                   (m_holdBytes == 0 || response.body.size() > m_holdBytes)) {
            dropHopByHopHeaders(response.headers);
            m_streamed = std::exchange(response, {.status = response.status});
            m_call->begin(*m_streamed, thenProceed());
        } else {
            receive();
        }
    }

    /// Nothing more is read until the client has taken the last piece, and its pace is not the upstream's
    /// fault.
    Call::Sent thenProceed() {
        m_deadline = Steady::time_point::max();
        return [this, self = shared_from_this()](bool hasLeft) {
            m_deadline = Steady::now() + m_pool.timeout;
            hasLeft ? proceed() : fail("the client is gone");
        };
    }

    void fail(const std::string& cause) {
        const QString why = m_isGivenUp ? "it took too long" : QString::fromStdString(cause);
        if (m_streamed) {
            end(UpstreamAnswer{*m_streamed, Transit::CutOff}, false);
        } else if (m_isConnected) {
            end(tl::unexpected(
                    Failure(FailureKind::OutcomeUnknown,
                            fill("The request went to the upstream, but no whole answer came (%1).", why))),
                false);
        } else {
            end(tl::unexpected(
                    Failure(FailureKind::Unreachable, fill("The upstream cannot be reached (%1).", why))),
                false);
        }
    }

    void close() {
        m_socket.close();
        m_pool.forget(shared_from_this());
    }

    /// The side that closes first holds its port for a minute, and we would run out of ports.
    void closeAfterUpstream() {
        m_deadline = Steady::now() + sweepInterval;
        const auto room = m_buffer.prepare(1);
        m_socket.read(
            {static_cast<char*>(room.data()), room.size()},
            [self = shared_from_this()](error_code /*error*/, std::size_t /*bytes*/) { self->close(); });
    }

    void end(Result<UpstreamAnswer> answer, bool isWhole) {
        if (!isWhole || m_isWriting || m_isGivenUp || m_buffer.size() > 0) {
            close();
        } else if (sharesConnection(m_call->request()) && m_parser->keep_alive()) {
            m_deadline = Steady::time_point::max();
            m_pool.keep(shared_from_this());
        } else {
            closeAfterUpstream();
        }
        m_streamed.reset();
        std::exchange(m_done, {})(std::move(answer));
    }

    UpstreamPool& m_pool;
    UpstreamSocket m_socket;
    boost::beast::flat_buffer m_buffer;
    bool m_isConnected = false;
    bool m_isWriting = false;
    bool m_isGivenUp = false;

    Call* m_call = nullptr;
    QByteArray m_head;
    QByteArray m_body;
    qsizetype m_holdBytes = 0;
    UpstreamClient::Done m_done;
    Steady::time_point m_deadline;
    std::optional<MessageParser<false>> m_parser;
    std::optional<ServerResponse> m_streamed; ///< Its start, once the caller has that.
};

QByteArray UpstreamPool::headOf(const ServerRequest& request) const {
    QByteArray head;
    head.reserve(1024);
    head.append(request.method).append(' ').append(m_basePath).append(request.path);
    head.append(request.query.isEmpty() ? "" : "?").append(request.query).append(" HTTP/1.1\r\n");
    // An HTTPS host answers to the name on its certificate.
    const QByteArray host = m_isSecure ? QByteArray() : headerValues(request.headers, "Host").value(0);
    head.append("Host: ").append(host.isEmpty() ? m_host : host).append("\r\n");
    for (const auto& [name, value] : request.headers) {
        if (!isSameHeaderName(name, "Host")) {
            head.append(name).append(": ").append(value).append("\r\n");
        }
    }
    if (!onlyReads(request)) {
        head.append("Content-Length: ").append(QByteArray::number(request.body.size())).append("\r\n");
    }
    return head.append(sharesConnection(request) ? "\r\n" : "Connection: close\r\n\r\n");
}

std::shared_ptr<UpstreamLink> UpstreamPool::take(bool mayBeUsed) {
    while (mayBeUsed && !m_idle.empty() && Steady::now() - m_idle.back().since < longestIdle) {
        std::shared_ptr<UpstreamLink> link = std::move(m_idle.back().link);
        m_idle.pop_back();
        if (link->isQuiet()) {
            return link;
        }
        forget(link);
    }
    return *m_links.insert(std::make_shared<UpstreamLink>(*this, m_place)).first;
}

void UpstreamPool::forward(Call& call, qsizetype holdBytes, UpstreamClient::Done done) {
    if (m_isAbandoned) {
        done(tl::unexpected(Failure(FailureKind::Unreachable, "The gateway is stopping.")));
        return;
    }
    take(sharesConnection(call.request()))->forward(call, headOf(call.request()), holdBytes, std::move(done));
    if (!m_isSweeping) {
        sweep();
    }
}

void UpstreamPool::sweep() {
    const auto now = Steady::now();
    for (const Idle& idle : m_idle) {
        if (now - idle.since >= longestIdle) {
            forget(idle.link);
        }
    }
    std::erase_if(m_idle, [&](const Idle& idle) { return !m_links.contains(idle.link); });
    for (const auto& link : m_links) {
        if (link->isOverdue(now) || link->streamsToNobody()) {
            link->giveUp();
        }
    }
    m_isSweeping = !m_links.empty();
    if (m_isSweeping) {
        m_loop.after(sweepInterval, [self = shared_from_this()] { self->sweep(); });
    }
}

void UpstreamPool::abandon() {
    m_isAbandoned = true;
    std::ranges::for_each(m_links, &UpstreamLink::giveUp);
}

UpstreamClient::UpstreamClient(EventLoop& loop, const GatewaySettings& settings)
    : m_pool(std::make_shared<UpstreamPool>(loop, settings)) {}

void UpstreamClient::forward(Call& call, qsizetype holdBytes, Done done) {
    m_pool->forward(call, holdBytes, std::move(done));
}

void UpstreamClient::abandon() {
    m_pool->abandon();
}

} // namespace chargeonce

#include "app/gateway/upstream_socket.h"

#include "models/core/platform_sockets.h"

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/write.hpp>

namespace chargeonce {

namespace asio = boost::asio;
using boost::system::error_code;
using Tcp = asio::ip::tcp;

class UpstreamPlace : public std::enable_shared_from_this<UpstreamPlace> {
public:
    using Found = std::function<void(error_code, const Tcp::resolver::results_type&)>;

    UpstreamPlace(EventLoop& itsLoop, const GatewaySettings& settings)
        : loop(itsLoop), host(settings.upstream.host(QUrl::FullyEncoded).toStdString()),
          m_resolver(loop.context()) {
        const bool isSecure = settings.upstream.scheme() == u"https";
        m_port = std::to_string(settings.upstream.port(isSecure ? 443 : 80));
        if (isSecure) {
            tls.emplace(asio::ssl::context::tls_client);
            tls->set_verify_mode(asio::ssl::verify_peer);
            // With no authority read, every certificate is refused.
            error_code error;
            error = settings.upstreamCa.isEmpty()
                        ? tls->set_default_verify_paths(error)
                        : tls->load_verify_file(settings.upstreamCa.toStdString(), error);
        }
    }

    /// Those who ask while a look-up is under way share it, and so do those who ask within a second of it.
    void resolve(Found found) {
        if (std::chrono::steady_clock::now() < m_resolvedAt + 1s) {
            found({}, m_addresses);
            return;
        }
        m_asking.push_back(std::move(found));
        if (m_asking.size() == 1) {
            m_resolver.async_resolve(
                host, m_port, Tcp::resolver::numeric_service,
                [self = shared_from_this()](error_code error, const Tcp::resolver::results_type& addresses) {
                    if (!error) {
                        self->m_addresses = addresses;
                        self->m_resolvedAt = std::chrono::steady_clock::now();
                    }
                    for (const Found& each : std::exchange(self->m_asking, {})) {
                        each(error, addresses);
                    }
                });
        }
    }

    EventLoop& loop;
    const std::string host;
    std::optional<asio::ssl::context> tls;

private:
    Tcp::resolver m_resolver;
    std::string m_port;
    std::vector<Found> m_asking;
    Tcp::resolver::results_type m_addresses;
    std::chrono::steady_clock::time_point m_resolvedAt;
};

std::shared_ptr<UpstreamPlace> makeUpstreamPlace(EventLoop& loop, const GatewaySettings& settings) {
    return std::make_shared<UpstreamPlace>(loop, settings);
}

struct UpstreamSocket::Streams {
    std::shared_ptr<UpstreamPlace> place;
    Tcp::socket plain{place->loop.context()};
    std::optional<asio::ssl::stream<Tcp::socket&>> secure;
    Step afterResolving; ///< A look-up cannot be cancelled, so closing takes this step from it.

    void connectTo(const Tcp::resolver::results_type& addresses, Step next) {
        asio::async_connect(
            plain, addresses,
            [this, then = std::move(next)](error_code error, const Tcp::endpoint& /*chosen*/) {
                if (!error) {
                    platform::closeOnExec(plain.native_handle());
                    error = plain.set_option(Tcp::no_delay(true), error);
                }
                error || !place->tls ? then(error, 0) : shakeHands(then);
            });
    }

    void shakeHands(const Step& next) {
        SSL* session = secure.emplace(plain, *place->tls).native_handle();
        std::string name = place->host;
        if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), name.c_str()) != 1 &&
            (SSL_set1_host(session, name.c_str()) != 1 ||
             SSL_ctrl(session, SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name, name.data()) != 1)) {
            next(asio::error::invalid_argument, 0);
            return;
        }
        secure->async_handshake(asio::ssl::stream_base::client, [next](error_code error) { next(error, 0); });
    }
};

UpstreamSocket::UpstreamSocket(std::shared_ptr<UpstreamPlace> place)
    : m_streams(std::make_shared<Streams>(std::move(place))) {}

UpstreamSocket::~UpstreamSocket() = default;

void UpstreamSocket::connect(Step next) {
    m_streams->afterResolving = std::move(next);
    m_streams->place->resolve(
        [streams = m_streams](error_code error, const Tcp::resolver::results_type& addresses) {
            if (Step then = std::exchange(streams->afterResolving, {})) {
                error ? then(error, 0) : streams->connectTo(addresses, std::move(then));
            }
        });
}

void UpstreamSocket::write(const QByteArray& head, const QByteArray& body, Step next) {
    const std::array pieces{asio::buffer(head.constData(), head.size()),
                            asio::buffer(body.constData(), body.size())};
    if (m_streams->secure) {
        asio::async_write(*m_streams->secure, pieces, std::move(next));
    } else {
        asio::async_write(m_streams->plain, pieces, std::move(next));
    }
}

void UpstreamSocket::read(std::span<char> room, Step next) {
    auto taken = [then = std::move(next)](error_code error, std::size_t bytes) {
        const bool isEnd = error == asio::error::eof || error == asio::ssl::error::stream_truncated;
        then(isEnd ? error_code() : error, bytes);
    };
    if (m_streams->secure) {
        m_streams->secure->async_read_some(asio::buffer(room.data(), room.size()), std::move(taken));
    } else {
        m_streams->plain.async_read_some(asio::buffer(room.data(), room.size()), std::move(taken));
    }
}

void UpstreamSocket::close() {
    error_code error;
    error = m_streams->plain.close(error);
    if (Step next = std::exchange(m_streams->afterResolving, {})) {
        m_streams->place->loop.post([then = std::move(next)] { then(asio::error::operation_aborted, 0); });
    }
}

bool UpstreamSocket::isQuiet() {
    return platform::isQuiet(m_streams->plain.native_handle());
}

} // namespace chargeonce

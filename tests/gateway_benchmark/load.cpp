#include "tests/gateway_benchmark/load.h"

#include "app/http/message_parser.h"
#include "models/core/failure.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>

#include <list>

namespace chargeonce::test {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;
using Steady = std::chrono::steady_clock;

struct Run {
    const Load& load;
    asio::io_context loop{1};
    Steady::time_point began = Steady::now();
    std::int64_t sent = 0;
    std::vector<Steady::duration> waits;
};

class Client {
public:
    Client(Run& run, const QUrl& server) : m_run(run), m_socket(run.loop) {
        m_socket.connect({asio::ip::address_v4::loopback(), static_cast<std::uint16_t>(server.port())});
        m_socket.set_option(asio::ip::tcp::no_delay(true));
    }

    void send() {
        if (m_run.sent == m_run.load.mostRequests || Steady::now() - m_run.began >= m_run.load.longest) {
            return;
        }
        m_number = m_run.sent++;
        const QByteArray bytes = m_run.load.request(m_number);
        m_parser.emplace().eager(true);
        m_sentAt = Steady::now();
        asio::write(m_socket, asio::buffer(bytes.constData(), bytes.size()));
        receive();
    }

private:
    void receive() {
        m_socket.async_read_some(m_buffer.prepare(65536), [this](error_code error, std::size_t bytes) {
            m_buffer.commit(bytes);
            if (!error) {
                m_buffer.consume(m_parser->put(m_buffer.data(), error));
            }
            if (error && error != boost::beast::http::error::need_more) {
                throw Failure(FailureKind::Unreachable,
                              fill("Request %1 got no answer: %2.", m_number, error.message()));
            }
            m_parser->is_done() ? check() : receive();
        });
    }

    void check() {
        m_run.waits.push_back(Steady::now() - m_sentAt);
        const ServerResponse& response = m_parser->message;
        if (!m_run.load.isRight(m_number, response)) {
            throw Failure(FailureKind::Invalid, fill("Request %1 got a wrong answer: %2 %3", m_number,
                                                     response.status, QString(response.body.left(300))));
        }
        send();
    }

    Run& m_run;
    asio::ip::tcp::socket m_socket;
    boost::beast::flat_buffer m_buffer;
    std::optional<MessageParser<false>> m_parser;
    std::int64_t m_number = 0;
    Steady::time_point m_sentAt;
};

} // namespace

LoadResult runLoad(const QUrl& server, const Load& load) {
    Run run{load};
    std::list<Client> clients;
    for (int count = 0; count < load.connections; ++count) {
        clients.emplace_back(run, server).send();
    }
    run.loop.run();
    const std::chrono::duration<double> taken = Steady::now() - run.began;
    std::ranges::sort(run.waits);
    const std::chrono::duration<double, std::milli> p99 = run.waits.at(run.waits.size() * 99 / 100);
    return {run.sent, taken.count(), p99.count()};
}

QByteArray jsonPost(const QByteArray& path, const QByteArray& header, const QByteArray& body) {
    return "POST " + path + " HTTP/1.1\r\nHost: shop.example\r\nContent-Type: application/json\r\n" + header +
           "\r\nContent-Length: " + QByteArray::number(body.size()) + "\r\n\r\n" + body;
}

} // namespace chargeonce::test

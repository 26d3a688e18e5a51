#include "tests/soak/wire.h"

#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>

#include <future>
#include <list>
#include <random>
#include <thread>

namespace soak {
namespace {

namespace http = boost::beast::http;
using boost::asio::ip::tcp;
using boost::system::error_code;

tcp::endpoint loopback(std::uint16_t port) {
    return {boost::asio::ip::address_v4::loopback(), port};
}

} // namespace

struct Client::Link {
    boost::asio::io_context context;
    tcp::socket socket{context};
    boost::beast::flat_buffer buffer;
    std::uint16_t port = 0;
};

Client::Client(std::uint16_t port) : m_link(std::make_unique<Link>()) {
    m_link->port = port;
}

Client::~Client() = default;

Answer Client::post(const Request& request) {
    http::request<http::string_body> message(http::verb::post, request.path, 11, request.body);
    message.set(http::field::host, "shop.example");
    message.set(http::field::content_type, "application/json");
    for (const auto& [name, value] : request.headers) {
        message.set(name, value);
    }
    message.prepare_payload();
    http::response<http::string_body> response;
    Answer answer;
    try {
        if (!m_link->socket.is_open()) {
            m_link->socket.connect(loopback(m_link->port));
        }
        http::write(m_link->socket, message);
        http::read(m_link->socket, m_link->buffer, response);
        answer = {static_cast<int>(response.result_int()), response.body()};
    } catch (const boost::system::system_error&) {
        response.keep_alive(false);
    }
    if (!response.keep_alive()) {
        m_link->socket = tcp::socket(m_link->context);
        m_link->buffer.clear();
    }
    return answer;
}

struct Server::Listener {
    std::function<Answer(const Request&)> answer;
    boost::asio::io_context context;
    tcp::acceptor acceptor{context, loopback(0)};
    std::jthread thread;

    void converse(tcp::socket socket) const {
        boost::beast::flat_buffer buffer;
        for (error_code error; !error;) {
            http::request<http::string_body> message;
            http::read(socket, buffer, message, error);
            if (!error) {
                const Answer given = answer({std::string(message.target()),
                                             {{"Idempotency-Key", std::string(message["Idempotency-Key"])}},
                                             message.body()});
                http::response<http::string_body> response(http::status(given.status), 11, given.body);
                response.prepare_payload();
                http::write(socket, response, error);
            }
        }
    }

    void accept(const std::stop_token& stop) {
        std::list<std::future<void>> conversations;
        while (!stop.stop_requested()) {
            error_code error;
            tcp::socket socket = acceptor.accept(error);
            conversations.remove_if([](const std::future<void>& conversation) {
                return conversation.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
            });
            if (!error) {
                conversations.push_back(
                    std::async(std::launch::async, &Listener::converse, this, std::move(socket)));
            }
        }
    }
};

Server::Server(std::function<Answer(const Request&)> answer) : m_listener(std::make_unique<Listener>()) {
    m_listener->answer = std::move(answer);
    m_listener->thread = std::jthread([this](const std::stop_token& stop) { m_listener->accept(stop); });
}

Server::~Server() {
    m_listener->thread.request_stop();
    ::shutdown(m_listener->acceptor.native_handle(), SHUT_RDWR);
    m_listener->thread.join();
}

std::uint16_t Server::port() const {
    return m_listener->acceptor.local_endpoint().port();
}

std::uint16_t unusedPort() {
    static auto next = static_cast<std::uint16_t>(10'000 + (std::random_device()() % 9000));
    for (boost::asio::io_context context;;) {
        try {
            return tcp::acceptor(context, loopback(++next)).local_endpoint().port();
        } catch (const boost::system::system_error& error) {
            if (error.code() != boost::asio::error::address_in_use) {
                throw;
            }
        }
    }
}

} // namespace soak

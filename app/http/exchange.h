#pragma once

#include "app/http/event_server.h"
#include "app/http/message_parser.h"
#include "app/http/response_head.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>

#include <atomic>
#include <set>

namespace chargeonce {

class Exchange;

/// What a server's connections share. All but the count belongs to the loop.
struct HttpService {
    EventLoop& loop;
    CallHandler handler;
    ServerOptions options;
    std::set<Exchange*> exchanges;
    std::atomic<int> connections = 0;
    bool isDraining = false;
    std::int64_t bufferedBytes = 0; ///< Of requests.
    std::int64_t unsentBytes = 0;   ///< Of answers.
};

/// One client's connection. It lives and dies on the loop.
class Exchange : public Call, public std::enable_shared_from_this<Exchange> {
public:
    using Steady = std::chrono::steady_clock;

    Exchange(boost::asio::ip::tcp::socket socket, HttpService& service);
    ~Exchange() override;
    Q_DISABLE_COPY_MOVE(Exchange)

    void start();
    void close();
    /// If it waits for another request, of which nothing has come.
    void closeIfIdle();
    void closeIfOverdue(Steady::time_point now);

    ServerRequest& request() override { return m_parser->message; }
    const QByteArray& address() const override { return m_address; }
    Steady::time_point arrivedAt() const override { return m_since; }
    bool hasClientLeft() override;
    void begin(const ServerResponse& start, Sent sent) override;
    void send(const QByteArray& more, Sent sent) override;
    void answer(const std::optional<ServerResponse>& response) override;

private:
    using Error = boost::system::error_code;

    void awaitClient(Duration limit);
    /// Closes the connection that has kept us waiting longest, of those that fit. False if none does.
    bool closeSlowest(const std::function<bool(const Exchange&)>& fits);

    void readRequest();
    void receive();
    void parse();
    /// False if it has taken the next step itself.
    bool acceptHeader();
    void onReadError(Error error);
    void holdBodyBytes(std::int64_t bytes);
    void dropRequest();
    void dispatch();

    QByteArray startResponse(const ServerResponse& response, bool isStreamed);
    void appendFramed(QByteArray& bytes, const QByteArray& body) const;
    void refuse(int status, const QString& title, const QString& detail);
    void write(QByteArray bytes, Sent sent);
    void writeLast(QByteArray bytes);
    void holdOutput(QByteArray bytes);
    void onAnswered();
    void discardInput();

    boost::asio::ip::tcp::socket m_socket;
    HttpService& m_service;
    QByteArray m_address;
    boost::beast::flat_buffer m_buffer;
    std::optional<MessageParser<true>> m_parser;
    ResponseTerms m_terms;
    std::optional<ResponseHead> m_head;
    QByteArray m_output;
    std::int64_t m_heldBytes = 0;
    Steady::time_point m_since;
    Steady::time_point m_deadline = Steady::time_point::max();
    std::shared_ptr<Exchange> m_whileHandled; ///< Itself, from dispatch until the answer.
};

} // namespace chargeonce

#pragma once

#include "app/http/http_server.h"
#include "app/http/response_head.h"

#include <QThreadPool>

#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include <atomic>
#include <set>

namespace chargeonce {

class Exchange;

/// What a server's connections share. All but the handler and the count belong to the network thread.
struct HttpService {
    StreamingHandler handler;
    ServerOptions options;
    QThreadPool workers;
    std::set<Exchange*> exchanges;
    std::atomic<int> connections = 0;
    std::atomic<bool> isDraining = false;
    std::int64_t bufferedBytes = 0;
};

/// One client's connection. It lives and dies on the network thread, which only the handler leaves.
class Exchange : public Caller, public std::enable_shared_from_this<Exchange> {
public:
    Exchange(boost::asio::ip::tcp::socket socket, HttpService& service);
    ~Exchange() override;
    Q_DISABLE_COPY_MOVE(Exchange)

    void start();
    void close();
    /// If it waits for another request, of which nothing has come.
    void closeIfIdle();

    QByteArray address() const override { return m_address; }
    bool begin(const ServerResponse& start) override;
    bool send(const QByteArray& more) override;

private:
    using Error = boost::system::error_code;
    /// One handler type for every step keeps Beast's templates, and so the build, small.
    using Step = std::function<void(Error, std::size_t)>;
    Step then(void (Exchange::*next)(Error));

    void readHeader();
    void onHeader(Error error);
    void readBody(Error error);
    void onReadError(Error error);
    void holdBodyBytes(std::int64_t bytes);
    void dropRequest();

    void dispatch();
    std::optional<QByteArray> runHandler();
    QByteArray startResponse(const ServerResponse& response, bool isStreamed);
    QByteArray framed(const QByteArray& body) const;
    bool writeAndWait(const QByteArray& bytes);

    void refuse(int status, const QString& title, const QString& detail);
    void write(QByteArray bytes, Step next);
    void onAnswered(Error error);
    void discardInput(Error error);

    boost::beast::tcp_stream m_stream;
    HttpService& m_service;
    QByteArray m_address;
    boost::beast::flat_buffer m_buffer;
    std::optional<boost::beast::http::request_parser<boost::beast::http::string_body>> m_parser;
    ServerRequest m_request;
    ResponseTerms m_terms;
    std::optional<ResponseHead> m_head;
    QByteArray m_output;
    std::int64_t m_heldBytes = 0;
    bool m_isIdle = false;
};

} // namespace chargeonce

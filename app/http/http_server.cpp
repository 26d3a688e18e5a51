#include "app/http/http_server.h"

#include "app/http/event_server.h"

#include <future>

namespace chargeonce {
namespace {

/// A call as a handler on a worker thread sees it.
class BlockingCaller : public Caller {
public:
    BlockingCaller(EventLoop& loop, Call& call) : m_loop(loop), m_call(call) {}

    QByteArray address() const override { return m_call.address(); }
    bool begin(const ServerResponse& start) override {
        m_hasBegun = true;
        return await([&](Call::Sent sent) { m_call.begin(start, std::move(sent)); });
    }
    bool send(const QByteArray& more) override {
        return await([&](Call::Sent sent) { m_call.send(more, std::move(sent)); });
    }

    std::optional<ServerResponse> run(const StreamingHandler& handler) {
        try {
            return handler(m_call.request(), *this);
        } catch (const std::exception&) {
            return m_hasBegun ? std::nullopt : std::optional(internalErrorResponse());
        }
    }

private:
    bool await(const std::function<void(Call::Sent)>& write) {
        const auto written = std::make_shared<std::promise<bool>>();
        std::future<bool> outcome = written->get_future();
        m_loop.post([&write, written] { write([written](bool hasLeft) { written->set_value(hasLeft); }); });
        return outcome.get();
    }

    EventLoop& m_loop;
    Call& m_call;
    bool m_hasBegun = false;
};

} // namespace

class HttpServer::Listener {
public:
    Listener(StreamingHandler handler, const ServerOptions& options)
        : m_handler(std::move(handler)), m_loop(options.workerThreads),
          m_server(m_loop, [this](Call& call) { serve(call); }, options) {}

    EventServer& server() { return m_server; }

private:
    void serve(Call& call) {
        const auto response = std::make_shared<std::optional<ServerResponse>>();
        m_loop.offload([this, &call, response] { *response = BlockingCaller(m_loop, call).run(m_handler); },
                       [&call, response] { call.answer(*response); });
    }

    StreamingHandler m_handler;
    EventLoop m_loop;
    EventServer m_server;
};

HttpServer::HttpServer(RequestHandler handler, const ServerOptions& options)
    : HttpServer([whole = std::move(handler)](const ServerRequest& request,
                                              Caller& /*caller*/) { return whole(request); },
                 options) {}

HttpServer::HttpServer(StreamingHandler handler, const ServerOptions& options)
    : m_listener(std::make_unique<Listener>(std::move(handler), options)) {}

HttpServer::~HttpServer() = default;

QUrl HttpServer::url(const QString& path) const {
    return m_listener->server().url(path);
}

int HttpServer::connectionCount() const {
    return m_listener->server().connectionCount();
}

void HttpServer::drain(Duration limit) {
    m_listener->server().drain(limit);
}

} // namespace chargeonce

#include "app/gateway/gateway.h"

#include "app/gateway/chores.h"
#include "app/gateway/guarded_proxy.h"
#include "app/gateway/metrics.h"
#include "models/webhooks/payment_endpoints.h"
#include "models/webhooks/payment_worker.h"

#include <QFileInfo>
#include <QRegularExpression>

namespace chargeonce {
namespace {

constexpr int maxPaymentRequests = 128;
constexpr int webhookConnections = 4;
constexpr int checkoutConnections = 8;
constexpr Duration connectionWait = 20s;
constexpr Duration drainMargin = 10s;

/// Webhooks have one of these, and checkouts another, so that a slow Paystack keeps no webhook waiting.
class PaymentDesk {
public:
    PaymentDesk(const Setup& setup, int connections)
        : m_sessions(connections, connectionWait, [setup] { return makeRequestSession(setup); }) {}

    std::optional<ServerResponse> serve(ServerResponse (*handler)(Session&, const ServerRequest&),
                                        const ServerRequest& request) {
        return m_lane.run([&] {
            const auto response = attempt(
                [&] { return m_sessions.use([&](Session& session) { return handler(session, request); }); });
            return response ? *response : overloadResponse();
        });
    }

private:
    Lane m_lane{maxPaymentRequests};
    Pool<Session> m_sessions;
};

/// Gives the setup back if it can be served. A source that is down now may be up for the first request.
Setup checked(Setup setup) {
    const GatewaySettings& settings = setup.profile.gateway;
    if (settings.upstream.hasQuery() || settings.upstream.hasFragment()) {
        throw Failure(FailureKind::Invalid, "gateway.upstream takes no query or fragment. Remove it.");
    }
    if (!settings.upstreamCa.isEmpty() && !QFileInfo(settings.upstreamCa).isReadable()) {
        throw Failure(FailureKind::Invalid,
                      fill("Cannot read gateway.upstream_ca, %1. Check the path.", settings.upstreamCa));
    }
    const auto payments = attempt([&] { requirePaymentSettings(*makeRequestSession(setup)); });
    if (!payments && payments.error().kind() == FailureKind::Invalid) {
        throw Failure(payments.error());
    }
    return setup;
}

ServerOptions listeningOn(const QString& address) {
    const QUrl url("tcp://" + address);
    return {.address = url.host() == u"localhost" ? "127.0.0.1" : url.host(),
            .port = static_cast<std::uint16_t>(url.port(0))};
}

/// A target may be a whole URL, of which only the path counts.
QByteArray pathOfTarget(const QByteArray& target) {
    static const QRegularExpression origin(R"(\Ahttps?://[^/]*/?)",
                                           QRegularExpression::CaseInsensitiveOption);
    return target.startsWith('/') ? target : QString::fromLatin1(target).replace(origin, "/").toLatin1();
}

} // namespace

class Gateway::Parts {
public:
    Parts(const Setup& setup, GatewayOptions options)
        : m_options(std::move(options)),
          m_drainLimit(setup.profile.gateway.upstreamTimeout + m_options.limits.pendingWait + drainMargin),
          m_keys(setup), m_proxy(setup.profile, m_options.limits, m_keys, m_tally),
          m_chores(setup, m_keys, m_tally, m_options.log), m_webhooks(setup, webhookConnections),
          m_checkouts(setup, checkoutConnections), m_payments(setup, m_options.log),
          m_server([this](const ServerRequest& request, Caller& caller) { return serve(request, caller); },
                   serverOptions(setup.profile.gateway.listen)) {
        if (const QString address = setup.profile.gateway.metricsListen; !address.isEmpty()) {
            m_metricsServer.emplace([this](const ServerRequest& request) { return metrics(request); },
                                    listeningOn(address));
        }
    }
    ~Parts() {
        m_server.drain(m_drainLimit);
        m_proxy.abandon();
    }
    Q_DISABLE_COPY_MOVE(Parts)

    QUrl url(const QString& path) const { return m_server.url(path); }
    QUrl metricsUrl() const { return m_metricsServer ? m_metricsServer->url("/metrics") : QUrl(); }

private:
    ServerOptions serverOptions(const QString& address) {
        const GatewayLimits& limits = m_options.limits;
        ServerOptions options = listeningOn(address);
        // No request queues for a thread: the lanes bound how many there are.
        options.workerThreads = options.maxConnections = limits.maxConnections;
        options.maxHeaderBytes = limits.maxHeaderBytes;
        options.maxBodyBytes = limits.maxBodyBytes;
        options.maxBufferedBytes = limits.maxBufferedBytes;
        options.idleTimeout = limits.idleTimeout;
        options.onRefusal = [this](int status) {
            m_metrics.countRequest("refused", status, {});
            m_options.log(fill("refused %1", status));
        };
        return options;
    }

    std::optional<ServerResponse> serve(ServerRequest request, Caller& caller) {
        const auto began = std::chrono::steady_clock::now();
        request.path = pathOfTarget(request.path);
        const Handled handled = route(request, caller);
        const auto taken = std::chrono::duration_cast<Duration>(std::chrono::steady_clock::now() - began);
        const int status = handled.response ? handled.response->status : 0;
        m_metrics.countRequest(handled.kind, status, taken);
        if (!handled.outcome.isEmpty()) {
            m_metrics.countKey(handled.route, handled.outcome);
        }
        if (handled.kind != u"health") {
            // The path of a page that is only passed on is left out: it may hold a token.
            m_options.log(fill("%1 %2 %3 %4 %5ms %6", handled.kind,
                               handled.route.isEmpty() ? QString(request.method.left(16)) : handled.route,
                               status, handled.outcome, taken / 1ms, handled.trouble)
                              .simplified());
        }
        return handled.response;
    }

    Handled route(const ServerRequest& request, Caller& caller) {
        if (!request.path.startsWith('/') || request.path.contains('#')) {
            return {"refused",
                    problemResponse(400, "Malformed request", "A path starts with / and holds no #.")};
        }
        const QByteArray path = canonicalPath(request.path);
        const auto asks = [&](const char* method, const char* own) {
            return path == own && request.method.toUpper() == method;
        };
        if (asks("GET", "/healthz") || asks("HEAD", "/healthz")) {
            return {"health", health()};
        }
        if (asks("POST", checkoutPath)) {
            return {"checkout", m_checkouts.serve(handleCheckout, request)};
        }
        if (asks("POST", webhookPath)) {
            return thenWake({"webhook", m_webhooks.serve(handleWebhook, request)});
        }
        if (asks("GET", callbackPath)) {
            return thenWake({"callback", m_checkouts.serve(handleCallback, request)});
        }
        return m_proxy.handle(request, caller);
    }

    Handled thenWake(Handled handled) {
        m_payments.wake();
        return handled;
    }

    /// Always 200: with the keys down, a gateway still serves the shop's pages and should stay in use.
    ServerResponse health() const {
        return {200,
                {{"Content-Type", "application/json"}, {"Cache-Control", "no-store"}},
                m_chores.areKeysUp() ? R"({"status":"ok"})" : R"({"status":"keys_unavailable"})"};
    }

    ServerResponse metrics(const ServerRequest& request) const {
        if (request.path != "/metrics") {
            return problemResponse(404, "Not found", "The metrics are at /metrics.");
        }
        return {200,
                {{"Content-Type", "text/plain; version=0.0.4"}},
                m_metrics.text(
                    {{"connections", {"Open client connections.", m_server.connectionCount()}},
                     {"key_store_up", {"1 if the key store answers.", m_chores.areKeysUp() ? 1 : 0}}})};
    }

    GatewayOptions m_options;
    Duration m_drainLimit;
    Metrics m_metrics;
    KeyTally m_tally;
    SharedKeyStore m_keys;
    GuardedProxy m_proxy;
    Chores m_chores;
    PaymentDesk m_webhooks;
    PaymentDesk m_checkouts;
    PaymentWorker m_payments;
    // Last, so that they stop first.
    HttpServer m_server;
    std::optional<HttpServer> m_metricsServer;
};

Gateway::Gateway(Setup setup, GatewayOptions options)
    : m_parts(std::make_unique<Parts>(checked(std::move(setup)), std::move(options))) {}

Gateway::~Gateway() = default;

QUrl Gateway::url(const QString& path) const {
    return m_parts->url(path);
}

QUrl Gateway::metricsUrl() const {
    return m_parts->metricsUrl();
}

} // namespace chargeonce

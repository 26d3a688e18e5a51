#include "app/gateway/gateway.h"

#include "app/gateway/checkout_desk.h"
#include "app/gateway/chores.h"
#include "app/gateway/guarded_proxy.h"
#include "app/gateway/metrics.h"
#include "app/gateway/shop_webhooks.h"
#include "app/gateway/stop_timer.h"
#include "app/gateway/webhook_desk.h"
#include "models/webhooks/payment_endpoints.h"
#include "models/webhooks/payment_worker.h"

#include <QFileInfo>
#include <QRegularExpression>

namespace chargeonce {
namespace {

constexpr int maxPaymentRequests = 128;
/// Past the upstream's timeout, a stop gives 5 s to requests that waited for their key, then these to the
/// last writes and answers, then 5 s to the payment workers.
constexpr Duration lastWritesLimit = 2s;
constexpr Duration lastAnswersLimit = 3s;
constexpr Duration stopMargin = 15s;

/// The path of a page that is only passed on is left out: it may hold a token.
QString logLineOf(const Handled& handled, const QByteArray& method, int status, Duration taken) {
    QString line;
    line.reserve(128);
    const auto add = [&line](std::string_view word) {
        if (!word.empty()) {
            line.append(QLatin1String(QByteArrayView(word))).append(u' ');
        }
    };
    add(handled.kind);
    line.append(handled.route.isEmpty() ? QString(method.left(16)) : handled.route).append(u' ');
    add(std::to_string(status));
    add(handled.outcome);
    add(std::to_string(taken / 1ms) + "ms");
    line.append(handled.trouble);
    return std::move(line).trimmed();
}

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

/// Otherwise /checkout and /callback are the shop's own pages.
bool servesCheckout(const Profile& profile) {
    return profile.checkout != CheckoutSettings() || profile.delivery != DeliverySettings();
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
          m_drainLimit(setup.profile.gateway.upstreamTimeout + m_options.limits.pendingWait),
          m_credentials(setup.credentials), m_servesCheckout(servesCheckout(setup.profile)),
          m_loop(m_options.limits.maxConnections), // No request queues for a worker.
          m_keys(m_loop, setup, m_abort.get_token()),
          m_proxy(m_loop, setup.profile, m_options.limits, m_keys, m_tally, concluding()),
          m_chores(setup, m_keys, m_tally, m_options.log, m_abort.get_token()),
          m_payments(setup, m_options.log),
          m_webhooks(m_loop, setup, maxPaymentRequests, concluding(), m_payments, m_abort.get_token()),
          m_checkouts(m_loop, setup, m_abort.get_token(), "checkout", checkoutJob, concludingPayment()),
          m_callbacks(m_loop, setup, m_abort.get_token(), "callback", callbackJob, concludingPayment()),
          m_server(m_loop, [this](Call& call) { route(call); }, serverOptions(setup.profile.gateway.listen)) {
        if (const QString address = setup.profile.gateway.metricsListen; !address.isEmpty()) {
            m_metricsServer.emplace([this](const ServerRequest& request) { return metrics(request); },
                                    listeningOn(address));
        }
    }
    // NOLINTNEXTLINE(bugprone-exception-escape): with its loop left running, ending is all there is to do.
    ~Parts() {
        m_server.drain(m_drainLimit);
        const StopTimer timer(m_abort, lastWritesLimit);
        m_proxy.abandon();
        m_server.drain(lastAnswersLimit);
        m_chores.finish();
        m_proxy.awaitLateResults();
    }
    Q_DISABLE_COPY_MOVE(Parts)

    QUrl url(const QString& path) const { return m_server.url(path); }
    QUrl metricsUrl() const { return m_metricsServer ? m_metricsServer->url("/metrics") : QUrl(); }

private:
    ServerOptions serverOptions(const QString& address) {
        const GatewayLimits& limits = m_options.limits;
        ServerOptions options = listeningOn(address);
        options.maxConnections = limits.maxConnections;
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

    Conclude concluding() {
        return [this](Call& call, const Handled& handled) { conclude(call, handled); };
    }

    /// A checkout or a callback may have queued a delivery.
    Conclude concludingPayment() {
        return [this](Call& call, const Handled& handled) {
            m_payments.wake();
            conclude(call, handled);
        };
    }

    void conclude(Call& call, const Handled& handled) {
        const auto taken =
            std::chrono::duration_cast<Duration>(std::chrono::steady_clock::now() - call.arrivedAt());
        const int status = handled.response ? handled.response->status : 0;
        m_metrics.countRequest(handled.kind, status, taken);
        if (!handled.outcome.empty()) {
            m_metrics.countKey(handled.route, handled.outcome);
        }
        if (handled.kind != "health") {
            m_options.log(logLineOf(handled, call.request().method, status, taken));
        }
        call.answer(handled.response);
    }

    void route(Call& call) {
        ServerRequest& request = call.request();
        request.path = pathOfTarget(request.path);
        const QByteArray path = canonicalPath(request.path);
        const auto asks = [&](const char* method, const char* own) {
            return path == own && request.method.toUpper() == method;
        };
        if (!request.path.startsWith('/') || request.path.contains('#')) {
            conclude(call, {"refused", problemResponse(400, "Malformed request",
                                                       "A path starts with / and holds no #.")});
        } else if (asks("GET", "/healthz") || asks("HEAD", "/healthz")) {
            conclude(call, {"health", health()});
        } else if (asks("POST", webhookPath)) {
            m_webhooks.handle(call);
        } else if (claimsToBeWebhook(request)) {
            passWebhook(call);
        } else if (m_servesCheckout && asks("POST", checkoutPath)) {
            m_checkouts.handle(call);
        } else if (m_servesCheckout && asks("GET", callbackPath)) {
            m_callbacks.handle(call);
        } else {
            m_proxy.handle(call);
        }
    }

    /// With a bad signature it is a request like any other that has no key.
    void passWebhook(Call& call) {
        using Guarding = GuardedProxy::Guarding;
        readBody(
            m_loop, call, [this, &call] { return passesAsWebhook(call.request(), m_credentials); },
            [this, &call](bool passes) {
                if (passes) {
                    m_webhooks.storeIfReturn(call, [this, &call] { m_proxy.handle(call, Guarding::None); });
                } else {
                    m_proxy.handle(call, Guarding::ByRoute);
                }
            });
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
    Credentials m_credentials;
    bool m_servesCheckout;
    /// Interrupts whatever still waits for Paystack or a store, as the gateway stops.
    std::stop_source m_abort;
    Metrics m_metrics;
    KeyTally m_tally;
    EventLoop m_loop;
    KeyDesk m_keys;
    GuardedProxy m_proxy;
    Chores m_chores;
    PaymentWorker m_payments;
    WebhookDesk m_webhooks;
    CheckoutDesk m_checkouts;
    CheckoutDesk m_callbacks;
    // Last, so that they stop first.
    EventServer m_server;
    std::optional<HttpServer> m_metricsServer;
};

Gateway::Gateway(Setup setup, GatewayOptions options)
    : m_parts(std::make_unique<Parts>(checked(std::move(setup)), std::move(options))) {}

Gateway::~Gateway() = default;

Duration Gateway::stopLimit(const Profile& profile) {
    return profile.gateway.upstreamTimeout + stopMargin;
}

QUrl Gateway::url(const QString& path) const {
    return m_parts->url(path);
}

QUrl Gateway::metricsUrl() const {
    return m_parts->metricsUrl();
}

} // namespace chargeonce

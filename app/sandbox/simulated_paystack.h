#pragma once

#include "app/http/http_server.h"
#include "app/sandbox/paystack_api.h"
#include "models/profile/profile.h"

#include <deque>
#include <mutex>

namespace chargeonce {

class WebhookLog;

struct PaystackRequest {
    QString method;
    QString path; ///< Decoded.
    std::map<QString, QString> parameters;
    int status = 0; ///< What it was answered with.
};

/// Paystack's API on a free loopback port, with its documented habits. Every member is thread-safe.
class SimulatedPaystack {
public:
    /// The key is made up afresh for each instance.
    explicit SimulatedPaystack(Mode mode = Mode::Test);

    QUrl baseUrl() const { return m_server.url(); }
    PaystackSettings settings() const { return {baseUrl(), m_mode}; }
    const Secret& key() const { return m_key; }
    WebhookLog& webhooks() const { return *m_webhooks; }

    /// Adds a charge with its refunds and disputes, or replaces the one with the same reference, and gives
    /// it as stored: ids left at zero are filled in, times are cut to milliseconds, and `isLive` follows
    /// the mode.
    Charge put(Charge charge);
    std::optional<Charge> find(const Reference& reference) const;
    /// Makes one payout per currency, dated `at`, of all that was paid before `cutoff` and is in none yet.
    /// Money that went back before `cutoff` is deducted.
    std::vector<Settlement> settle(Moment cutoff, Moment at, const QString& status = "success");
    /// Replaces the figures or the status of the payout with the same id.
    void restate(const Settlement& settlement);

    /// Moves each pending or processing refund that was made by `madeBy` to the status.
    void advanceRefunds(const QString& status, Moment madeBy = Moment::max());
    /// While set, a refund's `reference` is dropped, so the same refund can be made twice.
    void setIgnoresRefundReferences(bool ignores);
    /// A checkout link stops working this long after its charge was created. Zero, the default, is never.
    void setLinkLifetime(std::chrono::seconds lifetime);
    /// The charge that a customer could pay at the link. Empty if the link is unknown, paid or expired.
    std::optional<Charge> openLink(const QString& url) const;
    /// The next `posts` POSTs take effect, and their connections are closed without an answer.
    void dropReplies(int posts);

    /// While set, every request gets a proxy's HTML 502 page.
    void setOutage(bool isDown);
    /// Starts a new window. Past `limit` requests in a window, the answer is 429. The default is generous.
    void setRateLimit(int limit, std::chrono::seconds window = 60s);
    void setLatency(Duration latency);
    /// The most rows in a page, whatever `perPage` asks for.
    void setPageCap(int rows);
    /// Sees each request first, on a server thread, and may call any member here. A response that it
    /// gives is sent in place of the usual one.
    using Interceptor = std::function<std::optional<ServerResponse>(const PaystackRequest&)>;
    void intercept(Interceptor interceptor);

    /// The latest 10,000, oldest first.
    std::vector<PaystackRequest> requests() const;
    void clearRequests();

private:
    std::optional<ServerResponse> serve(const ServerRequest& request);
    ServerResponse answer(const ServerRequest& request);

    const Mode m_mode;
    const Secret m_key;
    const std::shared_ptr<WebhookLog> m_webhooks;
    mutable std::mutex m_mutex;
    ChargeLedger m_ledger;
    ApiSettings m_api;
    bool m_isDown = false;
    int m_repliesToDrop = 0;
    Duration m_latency{};
    int m_rateLimit = 60'000;
    std::chrono::seconds m_rateWindow = 60s;
    std::chrono::steady_clock::time_point m_windowEnd;
    int m_usedInWindow = 0;
    Interceptor m_interceptor;
    std::deque<PaystackRequest> m_requests;
    HttpServer m_server; // Last, so that it stops before what it serves is gone.
};

} // namespace chargeonce

#pragma once

#include "app/http/http_server.h"
#include "app/sandbox/demo_shop.h"
#include "models/core/secret.h"

#include <mutex>
#include <set>

namespace chargeonce {

/// The demo shop on a loopback port. It knows nothing of idempotency, except that it ships once for each
/// delivery's key. Every member is thread-safe.
class ShopServer {
public:
    ShopServer(const DatabaseUrl& database, Secret paystackKey);

    QUrl url(const QString& path = {}) const { return m_server.url(path); }
    /// The next delivery of this order is cut off before it ships.
    void crashOnDelivery(const OrderId& order);
    /// While set, each delivery of this order is answered with 503.
    void setRefusingDelivery(const OrderId& order, bool isRefusing);

private:
    std::optional<ServerResponse> serve(const ServerRequest& request);
    ServerResponse placeOrder(const ServerRequest& request);
    std::optional<ServerResponse> deliver(const ServerRequest& request);

    const Secret m_paystackKey;
    DemoShop m_shop; ///< Used by the server's one thread.
    std::mutex m_mutex;
    std::set<OrderId> m_crashing;
    std::set<OrderId> m_refused;
    HttpServer m_server; // Last, so that it stops before what it serves is gone.
};

} // namespace chargeonce

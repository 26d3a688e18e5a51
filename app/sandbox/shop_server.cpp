#include "app/sandbox/shop_server.h"

#include "app/sandbox/shop_api.h"
#include "models/delivery/signing.h"
#include "models/webhooks/payment_endpoints.h"

#include <QJsonDocument>
#include <QJsonObject>

namespace chargeonce {

namespace json = paystack_json;

ShopServer::ShopServer(const DatabaseUrl& database, Secret paystackKey)
    : m_paystackKey(std::move(paystackKey)), m_shop(database),
      m_server([this](const ServerRequest& request) { return serve(request); }, {.workerThreads = 1}) {}

void ShopServer::crashOnDelivery(const OrderId& order) {
    const std::scoped_lock lock(m_mutex);
    m_crashing.insert(order);
}

void ShopServer::setRefusingDelivery(const OrderId& order, bool isRefusing) {
    const std::scoped_lock lock(m_mutex);
    if (isRefusing) {
        m_refused.insert(order);
    } else {
        m_refused.erase(order);
    }
}

std::optional<ServerResponse> ShopServer::serve(const ServerRequest& request) {
    const auto isPostTo = [&](const char* path) { return request.method == "POST" && request.path == path; };
    if (isPostTo(webhookPath)) {
        return m_shop.serveWebhook(request, m_paystackKey);
    }
    if (isPostTo(shop_api::cartPath)) {
        return shop_api::cartAnswer(m_shop.addCartLine(QString::fromUtf8(request.body)), request);
    }
    if (isPostTo(shop_api::ordersPath)) {
        return placeOrder(request);
    }
    if (isPostTo(shop_api::deliveryPath)) {
        return deliver(request);
    }
    return problemResponse(
        404, "Not found",
        "The demo shop takes only POSTs to /cart/items, /orders, /deliver and /webhooks/paystack.");
}

ServerResponse ShopServer::placeOrder(const ServerRequest& request) {
    const QJsonObject body = QJsonDocument::fromJson(request.body).object();
    const Email email = normalEmail(body["email"].toString());
    const Money total{body["amount"].toInteger(), Currency::naira()};
    if (email.isEmpty() || total.minor <= 0) {
        return problemResponse(400, "Not an order", "Send JSON with an email, and an amount in kobo.");
    }
    const OrderId order = m_shop.placeOrder(email, total, currentTime());
    const QString token =
        QString::fromLatin1(checkoutToken({.paystackKey = m_paystackKey}, order, currentTime() + 1h));
    return shop_api::jsonAnswer(201,
                                {{"order_id", json::string(order.text())}, {"token", json::string(token)}});
}

std::optional<ServerResponse> ShopServer::deliver(const ServerRequest& request) {
    const QJsonObject body = QJsonDocument::fromJson(request.body).object();
    const OrderId order(body["order_id"].toString());
    const std::scoped_lock lock(m_mutex);
    if (m_crashing.erase(order) > 0) {
        return std::nullopt;
    }
    if (m_refused.contains(order)) {
        return problemResponse(503, "The warehouse is down", "Try again later.");
    }
    m_shop.setReference(order, Reference(body["reference"].toString()));
    m_shop.ship(order, QString::fromUtf8(request.header("Idempotency-Key")));
    return shop_api::jsonAnswer(200, {{"shipped", "true"}});
}

} // namespace chargeonce

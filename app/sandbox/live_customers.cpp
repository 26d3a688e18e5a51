#include "app/sandbox/live_customers.h"

#include "app/sandbox/shop_api.h"
#include "app/sandbox/webhook_log.h"
#include "models/paystack/webhook_event.h"
#include "models/webhooks/payment_endpoints.h"

#include <QJsonDocument>
#include <QJsonObject>

namespace chargeonce {

HttpResponse LiveCustomers::send(const ServerRequest& request) {
    HttpRequest sent{.url = m_site, .deadline = 10s};
    sent.url.setPath(QString::fromUtf8(request.path));
    if (request.method == "POST") {
        sent.body = request.body;
    } else {
        sent.url.setQuery(QString::fromUtf8(request.query));
    }
    for (const auto& [name, value] : request.headers) {
        sent.headers.append(name + ": " + value);
    }
    return m_client.send(sent);
}

QJsonObject LiveCustomers::expect(const ServerRequest& request) {
    const HttpResponse response = send(request);
    if (response.status >= 400) {
        throw Failure(FailureKind::Refused, fill("%1 answered %2: %3", QString::fromUtf8(request.path),
                                                 response.status, QString::fromUtf8(response.body)));
    }
    return QJsonDocument::fromJson(response.body).object();
}

ServerRequest LiveCustomers::addToCart(Glitch glitch) {
    ServerRequest request = shop_api::cartRequest(m_dice.between(100, 180));
    expect(request);
    if (glitch != Glitch::None) {
        send(glitch == Glitch::KeyReused ? shop_api::withOtherQuantity(request) : request);
    }
    return request;
}

OpenOrder LiveCustomers::placeOrder(const Email& email) {
    const QJsonObject answer = expect(shop_api::orderRequest(email, m_customers.basket()));
    return {OrderId(answer["order_id"].toString()), QJsonDocument(answer).toJson(QJsonDocument::Compact)};
}

Reference LiveCustomers::clickPay(const OpenOrder& order) {
    const QJsonObject answer = expect({.method = "POST",
                                       .path = checkoutPath,
                                       .headers = {{"Content-Type", "application/json"}},
                                       .body = order.checkoutBody});
    return Reference(answer["reference"].toString());
}

Charge LiveCustomers::pay(const Reference& reference) {
    const std::optional<Charge> charge = m_paystack.find(reference);
    if (!charge) {
        throw Failure(FailureKind::Refused, fill("Paystack has no checkout for %1.", reference));
    }
    return charge->paidAt ? *charge : m_customers.payAt(*charge, currentTime());
}

void LiveCustomers::sendWebhook(const Charge& charge) {
    const QByteArray body = paystack_json::chargeSuccessEvent(charge);
    expect({.method = "POST",
            .path = webhookPath,
            .headers = {{"Content-Type", "application/json"},
                        {"x-paystack-signature", webhookSignature(m_paystack.key(), body)}},
            .body = body});
    m_paystack.webhooks().record(body, currentTime(), 200);
}

void LiveCustomers::returnToShop(const Charge& charge) {
    expect({.method = "GET", .path = callbackPath, .query = "reference=" + charge.reference.text().toUtf8()});
}

void LiveCustomers::buy(const Email& email) {
    const Charge charge = pay(clickPay(placeOrder(email)));
    do {
        sendWebhook(charge);
    } while (m_dice.chance(0.2));
}

} // namespace chargeonce

#pragma once

#include "app/sandbox/customers.h"
#include "models/net/http_client.h"

class QJsonObject;

namespace chargeonce {

/// An order that is ready to be paid.
struct OpenOrder {
    OrderId id;
    QByteArray checkoutBody; ///< What the pay button sends.
};

/// The demo's browsers, and Paystack's webhooks, as they reach one address over sockets and in real time.
/// Serves one thread. Each step throws a failure if it is turned away.
class LiveCustomers {
public:
    LiveCustomers(QUrl site, SimulatedPaystack& paystack, Customers& customers)
        : m_site(std::move(site)), m_paystack(paystack), m_customers(customers) {}

    /// Gives the request, so that it can be sent again.
    ServerRequest addToCart(Glitch glitch);
    HttpResponse send(const ServerRequest& request);

    // The steps of a sale, which only a gateway serves.
    OpenOrder placeOrder(const Email& email);
    Reference clickPay(const OpenOrder& order);
    /// A checkout that is paid already is not paid again.
    Charge pay(const Reference& reference);
    void sendWebhook(const Charge& charge);
    void returnToShop(const Charge& charge);
    /// All of them, with the repeats that real traffic has.
    void buy(const Email& email);

private:
    QJsonObject expect(const ServerRequest& request);

    QUrl m_site;
    SimulatedPaystack& m_paystack;
    Customers& m_customers;
    HttpClient m_client;
    Dice m_dice{17};
};

} // namespace chargeonce

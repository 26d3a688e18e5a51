#include "app/sandbox/demo_shop.h"

#include "app/sandbox/paystack_json.h"
#include "models/paystack/webhook_event.h"

namespace chargeonce {
namespace {

constexpr auto schema = std::to_array({
    "CREATE TABLE IF NOT EXISTS orders (id INTEGER PRIMARY KEY, paystack_reference VARCHAR(100), "
    "customer_email VARCHAR(255) NOT NULL, amount INTEGER NOT NULL, currency VARCHAR(3) NOT NULL, "
    "status VARCHAR(20) NOT NULL, created_at TIMESTAMP NOT NULL, paid_at TIMESTAMP, payment_data TEXT)",
    "CREATE INDEX IF NOT EXISTS orders_by_reference ON orders (paystack_reference)",
    "CREATE TABLE IF NOT EXISTS processed_webhooks (id INTEGER PRIMARY KEY, "
    "event_id VARCHAR(50) UNIQUE NOT NULL, event_type VARCHAR(50) NOT NULL, reference VARCHAR(100), "
    "processed_at TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP)",
    "CREATE TABLE IF NOT EXISTS cart_lines (id INTEGER PRIMARY KEY, item TEXT NOT NULL)",
    "CREATE TABLE IF NOT EXISTS shipments (delivery_key TEXT PRIMARY KEY, order_id INTEGER NOT NULL)",
});

ServerResponse plain(int status, const QByteArray& text) {
    return {status, {{"Content-Type", "text/plain"}}, text};
}

} // namespace

DemoShop::DemoShop(const DatabaseUrl& url) : m_connection(makeConnection(url, {.access = Access::Own})) {
    for (const char* statement : schema) {
        m_connection->execute(statement);
    }
}

OrderId DemoShop::placeOrder(const Email& email, Money total, Moment at) {
    OrderId id;
    m_connection->execute(
        "INSERT INTO orders (id, customer_email, amount, currency, status, created_at) VALUES "
        "((SELECT COALESCE(MAX(id), 10000) + 1 FROM orders), ?, ?, ?, 'pending', ?) RETURNING id",
        {email, total.minor, total.currency.code(), isoText(at)},
        [&](const Row& row) { id = OrderId(row.text(0)); });
    return id;
}

void DemoShop::setReference(const OrderId& id, const Reference& reference) {
    m_connection->execute("UPDATE orders SET paystack_reference = ? WHERE id = ?", {reference, id});
}

void DemoShop::setTotal(const OrderId& id, Money total) {
    m_connection->execute("UPDATE orders SET amount = ? WHERE id = ?", {total.minor, id});
}

void DemoShop::setStatus(const OrderId& id, const QString& status) {
    m_connection->execute("UPDATE orders SET status = ? WHERE id = ?", {status, id});
}

std::int64_t DemoShop::addCartLine(const QString& item) {
    std::int64_t line = 0;
    m_connection->execute("INSERT INTO cart_lines (item) VALUES (?) RETURNING id", {item},
                          [&](const Row& row) { line = row.integer(0); });
    return line;
}

void DemoShop::ship(const OrderId& id, const QString& deliveryKey) {
    m_connection->execute(
        "INSERT INTO shipments (delivery_key, order_id) VALUES (?, ?) ON CONFLICT DO NOTHING",
        {deliveryKey, id});
}

bool DemoShop::recordEvent(const Charge& charge, Moment at) {
    return m_connection->execute(
               "INSERT INTO processed_webhooks (event_id, event_type, reference, processed_at) "
               "VALUES (?, 'charge.success', ?, ?) ON CONFLICT DO NOTHING",
               {toText(charge.id), charge.reference, isoText(at)}) == 1;
}

void DemoShop::fulfill(const Charge& charge, Moment at) {
    const QByteArray payment = paystack_json::object(
        {{"id", toText(charge.id).toLatin1()}, {"channel", paystack_json::string(charge.channel)}});
    m_connection->execute("UPDATE orders SET status = 'fulfilled', paid_at = ?, payment_data = ? "
                          "WHERE paystack_reference = ? AND status = 'pending'",
                          {isoText(at), QString::fromUtf8(payment), charge.reference});
}

void DemoShop::handlePayment(const Charge& charge, Moment at) {
    if (recordEvent(charge, at)) {
        fulfill(charge, at);
    }
}

ServerResponse DemoShop::serveWebhook(const ServerRequest& request, const Secret& paystackKey) {
    if (request.header("x-paystack-signature") != webhookSignature(paystackKey, request.body)) {
        return plain(401, "Bad signature");
    }
    const auto event = attempt([&] { return parseWebhookEvent(request.body); });
    if (!event) {
        return plain(400, "Not an event");
    }
    if (event->charge) {
        handlePayment(*event->charge, currentTime());
    }
    return plain(200, "OK");
}

} // namespace chargeonce

#include "tests/support/default_shop.h"

#include "models/core/collections.h"
#include "models/findings/scan.h"

namespace chargeonce::test {

DefaultShop::DefaultShop(Dialect dialect) : database(dialect) {
    const bool isPostgres = dialect == Dialect::Postgres;
    const char* time = isPostgres ? "TIMESTAMPTZ" : "DATETIME";
    const char* serial = isPostgres                  ? "SERIAL"
                         : dialect == Dialect::MySql ? "INTEGER AUTO_INCREMENT"
                                                     : "INTEGER";
    execute(fill(
        "CREATE TABLE orders (id INTEGER PRIMARY KEY, paystack_reference VARCHAR(100), customer_email "
        "VARCHAR(200), "
        "amount BIGINT, currency CHAR(3), status VARCHAR(20), created_at %1, paid_at %1, payment_data %2)",
        time, isPostgres ? "JSONB" : "TEXT"));
    execute(fill(
        "CREATE TABLE processed_webhooks (id %1 PRIMARY KEY, event_id VARCHAR(50) UNIQUE NOT NULL, "
        "event_type "
        "VARCHAR(50) NOT NULL, reference VARCHAR(100), processed_at %2 NOT NULL DEFAULT CURRENT_TIMESTAMP)",
        serial, time));
    setup.profile = {.path = m_folder.filePath("shop.toml"),
                     .name = "Test shop",
                     .shopUrl = database.url(),
                     .writable = true,
                     .workspaceUrl = DatabaseUrl::sqliteFile(m_folder.filePath("workspace.db")),
                     .paystack = paystack.settings()};
    setup.credentials = {paystack.key(), database.password()};
}

void DefaultShop::put(const Order& order) const {
    Connection& connection = database.connection();
    const QString time = isoText(*order.createdAt);
    Transaction transaction(connection);
    connection.execute("DELETE FROM orders WHERE id = ?", {order.id.text().toInt()});
    connection.execute(
        "INSERT INTO orders (id, paystack_reference, customer_email, amount, currency, status, created_at) "
        "VALUES (?, ?, ?, ?, ?, ?, ?)",
        {order.id.text().toInt(), order.reference, order.email, order.total->minor,
         order.total->currency.code(), order.status,
         connection.dialect() == Dialect::Postgres ? time : time.left(19).replace('T', ' ')});
    transaction.commit();
}

void DefaultShop::put(const Evidence& records) {
    for (const Order& order : records.orders) {
        put(order);
    }
    for (const Charge& charge : records.charges) {
        paystack.put(charge);
    }
}

void DefaultShop::addMarker(const Charge& charge) const {
    database.connection().execute(
        "INSERT INTO processed_webhooks (event_id, event_type, reference) VALUES (?, 'charge.success', ?)",
        {toText(charge.id), charge.reference});
}

QString DefaultShop::scanned(bool offline) const {
    Session session(setup);
    return summary(pluck(scan(session, {.offline = offline}).alerts, &Alert::finding));
}

} // namespace chargeonce::test

#include "tests/support/staged_outage.h"

#include "app/sandbox/paystack_json.h"
#include "app/sandbox/webhook_log.h"
#include "models/paystack/webhook_event.h"

#include <ranges>

namespace chargeonce::test {

StagedOutage::StagedOutage(DefaultShop& shop, int orders)
    : m_shop(shop), m_orders(orders), m_period{ago(5h), ago(1h)}, m_connection(shop.database.connect()),
      m_server([this](const ServerRequest& request) { return handle(request); }, {.workerThreads = 1}) {
    Connection& owner = shop.database.connection();
    const bool isPostgres = owner.dialect() == Dialect::Postgres;
    if (!isPostgres) {
        owner.text("PRAGMA journal_mode = WAL");
    }
    Transaction transaction(owner);
    for (int id = 1; id <= orders; ++id) {
        const Duration age = 4h - id * 1s;
        const QString email = fill("buyer%1@example.com", id);
        const QString reference = referenceOf(id).text();
        shop.put(makeOrder(
            id, reference,
            {.state = id % 20 == 7 ? OrderState::Cancelled : OrderState::Open, .age = age, .email = email}));
        const Charge paid = shop.paystack.put(makeCharge(reference, {.age = age, .email = email}));
        if (id % 20 != 17) {
            shop.paystack.webhooks().record(paystack_json::chargeSuccessEvent(paid), *paid.paidAt, 502,
                                            "Bad Gateway");
        }
        if (id % 20 == 13) {
            shop.paystack.put(with(paid, [](Charge& charge) {
                charge.status = "reversed";
                charge.refunds = {{.amountMinor = price, .status = "processed", .createdAt = ago(1h)}};
            }));
        }
    }
    owner.execute("CREATE INDEX orders_by_reference ON orders (paystack_reference)");
    owner.execute("CREATE TABLE writes (order_id INTEGER)");
    const QString count = "BEGIN INSERT INTO writes VALUES (NEW.id);";
    if (isPostgres) {
        owner.execute(
            fill("CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS '%1 RETURN NEW; END'", count));
    }
    owner.execute("CREATE TRIGGER note AFTER UPDATE ON orders FOR EACH ROW " +
                  (isPostgres ? "EXECUTE FUNCTION note()" : count + " END"));
    transaction.commit();
    shop.paystack.webhooks().setUrl(endpoint());
    shop.setup.profile.webhooks.endpoint = endpoint();
}

ServerResponse StagedOutage::handle(const ServerRequest& request) {
    ++received;
    if (request.header("x-paystack-signature") != webhookSignature(m_shop.paystack.key(), request.body)) {
        return {401};
    }
    const WebhookEvent event = parseWebhookEvent(request.body);
    if (status == 200 && event.charge) {
        Transaction transaction(*m_connection);
        if (m_connection->execute("INSERT INTO processed_webhooks (event_id, event_type, reference) "
                                  "VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                                  {event.markerId, event.name, event.reference}) == 1) {
            m_connection->execute("UPDATE orders SET status = 'fulfilled' WHERE paystack_reference = ?",
                                  {event.reference});
        }
        transaction.commit();
    }
    return {status, {}, "handled"};
}

std::int64_t StagedOutage::eligibleCount() const {
    return std::ranges::count_if(std::views::iota(1, m_orders + 1), isEligible);
}

std::int64_t StagedOutage::fulfilledCount() const {
    return m_shop.cell("SELECT count(*) FROM orders WHERE status = 'fulfilled'").toLongLong();
}

QString StagedOutage::faults() const {
    std::map<std::int64_t, int> writes;
    m_shop.database.connection().query("SELECT order_id FROM writes", {},
                                       [&](const Row& row) { ++writes[row.integer(0)]; });
    QStringList faults;
    for (int id = 1; id <= m_orders; ++id) {
        if (writes[id] != (isEligible(id) ? 1 : 0)) {
            faults.append(fill("order %1 was written %2 times", id, writes[id]));
        }
    }
    return faults.mid(0, 10).join("; ");
}

} // namespace chargeonce::test

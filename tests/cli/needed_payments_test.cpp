#include "app/sandbox/paystack_json.h"
#include "models/core/collections.h"
#include "models/paystack/webhook_event.h"
#include "models/webhooks/event_alerts.h"
#include "models/webhooks/payment_endpoints.h"
#include "tests/cli/served_shop.h"
#include "tests/support/suite.h"

#include <future>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

/// A charge at Paystack that names the order in its metadata, under a reference that the order does not have.
Charge pay(ServedShop& shop, int order, const QString& reference, std::int64_t amountMinor = price) {
    Charge charge = CliShop::chargeFor(order);
    charge.reference = Reference(reference);
    charge.metadataOrderId = OrderId(toText(order));
    charge.amount.minor = amountMinor;
    return shop.paystack.put(charge);
}

QByteArray eventOf(const Charge& charge) {
    return paystack_json::chargeSuccessEvent(charge);
}

QByteArray fullRefundOf(int order) {
    return fill(R"({"event":"refund.processed","data":{"transaction_reference":"ref%1"}})", order).toUtf8();
}

QString listOf(const ServedShop& shop, const QString& sql) {
    Connection& connection = shop.database.connection();
    return toTexts(connection.rows(Workspace(connection).sql(sql + " ORDER BY 1"), {},
                                   [](const Row& row) { return row.text(0); }))
        .join(' ');
}

QString deliveriesWhere(const ServedShop& shop, const char* condition) {
    return listOf(shop, fill("SELECT order_id FROM @deliveries WHERE %1", condition));
}

QString alertedPayments(const ServedShop& shop) {
    return listOf(shop, "SELECT reference FROM @webhook_events WHERE 'event ' || marker_id IN "
                        "(SELECT anchor FROM @alerts WHERE closed_at IS NULL)");
}

} // namespace

/// The gateway fulfills, delivers and answers by every payment that an order needs, as it now stands.
class NeededPaymentsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { addDialectRows({Dialect::Sqlite, Dialect::Postgres}); }

    void onlyAnotherPaymentReleasesAHeldDelivery() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        shop.endpoint.status = 500;
        const auto gateway = shop.serve();
        for (int id = 1; id <= 6; ++id) {
            Charge charge = CliShop::chargeFor(id);
            charge.metadataOrderId = {};
            shop.addOrder(id, "pending");
            QCOMPARE(gateway->webhook(eventOf(shop.paystack.put(charge))), 200);
        }
        AWAIT(deliveriesWhere(shop, "outcome = 'HTTP 500'") == u"1 2 3 4 5 6");
        shop.execute("UPDATE orders SET payment_data = NULL");
        shop.execute("UPDATE orders SET paystack_reference = NULL WHERE id = 1");
        shop.execute("UPDATE orders SET paystack_reference = 'retry' || id WHERE id IN (2, 5)");
        shop.execute("UPDATE orders SET amount = 0 WHERE id = 3");
        shop.execute("DELETE FROM orders WHERE id IN (4, 6)");
        for (int id = 1; id <= 5; ++id) {
            QCOMPARE(gateway->webhook(fullRefundOf(id)), 200);
        }
        AWAIT(deliveriesWhere(shop, "outcome = 'held'") == u"1 2 3 4 5");
        shop.endpoint.status = 200;
        QCOMPARE(gateway->webhook(eventOf(pay(shop, 5, "retry5"))), 200);
        AWAIT(deliveriesWhere(shop, "state = 'done'") == u"5 6");
        QCOMPARE(deliveriesWhere(shop, "outcome = 'held'"), "1 2 3 4");
    }

    void aRefundOnItsWayToTheShopsOwnPathHoldsTheDelivery() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        shop.endpoint.status = 500;
        const auto gateway = shop.serve();
        QCOMPARE(gateway->webhook(shop.sell(1)), 200);
        AWAIT(deliveriesWhere(shop, "outcome = 'HTTP 500'") == u"1");
        const QByteArray refund = fullRefundOf(1);
        const auto passWith = [&](const Secret& key) {
            return gateway->send("/own", refund, {"x-paystack-signature: " + webhookSignature(key, refund)})
                .status;
        };
        QCOMPARE(passWith(Secret("sk_test_other")), 400);
        QCOMPARE(shop.cell("SELECT count(*) FROM @webhook_returns"), "0");
        QCOMPARE(passWith(shop.secrets.paystackKey), 500);
        AWAIT(deliveriesWhere(shop, "outcome = 'held'") == u"1");
        QCOMPARE(shop.endpoint.count("/own"), 1);
        QCOMPARE(shop.endpoint.count(webhookPath), 0);
        QCOMPARE(listOf(shop, "SELECT anchor FROM @alerts"), "1");
    }

    void aCallbackReadsTheOtherHalfAfresh() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        const auto gateway = shop.serve();
        std::vector<Charge> firsts;
        for (int id = 1; id <= 3; ++id) {
            shop.addOrder(id, "pending");
            firsts.push_back(pay(shop, id, fill("ref%1", id), price / 2));
            QCOMPARE(gateway->webhook(eventOf(firsts.back())), 200);
        }
        AWAIT(alertedPayments(shop) == u"ref1 ref2 ref3");
        firsts[0].refunds = {{.amountMinor = price / 2, .status = "processed", .createdAt = currentTime()}};
        firsts[1].disputes = {{.status = "awaiting-merchant-feedback", .createdAt = currentTime()}};
        for (int id = 1; id <= 3; ++id) {
            shop.paystack.put(firsts[id - 1]);
            pay(shop, id, fill("second%1", id), price / 2);
            QCOMPARE(gateway->send(fill("/callback?reference=second%1", id)).status, 200);
        }
        QCOMPARE(listOf(shop, "SELECT id FROM orders WHERE status = 'fulfilled'"), "3");
        QCOMPARE(alertedPayments(shop), "ref1 ref2");
    }

    void theSecondHalfClosesTheAlertOfTheFirst() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        const auto gateway = shop.serve();
        shop.addOrder(1, "pending");
        QCOMPARE(gateway->webhook(eventOf(pay(shop, 1, "ref1", price / 2))), 200);
        AWAIT(alertedPayments(shop) == u"ref1");
        QCOMPARE(gateway->webhook(eventOf(pay(shop, 1, "second", price / 2))), 200);
        AWAIT(shop.isIdle());
        QCOMPARE(shop.statusOf(1), "fulfilled");
        QCOMPARE(alertedPayments(shop), "");
    }

    void aPaymentForAFulfilledOrderAlertsUnlessItIsTheOrdersOwn() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        const auto gateway = shop.serve();
        for (int id = 1; id <= 6; ++id) {
            shop.addOrder(id, "fulfilled");
        }
        pay(shop, 1, "ref1");
        shop.paystack.put(with(CliShop::chargeFor(5), [](Charge& first) { first.status = "abandoned"; }));
        Charge partlyRefunded = pay(shop, 6, "ref6");
        partlyRefunded.refunds = {{.amountMinor = 100, .status = "processed", .createdAt = currentTime()}};
        Session(shop.setup()).charges().save({shop.paystack.put(partlyRefunded)}, currentTime());
        for (const Charge& charge :
             {pay(shop, 1, "twice"), pay(shop, 2, "ref2", 1000), pay(shop, 3, "unknown"),
              pay(shop, 4, "ref4"), pay(shop, 5, "retry"), partlyRefunded}) {
            QCOMPARE(gateway->webhook(eventOf(charge)), 200);
        }
        AWAIT(shop.isIdle());
        Session session(shop.setup());
        closeSupersededRefusals(session);
        QCOMPARE(alertedPayments(shop), "ref2 twice unknown");
    }

    void aClickFulfillsAnOrderThatIsPaidThroughItsPaymentData() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        shop.addOrder(1, "pending");
        shop.execute(R"(UPDATE orders SET payment_data = '{"reference":"stored","status":"success"}')");
        shop.paystack.put(makeCharge("stored", {.email = "aunt@example.com"}));
        VERIFY_CONTAINS(shop.serve()->checkout(1).body, "Already paid");
        QCOMPARE(shop.statusOf(1), "fulfilled");
    }

    void anOrderThatSharesAUsedPaymentIsToldNoAmounts() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        shop.addSale(1, "fulfilled");
        shop.addOrder(2, "pending");
        shop.execute(R"(UPDATE orders SET payment_data = '{"reference":"ref1"}' WHERE id = 2)");
        VERIFY_CONTAINS(shop.serve()->checkout(2).body, "Payment needs checking");
    }

    void aClickWhosePaymentIsRefundedDuringTheLockWaitGetsALink() {
        QFETCH_GLOBAL(Dialect, dialect);
        if (dialect == Dialect::Sqlite) {
            QSKIP("SQLite stores no refund while the order is locked.");
        }
        ServedShop shop(dialect);
        shop.addSale(1, "pending");
        const auto gateway = shop.serve();
        Session other(shop.setup());
        std::future<HttpResponse> click;
        {
            const Transaction locking(other.shopConnection());
            other.shop().lockOrders({OrderId("1")});
            click = std::async(std::launch::async, [&] { return gateway->checkout(1); });
            AWAIT(shop.cell("SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND "
                            "datname = current_database()") == u"1");
            QCOMPARE(gateway->webhook(fullRefundOf(1)), 200);
        }
        const HttpResponse answer = click.get();
        VERIFY_CONTAINS(answer.body, "authorization_url");
        QCOMPARE(shop.statusOf(1), "pending");
    }
};

CHARGEONCE_SUITE(NeededPaymentsTest)
#include "needed_payments_test.moc"

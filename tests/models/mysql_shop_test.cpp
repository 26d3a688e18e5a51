#include "models/core/collections.h"
#include "models/fulfillment/rerun.h"
#include "tests/support/default_shop.h"
#include "tests/support/suite.h"

#include <QJsonDocument>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

constexpr auto portVariable = "CHARGEONCE_TEST_MARIADB_PORT";

Order orderOne(const DefaultShop& shop) {
    return Session(shop.setup).shop().ordersById({OrderId("1")}).at(0);
}

} // namespace

/// Runs on MariaDB, and on MySQL 8 if the test servers include it.
class MySqlShopTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() {
        QTest::addColumn<QString>("port");
        QTest::newRow("MariaDB") << serverSetting("MARIADB_PORT");
        if (const QString port = qEnvironmentVariable("CHARGEONCE_TEST_MYSQL_PORT"); !port.isEmpty()) {
            QTest::newRow("MySQL") << port;
        }
    }
    void init() {
        QFETCH_GLOBAL(QString, port);
        qputenv(portVariable, port.toUtf8());
    }

    void anIdleConnectionThatTheServerEndedIsReopened() {
        const TestDatabase database(Dialect::MySql);
        const auto shop = database.connect();
        shop->execute("CREATE TABLE items (id INT)");
        const auto idleOut = [&] {
            const std::int64_t id = shop->integer("SELECT CONNECTION_ID()").value();
            shop->query("SET SESSION wait_timeout = 1", {}, {});
            QTRY_VERIFY_WITH_TIMEOUT(!database.connection().integer(
                                         "SELECT 1 FROM information_schema.processlist WHERE id = ?", {id}),
                                     30'000);
        };
        idleOut();
        shop->execute("INSERT INTO items VALUES (1)");
        idleOut();
        QCOMPARE(shop->integer("SELECT count(*) FROM items"), 1);
    }

    void aCaseInAViewIsReadAndSearched_data() {
        QTest::addColumn<QString>("names");
        for (const char* names : {"utf8mb4", "utf8mb4 COLLATE utf8mb4_unicode_ci", "utf8mb3", "latin1"}) {
            QTest::newRow(names) << names;
        }
    }
    void aCaseInAViewIsReadAndSearched() {
        QFETCH(QString, names);
        DefaultShop shop(Dialect::MySql);
        shop.put({{makeOrder(1, "order_1", {.state = OrderState::Open}), makeOrder(2, "order_2")},
                  {makeCharge("order_1"), makeCharge("order_2", {.age = 5h})}});
        shop.execute("SET NAMES " + names);
        shop.execute(
            "CREATE VIEW sales AS SELECT id, CASE WHEN id > 0 THEN CONCAT('order_', id) END AS "
            "paystack_reference, CASE WHEN id > 0 THEN CONCAT(id, '@example.com') END AS customer_email, "
            "amount, "
            "CASE WHEN status = 'fulfilled' THEN 'fulfilled' ELSE 'pending' END AS status, created_at FROM "
            "orders");
        shop.setup.profile.orders.table = {"sales"};
        Session session(shop.setup);
        Shop& reader = session.shop();
        QCOMPARE(pluck(reader.recentOrders(5, OrderState::Fulfilled), &Order::id), std::vector{OrderId("2")});
        QCOMPARE(reader.ordersByReference({Reference("order_1")}).size(), 1);
        QCOMPARE(reader.ordersByReference({Reference("order_1"), Reference("ọ")}).size(), 1);
        QCOMPARE(reader.ordersByEmail(Email("2@example.com")).size(), 1);
        QCOMPARE(shop.scanned(), "paid_not_fulfilled 500000");
    }

    void floatAmountsAreReadAsWritten_data() {
        QTest::addColumn<QString>("type");
        QTest::addColumn<QString>("amount");
        QTest::addColumn<AmountUnit>("unit");
        QTest::addColumn<qint64>("minor");
        const auto add = [](const char* type, const char* amount, AmountUnit unit, qint64 minor) {
            QTest::addRow("%s %s", type, amount) << type << amount << unit << minor;
        };
        add("FLOAT", "12345.67", AmountUnit::Major, 1'234'567);
        add("FLOAT", "1250500", AmountUnit::Major, 125'050'000);
        add("FLOAT", "1234567", AmountUnit::Minor, 1'234'567);
        add("FLOAT", "123456700", AmountUnit::Minor, 123'456'700);
        add("FLOAT(10, 2)", "599.80", AmountUnit::Major, 59'980);
        add("DOUBLE", "0.1E0 + 0.2E0", AmountUnit::Major, 30);
    }
    void floatAmountsAreReadAsWritten() {
        QFETCH(QString, type);
        QFETCH(QString, amount);
        QFETCH(AmountUnit, unit);
        QFETCH(qint64, minor);
        DefaultShop shop(Dialect::MySql);
        shop.put(makeOrder(1, "order_1"));
        shop.execute("ALTER TABLE orders MODIFY amount " + type);
        shop.execute("UPDATE orders SET amount = " + amount);
        shop.setup.profile.orders.amountUnit = unit;
        QCOMPARE(orderOne(shop).total.value().minor, minor);

        shop.execute(
            "CREATE VIEW sales AS SELECT id, paystack_reference, status, CASE WHEN id > 0 THEN amount END "
            "AS amount FROM orders");
        shop.setup.profile.orders.table = {"sales"};
        QCOMPARE(orderOne(shop).total.value().minor, minor);
    }

    void latin1ColumnsTakeAnyText() {
        DefaultShop shop(Dialect::MySql);
        shop.execute("ALTER TABLE orders CONVERT TO CHARACTER SET latin1");
        shop.execute("ALTER TABLE processed_webhooks CONVERT TO CHARACTER SET latin1");
        Order order = makeOrder(1, "order_1", {.state = OrderState::Open});
        Charge charge = makeCharge("order_1");
        order.email = charge.email = Email("rené@example.com");
        charge.customerName = "Ọlá 🙂";
        shop.put({{order}, {charge, makeCharge("ọ_🙂", {.minor = 700})}});
        Session session(shop.setup);
        QCOMPARE(session.shop().ordersByEmail(order.email).at(0).email, order.email);
        QVERIFY(session.shop().ordersByEmail(Email("ọlá@example.com")).empty());
        QVERIFY(session.shop().markersFor({makeCharge("ọ_🙂")}).empty());
        VERIFY_CONTAINS(shop.scanned(), "orphan_payment 700");

        rerunFulfillment(session, charge.reference, "test");
        QCOMPARE(orderOne(shop).storedPayment, charge.reference);
        const auto stored = QJsonDocument::fromJson(shop.cell("SELECT payment_data FROM orders").toUtf8());
        VERIFY_CONTAINS(stored.toJson(), "Ọlá");
    }

    void aServerThatIsNotOnUtcKeepsEveryInstant() {
        DefaultShop shop(Dialect::MySql);
        const Charge charge = makeCharge("order_1");
        const Order order = makeOrder(1, "order_1", {.state = OrderState::Open});
        shop.execute("SET time_zone = '+00:00'");
        shop.put({{order}, {charge}});
        shop.execute("ALTER TABLE orders MODIFY created_at TIMESTAMP NULL, MODIFY paid_at TIMESTAMP NULL");
        // A global zone would reach the other suites, which share this server.
        const auto inLagos = [&] {
            auto session = std::make_unique<Session>(shop.setup);
            session->shopConnection().query("SET time_zone = '+01:00'", {}, {});
            return session;
        };
        const auto seconds = [](std::optional<Moment> moment) {
            return moment.value().time_since_epoch() / 1s;
        };
        const auto read = [&] { return inLagos()->shop().ordersById({order.id}).at(0); };
        QCOMPARE(seconds(read().createdAt), seconds(order.createdAt));
        QVERIFY(!read().paidAt);

        rerunFulfillment(*inLagos(), charge.reference, "test");
        QCOMPARE(shop.cell("SELECT UNIX_TIMESTAMP(paid_at) FROM orders"), toText(seconds(charge.paidAt)));

        shop.setup.profile.orders.storedTimezone = QTimeZone("Africa/Lagos");
        QCOMPARE(seconds(read().createdAt), seconds(order.createdAt));
        shop.setup.profile.orders.storedTimezone = QTimeZone("Etc/UTC");
        QCOMPARE(seconds(read().createdAt), seconds(order.createdAt) + 3600);
    }
};

CHARGEONCE_SUITE(MySqlShopTest)
#include "mysql_shop_test.moc"

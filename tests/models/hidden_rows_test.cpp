#include "models/session/monitor.h"
#include "models/shop/mirror_updater.h"
#include "tests/support/default_shop.h"
#include "tests/support/suite.h"

using namespace chargeonce;
using namespace chargeonce::test;

class HiddenRowsTest : public QObject {
    Q_OBJECT

private slots:
    void saysWhyOrdersMayBeHidden_data() {
        QTest::addColumn<QString>("statements");
        QTest::addColumn<QString>("reason");
        const QString secured = "ALTER TABLE base ENABLE ROW LEVEL SECURITY;";
        const QString asTable = "ALTER TABLE base RENAME TO orders;";
        const QString policy = "CREATE POLICY %1 ON base AS %2 FOR %3 TO %4 USING (%5);";
        const QString whole = secured + policy.arg("whole", "PERMISSIVE", "SELECT", "reader", "true");
        const QString invoker = "CREATE VIEW %1 WITH (security_invoker = on) AS SELECT * FROM %2;";
        const QString definer = "CREATE VIEW %1 AS SELECT * FROM %2;";
        const QString function = "CREATE FUNCTION sold() RETURNS SETOF base LANGUAGE plpgsql %1 AS "
                                 "'BEGIN RETURN QUERY SELECT * FROM base; END';";
        const QString byReader = "ALTER VIEW orders OWNER TO reader;";
        const QString stale = "CREATE MATERIALIZED VIEW %1 AS SELECT * FROM base;";
        const auto add = [](const char* name, const QString& statements, const QString& reason) {
            QTest::newRow(name) << statements << reason;
        };
        const QString hidden = "row-level security";
        add("plain table", asTable, "");
        add("no policy", secured + asTable, hidden);
        add("some rows", secured + policy.arg("few", "PERMISSIVE", "ALL", "PUBLIC", "id < 5") + asTable,
            hidden);
        add("another's policy", secured + policy.arg("p", "PERMISSIVE", "ALL", "owner", "true") + asTable,
            hidden);
        add("every row", whole + asTable, "");
        add("restricted", whole + policy.arg("r", "RESTRICTIVE", "SELECT", "PUBLIC", "id < 5") + asTable,
            hidden);
        add("own table", secured + "ALTER TABLE base OWNER TO reader;" + asTable, "");
        add("own table, forced",
            secured + "ALTER TABLE base OWNER TO reader, FORCE ROW LEVEL SECURITY;" + asTable, hidden);
        add("exempt owner's view", secured + definer.arg("orders", "base"), "");
        add("subject owner's view", secured + definer.arg("orders", "base") + byReader, hidden);
        add("invoker view", secured + invoker.arg("orders", "base"), hidden);
        add("invoker view, every row", whole + invoker.arg("orders", "base"), "");
        add("invoker view under a view", secured + invoker.arg("v", "base") + definer.arg("orders", "v"),
            hidden);
        add("function", secured + function.arg("") + definer.arg("orders", "sold()"), hidden);
        add("definer function", secured + function.arg("SECURITY DEFINER") + definer.arg("orders", "sold()"),
            "");
        add("markers", asTable + "ALTER TABLE processed_webhooks ENABLE ROW LEVEL SECURITY;",
            "processed_webhooks");
        add("materialized", stale.arg("orders"), "materialized view");
        add("materialized under a view", stale.arg("m") + definer.arg("orders", "m"), "materialized view");
    }
    void saysWhyOrdersMayBeHidden() {
        QFETCH(QString, statements);
        QFETCH(QString, reason);
        DefaultShop shop(Dialect::Postgres);
        shop.put(makeOrder(7, "a"));
        shop.execute("ALTER TABLE orders RENAME TO base");
        shop.execute(fill("DO $do$ BEGIN %1 END $do$", statements));
        shop.setup.profile.shopUrl = shop.database.readOnlyUrl();
        Session session(shop.setup);
        const QString why = session.shop().whyIncomplete();
        VERIFY_CONTAINS(why, reason);
        QCOMPARE(why.isEmpty(), reason.isEmpty());
        // The database itself must agree.
        QCOMPARE(session.shop().ordersById({OrderId("7")}).empty(), reason == "row-level security");
    }

    void aLongSessionNoticesAChange() {
        DefaultShop shop(Dialect::Postgres);
        shop.setup.profile.shopUrl = shop.database.readOnlyUrl();
        Session session(shop.setup);
        QCOMPARE(session.shop().whyIncomplete(), "");
        shop.execute("ALTER TABLE orders ENABLE ROW LEVEL SECURITY");
        QTRY_VERIFY_WITH_TIMEOUT(!session.shop().whyIncomplete().isEmpty(), 30'000);
        shop.execute("ALTER TABLE orders DISABLE ROW LEVEL SECURITY");
        QCOMPARE(session.shop().whyIncompleteNow(), "");
    }

    void hidingAnOrderClosesNoAlert() {
        DefaultShop shop(Dialect::Postgres);
        shop.setup.profile.shopUrl = shop.database.readOnlyUrl();
        shop.put({{makeOrder(1, "order_1", {.state = OrderState::Open})}, {makeCharge("order_1")}});
        QCOMPARE(shop.scanned(), "paid_not_fulfilled 500000");
        shop.execute("ALTER TABLE orders ENABLE ROW LEVEL SECURITY");
        VERIFY_CONTAINS(shop.scanned(), "paid_not_fulfilled 500000");

        // A payment that came meanwhile is judged once every order can be seen.
        shop.paystack.put(makeCharge("stray", {.minor = 700}));
        shop.scanned();
        shop.execute("UPDATE orders SET status = 'fulfilled'");
        shop.execute("ALTER TABLE orders DISABLE ROW LEVEL SECURITY");
        QCOMPARE(shop.scanned(), "orphan_payment 700");
    }

    void aRowThatIsHiddenInMidScanIsNotTakenForDeleted() {
        DefaultShop shop(Dialect::Postgres);
        shop.setup.profile.shopUrl = shop.database.readOnlyUrl();
        shop.put(makeOrder(1, "order_1"));
        Session session(shop.setup);
        MirrorUpdater updater(session.shop(), session.mirror());
        updater.catchUp(ignoreProgress);
        shop.execute("ALTER TABLE orders ENABLE ROW LEVEL SECURITY");
        QCOMPARE(failureOf([&] { updater.refresh({OrderId("1")}, {}); }).kind(), FailureKind::Unreachable);
    }

    void theConsoleIsNotAllClearWhileRowsAreHidden() {
        constexpr int patienceMs = 60'000;
        DefaultShop shop(Dialect::Postgres);
        shop.setup.profile.shopUrl = shop.database.readOnlyUrl();
        shop.execute("DROP TABLE processed_webhooks");
        shop.put({{makeOrder(1, "order_1")}, {makeCharge("order_1")}});
        const Monitor monitor(shop.setup);
        QTRY_VERIFY_WITH_TIMEOUT(monitor.health().isComplete(currentTime()), patienceMs);
        VERIFY_CONTAINS(monitor.health().notes.join(' '), "webhooks.table");

        shop.execute("ALTER TABLE orders ENABLE ROW LEVEL SECURITY");
        QTRY_VERIFY_WITH_TIMEOUT(monitor.health().notChecked.join(' ').contains("row-level"), patienceMs);
        QVERIFY(!monitor.health().isComplete(currentTime()));
        shop.execute("ALTER TABLE orders DISABLE ROW LEVEL SECURITY");
        QTRY_VERIFY_WITH_TIMEOUT(monitor.health().isComplete(currentTime()), patienceMs);
        QCOMPARE(Session(shop.setup).mirror().orderCount(), 1);
    }

    void aPrimaryHidesNothing_data() { addDialectRows(); }
    void aPrimaryHidesNothing() {
        QFETCH(Dialect, dialect);
        DefaultShop shop(dialect);
        QCOMPARE(Session(shop.setup).shop().whyIncomplete(), "");
    }
};

CHARGEONCE_SUITE(HiddenRowsTest)
#include "hidden_rows_test.moc"

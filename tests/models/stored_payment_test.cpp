#include "models/core/collections.h"
#include "models/lookup/current_orders.h"
#include "models/shop/mirror_updater.h"
#include "models/shop/payment_data.h"
#include "tests/support/default_shop.h"
#include "tests/support/suite.h"

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

QString idsOf(const std::vector<Order>& orders) {
    return toTexts(distinct(pluck(orders, &Order::id))).join(' ');
}

/// A payload of a realistic size, which a database stores apart from its row.
QString largePayload(const QString& reference) {
    QString padding;
    for (int number = 0; padding.size() < 8000; ++number) {
        padding += QString::number(qHash(number), 36);
    }
    return fill(R"({"log":"%1","reference":"%2"})", padding, reference);
}

/// As a JSON string.
QByteArray encoded(QByteArray json) {
    return '"' + json.replace('"', "\\\"") + '"';
}

void store(const DefaultShop& shop, int id, const Value& payload) {
    shop.database.connection().execute("UPDATE orders SET payment_data = ? WHERE id = ?", {payload, id});
}

} // namespace

class StoredPaymentTest : public QObject {
    Q_OBJECT

private slots:
    void findsTheReference_data() {
        QTest::addColumn<QByteArray>("content");
        QTest::addColumn<QString>("reference");
        const auto add = [](const char* name, const QByteArray& content, const QString& reference) {
            QTest::newRow(name) << content << reference;
        };
        add("data", R"({"id":1,"metadata":{"reference":"theirs"},"reference":"a_1"})", "a_1");
        add("webhook", R"( {"event":"charge.success","data":{"plan":{},"reference":"a_1"}})", "a_1");
        add("verify", R"({"status":true,"reference":null,"data":{"reference":"a\u003d1"}})", "a=1");
        add("encoded twice", encoded(R"({"data":{"reference":"a_1"}})"), "a_1");
        add("encoded data", R"({"data":)" + encoded(R"({"reference":"a_1"})") + '}', "a_1");
        add("number", R"({"reference":18446744073709551617 })", "18446744073709551617");
        add("latin1", "{\"name\":\"Ren\xe9\",\"reference\":\"a_1\"}", "a_1");
        add("only nested", R"({"metadata":{"reference":"theirs"},"data":[{"reference":"b"}]})", "");
        add("plain string", R"("a_1")", "");
        add("cut short", QByteArray(R"({"reference":"a_1"})").chopped(3), "");
        add("PHP", R"(a:1:{s:9:"reference";s:3:"a_1";})", "");
        add("binary", QByteArray("{\0\xff", 3), "");
        add("empty", "", "");
    }
    void findsTheReference() {
        QFETCH(QByteArray, content);
        QFETCH(QString, reference);
        QCOMPARE(referenceInPaymentData(content).text(), reference);
    }

    void everySourceFindsTheOrder_data() {
        QTest::addColumn<Dialect>("dialect");
        QTest::addColumn<QString>("type");
        for (const auto& [dialect, types] :
             {std::pair(Dialect::Postgres, QStringList{"json", "jsonb", "text", "bytea"}),
              std::pair(Dialect::MySql, QStringList{"json", "text", "blob"}),
              std::pair(Dialect::Sqlite, QStringList{"text", "blob"})}) {
            for (const QString& type : types) {
                QTest::newRow(qPrintable(fill("%1 %2", dialect, type))) << dialect << type;
            }
        }
    }
    void everySourceFindsTheOrder() {
        QFETCH(Dialect, dialect);
        QFETCH(QString, type);
        DefaultShop shop(dialect);
        shop.execute("ALTER TABLE orders DROP COLUMN payment_data");
        shop.execute("ALTER TABLE orders ADD COLUMN payment_data " + type);
        const QStringList payloads{largePayload("T1"), encoded(R"({"data":{"reference":"T2"}})"),
                                   R"({"reference":"T11","note":"T1"})",
                                   type.contains("json") ? "7" : "T1 {"};
        for (int id = 1; id <= 5; ++id) {
            shop.put(makeOrder(id, ""));
        }
        for (int id = 0; const QString& payload : payloads) {
            store(shop, ++id, type.startsWith('b') ? Value(payload.toUtf8()) : Value(payload));
        }
        Session session(shop.setup);
        CurrentOrders current(session.shop(), session.mirror());
        std::vector wanted{Reference("T1"), Reference("T2"), Reference("t11"), Reference()};
        QCOMPARE(idsOf(current.ordersByStoredPayment(wanted)), "1 2");

        MirrorUpdater(session.shop(), session.mirror()).catchUp(ignoreProgress);
        QCOMPARE(idsOf(session.mirror().ordersByStoredPayment(wanted)), "1 2");
        QCOMPARE(session.mirror().ordersById({OrderId("2")}), session.shop().ordersById({OrderId("2")}));

        shop.execute("UPDATE orders SET id = 6 WHERE id = 2");
        QCOMPARE(idsOf(current.ordersByStoredPayment(wanted)), "1 6");
        for (int number = 100; number < 150; ++number) {
            wanted.emplace_back(toText(number));
        }
        QCOMPARE(idsOf(session.shop().ordersByStoredPayment(wanted)), "1 6");
    }

    void changedPayloadQueuesBothReferences_data() { addDialectRows(); }
    void changedPayloadQueuesBothReferences() {
        QFETCH(Dialect, dialect);
        DefaultShop shop(dialect);
        shop.put(makeOrder(1, "own"));
        store(shop, 1, largePayload("T1"));
        Session session(shop.setup);
        MirrorUpdater updater(session.shop(), session.mirror());
        RecheckQueue queue(session.mirror());
        const auto queued = [&] {
            const auto batch = queue.due(currentTime(), 100);
            queue.remove(batch);
            return toTexts(distinct(batch.subjects.references)).join(' ');
        };
        updater.catchUp(ignoreProgress);
        updater.catchUp(ignoreProgress);
        updater.tables().front().sweepOn();
        QCOMPARE(queued(), "");

        store(shop, 1, largePayload("T2"));
        updater.catchUp(ignoreProgress);
        QCOMPARE(queued(), "T1 T2 own");
        store(shop, 1, largePayload("T3"));
        updater.refresh({}, {Reference("T3")});
        QCOMPARE(queued(), "T2 T3 own");
        store(shop, 1, std::nullopt);
        updater.refresh({}, {Reference("T3")});
        QCOMPARE(queued(), "T3 own");
    }
};

CHARGEONCE_SUITE(StoredPaymentTest)
#include "stored_payment_test.moc"

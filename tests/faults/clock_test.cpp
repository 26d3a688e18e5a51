#include "models/core/settled_clock.h"
#include "tests/faults/watched_shop.h"
#include "tests/support/own_redis.h"

using namespace chargeonce;
using namespace chargeonce::test;

class ClockTest : public QObject {
    Q_OBJECT

    static void addJumpRows() {
        QTest::addColumn<int>("days");
        QTest::newRow("forward") << 400;
        QTest::newRow("back") << -400;
    }

private slots:
    void aJumpIsBelievedOnceItHasLasted() {
        const Moment start = ago(0s);
        SettledClock clock;
        QCOMPARE(clock.read(start, 10s), start);
        QCOMPARE(clock.read(start + 1min, 11s), start + 1min);
        QCOMPARE(clock.read(start + 9 * day, 12s), start + 61s);
        QCOMPARE(clock.read(start - 9 * day, 12s + 59min), start + 1s + 60min);
        QCOMPARE(clock.read(start + 1s + 61min, 12s + 60min), start + 1s + 61min);
        QCOMPARE(clock.read(start + 9 * day, 12s + 2h), start + 61s + 2h);
        QCOMPARE(clock.read(start + 9 * day + 1h, 12s + 3h), start + 9 * day + 1h);
    }

    void aScanByAWrongClockIsNoAllClear_data() { addJumpRows(); }
    void aScanByAWrongClockIsNoAllClear() {
        QFETCH(int, days);
        WatchedShop shop;
        Machine machine;
        QCOMPARE(shop.verdict(), "0");
        shop.chargeAgain(1);
        machine.setClockLead(days * day);
        const CliResult scan = shop.json({"scan"});
        VERIFY_STATUS(scan, 3);
        VERIFY_CONTAINS(scan["error"]["message"].toString(),
                        days > 0 ? "clock is 400 days ahead" : "clock is 400 days behind");
        QVERIFY(!shop.json({"scan", "--offline"})["not_checked"].toArray().isEmpty());
        // A customer on the line is still answered.
        QCOMPARE(shop.json({"lookup", "ref1"}).each("findings", "kind"), QStringList{"duplicate_charge"});

        // Nothing that is still to come has been recorded as copied.
        machine.setClockLead(1h);
        QVERIFY(!shop.json({"scan", "--offline"})["not_checked"].toArray().isEmpty());
        machine.setClockLead(0s);
        QCOMPARE(shop.verdict(), "1 duplicate_charge");
    }

    void theConsoleSaysSoAndCatchesUp() {
        WatchedShop shop;
        Machine machine;
        ConsoleProcess console(shop);
        AWAIT_STATE(console, allClear);
        machine.setClockLead(-3h);
        AWAIT_TROUBLE(console, "3 h behind Paystack's");
        machine.setClockLead(40 * day);
        AWAIT_TROUBLE(console, "40 days ahead of Paystack's");
        shop.chargeAgain(1);
        machine.setClockLead(0s);
        AWAIT_STATE(console, oneDuplicate);
    }

    void noKeyRunsTwice_data() {
        QTest::addColumn<bool>("usesRedis");
        QTest::newRow("workspace") << false;
        QTest::newRow("redis") << true;
    }
    void noKeyRunsTwice() {
        QFETCH(bool, usesRedis);
        ServedShop shop(Dialect::Sqlite);
        const OwnRedis redis;
        if (usesRedis) {
            shop.configure(shop.deliveryUrlLine() + fill("[keys]\nstore = \"%1\"", redis.url().toString()));
        }
        Machine machine;
        const auto gateway = shop.serve();
        QByteArrayList keys;
        for (const int days : {0, 400, -400, 0}) {
            machine.setClockLead(days * day);
            keys.append(QByteArray::number(keys.size()));
            for (const QByteArray& key : keys) {
                QCOMPARE(postKeyed(*gateway, key).status, 200);
            }
            QCOMPARE(shop.endpoint.count("/orders"), keys.size());
        }
        AWAIT(gateway->log().contains("The clock has jumped"));
    }

    void noEventOrDeliveryIsStranded_data() { addJumpRows(); }
    void noEventOrDeliveryIsStranded() {
        QFETCH(int, days);
        ServedShop shop(Dialect::Sqlite);
        Machine machine;
        auto gateway = shop.serve();
        shop.endpoint.status = 500;
        machine.setClockLead(days * day);
        QCOMPARE(gateway->webhook(shop.sell(1)), 200);
        QCOMPARE(gateway->webhook(R"({"event":"transfer.success","data":{"id":7}})"), 200);
        AWAIT(shop.endpoint.count() >= 1 && shop.endpoint.count("/webhooks/paystack") >= 1);
        machine.setClockLead(0s);
        // An attempt fails after the jump too, and is no reason to give up.
        AWAIT(shop.endpoint.count() >= 2 && shop.endpoint.count("/webhooks/paystack") >= 2);
        shop.endpoint.status = 200;
        AWAIT(shop.isIdle());
        QCOMPARE(shop.cell("SELECT state FROM @deliveries"), "done");
        QCOMPARE(shop.cell("SELECT count(*) FROM @webhook_events WHERE state = 'done'"), "2");
    }

    void workFromAGatewayWhoseClockWasAheadIsTakenUp() {
        ServedShop shop(Dialect::Sqlite);
        Machine machine;
        machine.setClockLead(400 * day);
        shop.endpoint.status = 500;
        auto gateway = shop.serve();
        QCOMPARE(gateway->webhook(shop.sell(1)), 200);
        AWAIT(shop.endpoint.count() >= 1);
        gateway->kill();
        machine.setClockLead(0s);
        shop.endpoint.status = 200;
        gateway = shop.serve();
        AWAIT(shop.cell("SELECT state FROM @deliveries") == u"done");
    }
};

CHARGEONCE_SUITE(ClockTest)
#include "clock_test.moc"

#include "tests/cli/cli_shop.h"
#include "tests/support/suite.h"

#include <QFileInfo>

using namespace chargeonce;
using namespace chargeonce::test;

class RepairTest : public QObject {
    Q_OBJECT

    static QStringList fulfill(const QString& reference) {
        return {"--json", "fulfill", reference, "--reason", "The customer wrote in", "--yes"};
    }

private slots:
    void sixteenProcessesFulfillOnce_data() {
        QTest::addColumn<Dialect>("dialect");
        QTest::addColumn<bool>("isShared");
        QTest::newRow("SQLite") << Dialect::Sqlite << false;
        QTest::newRow("SQLite, installed") << Dialect::Sqlite << true;
        QTest::newRow("PostgreSQL") << Dialect::Postgres << false;
        QTest::newRow("PgBouncer, installed") << Dialect::Postgres << true;
        QTest::newRow("MariaDB") << Dialect::MySql << false;
    }
    void sixteenProcessesFulfillOnce() {
        QFETCH(Dialect, dialect);
        QFETCH(bool, isShared);
        CliShop shop(dialect);
        shop.addSale(1, "pending");
        // The database itself counts how often the order is written.
        Connection& owner = shop.database.connection();
        owner.execute("CREATE TABLE shipments (order_id INTEGER)");
        const QString ship = "BEGIN INSERT INTO shipments VALUES (NEW.id);";
        if (dialect == Dialect::Postgres) {
            owner.execute(fill(
                "CREATE FUNCTION ship() RETURNS trigger LANGUAGE plpgsql AS '%1 RETURN NEW; END'", ship));
        }
        owner.execute("CREATE TRIGGER ship AFTER UPDATE ON orders FOR EACH ROW " +
                      (dialect == Dialect::Postgres ? "EXECUTE FUNCTION ship()" : ship + " END"));
        if (isShared) {
            shop.writeProfile(shop.database.pooledUrl(), true);
            const CliResult installed = shop.run({"install"});
            VERIFY_STATUS(installed, 0);
        }

        std::array<std::unique_ptr<CliProcess>, 16> processes;
        std::ranges::generate(processes, [&] { return shop.start(fulfill("ref1")); });
        QStringList outcomes;
        for (const auto& process : processes) {
            const CliResult result = process->finish();
            VERIFY_STATUS(result, 0);
            outcomes.append(result["outcome"].toString());
        }
        QCOMPARE(outcomes.count("fulfilled"), 1);
        QCOMPARE(outcomes.count("already_fulfilled"), 15);
        QCOMPARE(owner.integer("SELECT count(*) FROM shipments"), 1);
        QCOMPARE(owner.integer("SELECT count(*) FROM processed_webhooks"), 1);
        QCOMPARE(owner.text("SELECT status FROM orders WHERE paid_at IS NOT NULL").value(), "fulfilled");
        QCOMPARE(shop.json({"audit"}).each("entries", "outcome").count("fulfilled"), 1);
    }

    void refusesAndLeavesTheOrderAlone_data() { addDialectRows(); }
    void refusesAndLeavesTheOrderAlone() {
        QFETCH(Dialect, dialect);
        CliShop shop(dialect);
        const auto addOpenOrder = [&](int id, const std::function<void(Charge&)>& alter) {
            shop.addOrder(id, "pending");
            Charge charge = CliShop::chargeFor(id);
            alter(charge);
            shop.paystack.put(charge);
        };
        addOpenOrder(1, [](Charge& charge) { charge.amount.minor -= 2; });
        addOpenOrder(2, [](Charge& charge) {
            charge.status = "abandoned";
            charge.paidAt.reset();
        });
        addOpenOrder(3, [](Charge& charge) {
            charge.status = "reversed";
            charge.refunds = {
                {.amountMinor = 500'000, .status = "processed", .createdAt = currentTime() - 5min}};
        });
        shop.addSale(4, "cancelled");
        addOpenOrder(5, [](Charge& charge) { charge.amount.currency = Currency::parse("GHS").value(); });
        shop.addOrder(6, "pending");
        shop.paystack.put(CliShop::chargeFor(7));

        const QStringList before = shop.snapshot();
        const QStringList outcomes{"amount_mismatch", "not_paid", "not_paid",       "not_open",
                                   "amount_mismatch", "not_paid", "order_not_found"};
        for (qsizetype index = 0; index < outcomes.size(); ++index) {
            const CliResult result = shop.run(fulfill(fill("ref%1", index + 1)));
            VERIFY_STATUS(result, 1);
            QCOMPARE(result["outcome"].toString(), outcomes[index]);
        }
        QCOMPARE(shop.snapshot(), before);
    }

    void changesNothingWithoutYesAReasonWriteAccessAndPaystack() {
        CliShop shop(Dialect::Postgres);
        shop.addSale(1, "pending");
        const QStringList before = shop.snapshot();

        CliResult result = shop.json({"fulfill", "ref1", "--reason", "Checking"});
        VERIFY_STATUS(result, 0);
        QCOMPARE(result["outcome"].toString(), "would_fulfill");
        VERIFY_CONTAINS(shop.run({"fulfill", "ref1", "--reason", "Checking"}).output, "nothing was changed");
        result = shop.run({"fulfill", "ref1", "--yes", "--reason", " "});
        VERIFY_STATUS(result, 2);

        for (const bool writable : {false, true}) {
            shop.writeProfile(shop.database.readOnlyUrl(), writable);
            result = shop.run(fulfill("ref1"));
            VERIFY_STATUS(result, 1);
            VERIFY_CONTAINS(result.errors, writable ? "a login that may write" : "writable = true");
        }
        shop.writeProfile(shop.database.url(), true);
        {
            const Transaction holder(shop.database.connection());
            shop.database.connection().integer("SELECT id FROM orders FOR UPDATE");
            result = shop.run(fulfill("ref1"));
            VERIFY_STATUS(result, 1);
            QCOMPARE(result["outcome"].toString(), "busy");
        }
        shop.paystack.setOutage(true);
        result = shop.run(fulfill("ref1"));
        VERIFY_STATUS(result, 3);
        QCOMPARE(shop.snapshot(), before);
    }

    void aRepairClosesItsAlertAndAsksForDelivery() {
        CliShop shop;
        shop.addSale(1, "pending");
        QCOMPARE(shop.json({"scan"}).each("findings", "kind"), QStringList{"paid_not_fulfilled"});
        QCOMPARE(shop.run(fulfill("ref1")).status, 0);
        CliResult result = shop.json({"scan"});
        QCOMPARE(result.each("findings", "kind"), QStringList{"delivery_unconfirmed"});
        result = shop.run({"alert", "confirm-delivery", result.each("findings", "id").first(), "--reason",
                           "Sent by courier"});
        VERIFY_STATUS(result, 0);
        result = shop.json({"scan"});
        VERIFY_STATUS(result, 0);
        QCOMPARE(shop.json({"audit"}).each("entries", "reason"),
                 QStringList({"Sent by courier", "The customer wrote in"}));
    }

    void theDemoCanBeRepairedByReplay() {
        CliProcess demo({"--json", "demo", "--no-gateway", "--trouble", "lost_webhook"});
        QVERIFY(demo.waitForReadyRead(120'000));
        const CliResult started{.output = demo.readAllStandardOutput()};
        const QString profile = started["profile"].toString();
        const auto run = [&](const QStringList& arguments) {
            return CliProcess(QStringList{"--json", "--profile", profile} + arguments,
                              {.paystackKey = Secret(started["paystack_key"].toString().toUtf8())})
                .finish();
        };
        const auto isTroubled = [&] {
            return run({"scan"}).each("findings", "customer").contains("trouble1@example.com");
        };
        QTRY_VERIFY_WITH_TIMEOUT(isTroubled(), 60'000);

        const QStringList replay{"replay", "--from", QDate::currentDate().addDays(-2).toString(Qt::ISODate),
                                 "--reason", "Outage"};
        CliResult result = run(replay);
        VERIFY_STATUS(result, 1); // One order's handler crashed, and would ignore a replay.
        QVERIFY(!result["need_fulfill"].toArray().isEmpty());
        const qsizetype due = result.each("results", "outcome").count("would_fulfill");
        const QStringList references = result.each("results", "reference");
        QVERIFY(due > 0);
        QVERIFY(isTroubled());
        result = run(replay + QStringList{"--yes"});
        const QStringList outcomes = result.each("results", "outcome");
        QCOMPARE(outcomes.count("fulfilled"), due);
        QVERIFY(!isTroubled());
        QCOMPARE(run({"replay", references.at(outcomes.indexOf("fulfilled")), "--reason", "Again", "--yes"})
                     .each("results", "outcome"),
                 QStringList{"already_fulfilled"});

        result = run({"keys", "list", "--state", "completed", "--limit", "3"});
        QCOMPARE(result.each("keys", "state"), QStringList(3, "completed"));
        QVERIFY(result["last_24_hours"]["hit_rate"].toDouble() > 0);

        demo.terminate();
        QCOMPARE(demo.finish().status, 0);
        QVERIFY(!QFileInfo::exists(profile));
    }
};

CHARGEONCE_SUITE(RepairTest)
#include "repair_test.moc"

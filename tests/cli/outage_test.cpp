#include "tests/cli/node_handler.h"
#include "tests/support/staged_outage.h"
#include "tests/support/suite.h"

using namespace chargeonce;
using namespace chargeonce::test;

class OutageTest : public QObject {
    Q_OBJECT

    static void pointAt(const CliShop& shop, const QString& endpoint) {
        shop.writeProfile(shop.database.url(), true, fill("[webhooks]\nendpoint = \"%1\"", endpoint));
    }

private slots:
    void replayAgainstAMerchantsHandler_data() {
        QTest::addColumn<QString>("flaw");
        QTest::newRow("as it is") << "";
        QTest::newRow("crash") << "crash";
    }
    void replayAgainstAMerchantsHandler() {
        QFETCH(QString, flaw);
        if (!NodeHandler::isAvailable()) {
            QSKIP(NodeHandler::needs);
        }
        CliShop shop(Dialect::Postgres);
        shop.addSale(1, "pending");
        const NodeHandler handler(shop, flaw);
        pointAt(shop, handler.endpoint());
        QTRY_VERIFY_WITH_TIMEOUT(!handler.deliveries().isEmpty(), 60'000);
        const CliResult result = shop.json({"replay", "ref1", "--reason", "Lost", "--yes"});
        VERIFY_STATUS(result, flaw.isEmpty() ? 0 : 1);
        QCOMPARE(handler.deliveries(), flaw.isEmpty() ? R"({"ref1":1})" : "{}");
        VERIFY_CONTAINS(result.each("results", "summary").at(0),
                        flaw.isEmpty() ? "fulfilled order 1" : "HTTP 200");
    }

    /// CHARGEONCE_OUTAGE_ORDERS=5000 runs it at full size.
    void aKilledRunCarriesOn_data() {
        QTest::addColumn<QString>("command");
        QTest::newRow("replay") << "replay";
        QTest::newRow("fulfill") << "fulfill";
    }
    void aKilledRunCarriesOn() {
        QFETCH(QString, command);
        const int orders = qEnvironmentVariable("CHARGEONCE_OUTAGE_ORDERS", "120").toInt();
        CliShop shop(Dialect::Postgres);
        const StagedOutage outage(shop, orders);
        pointAt(shop, outage.endpoint().toString());
        if (command == u"fulfill") {
            QCOMPARE(shop.run({"install"}).status, 0);
        }
        const QJsonValue window = shop.json({"outages"})["outages"][0];
        const auto first =
            shop.start({command, "--from", window["from"].toString(), "--to", window["to"].toString(),
                        "--rate", toText(std::min(orders / 4, 200)), "--reason", "Outage", "--yes"});
        QTRY_VERIFY_WITH_TIMEOUT(outage.fulfilledCount() >= orders * 4 / 10 ||
                                     first->state() == QProcess::NotRunning,
                                 60'000 + orders * 100);
        first->kill();
        const CliResult killed = first->finish();
        VERIFY_STATUS(killed, -1);
        QVERIFY(outage.fulfilledCount() < outage.eligibleCount());

        const QTemporaryDir folder;
        const auto resumed =
            shop.start({"--json", "run", "resume", "1", "--out", folder.filePath("run.csv")});
        resumed->waitForFinished(60'000 + orders * 100);
        const CliResult result = resumed->finish();
        VERIFY_STATUS(result, 1); // The refusals still need someone.
        QCOMPARE(result["run"]["state"].toString(), "finished");
        QCOMPARE(result["counts"]["repaired"].toInt(), outage.eligibleCount());
        QCOMPARE(result["counts"]["refused"].toInt(), orders - outage.eligibleCount());
        QCOMPARE(outage.faults(), "");
        QCOMPARE(outage.received, command == u"replay" ? outage.eligibleCount() : 0);
        QVERIFY(!shop.json({"audit", "--limit", "100000"}).each("entries", "outcome").contains(QString()));
        QFile exported(folder.filePath("run.csv"));
        QVERIFY(exported.open(QFile::ReadOnly));
        QCOMPARE(exported.readAll().count("Repaired"), outage.eligibleCount());
    }

    void anInterruptPausesAndBadChoicesAreRefused() {
        CliShop shop;
        const StagedOutage outage(shop, 100);
        pointAt(shop, outage.endpoint().toString());
        for (const QStringList& choice : {QStringList{},
                                          {"ref1", "--alerts", "paid_not_fulfilled"},
                                          {"--alerts", "late"},
                                          {"ref1", "--event", "all"},
                                          {"ref1", "ref2", "--rate", "0"},
                                          {"ref1", "ref2", "--out", "run.doc"},
                                          {"--from", "9:15"}}) {
            const CliResult refused = shop.run(QStringList{"replay", "--reason", "Outage", "--yes"} + choice);
            VERIFY_STATUS(refused, 2);
        }
        const CliResult preview =
            shop.start({"--json", "fulfill", "-", "--reason", "Look"})->finish("ref1\nref7");
        QCOMPARE(preview.each("results", "outcome"), QStringList({"would_fulfill", "not_open"}));
        QCOMPARE(outage.received + outage.fulfilledCount(), 0);

        const auto running = shop.start({"--json", "replay", "--alerts", "paid_not_fulfilled", "--rate", "3",
                                         "--sign", "--reason", "Outage", "--yes"});
        QTRY_VERIFY_WITH_TIMEOUT(outage.received > 0, 60'000);
        running->terminate();
        const CliResult paused = running->finish();
        VERIFY_STATUS(paused, 1);
        QCOMPARE(paused["run"]["state"].toString(), "paused");
        QCOMPARE(paused["counts"]["repaired"].toInt(), outage.received);
        QCOMPARE(shop.run({"run", "cancel", "1"}).status, 0);
        QCOMPARE(shop.json({"run", "list"}).each("runs", "state"), QStringList{"cancelled"});
        VERIFY_CONTAINS(shop.run({"run", "resume", "1"}).errors, "is over");
    }
};

CHARGEONCE_SUITE(OutageTest)
#include "outage_test.moc"

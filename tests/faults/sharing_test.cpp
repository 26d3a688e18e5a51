#include "tests/faults/watched_shop.h"

using namespace chargeonce;
using namespace chargeonce::test;

/// The shop's database, and a workspace that several consoles use.
class SharingTest : public QObject {
    Q_OBJECT

private slots:
    void aDatabaseLostMidStreamClosesNoAlert() {
        WatchedShop shop(Dialect::Postgres);
        shop.chargeAgain(1);
        shop.execute(
            "INSERT INTO orders (id, paystack_reference, amount, currency, status, created_at) SELECT n, "
            "'unpaid' || n, 100, 'NGN', 'pending', now() FROM generate_series(2, 3000) AS n");
        // While the fuse is in, the server ends the connection of whoever reads order 2,500.
        shop.execute("CREATE TABLE fuse AS SELECT 2500 AS id");
        shop.execute("CREATE VIEW fused AS SELECT * FROM orders WHERE CASE WHEN id = (SELECT id FROM fuse) "
                     "THEN pg_terminate_backend(pg_backend_pid()) AND pg_sleep(1) IS NULL ELSE true END");
        shop.writeProfile(shop.database.url(), false, "[orders]\ntable = \"fused\"");
        for (const char* mirror : {"new", "built"}) {
            shop.execute("UPDATE fuse SET id = 2500");
            const CliResult scan = shop.json({"scan"});
            QVERIFY2(scan.status == 3, mirror);
            VERIFY_CONTAINS(scan["error"]["message"].toString(), "was lost");
            ConsoleProcess console(shop);
            AWAIT_TROUBLE(console, "was lost");
            shop.execute("UPDATE fuse SET id = 0");
            AWAIT_STATE(console, oneDuplicate);
            QVERIFY(!console.history().contains(allClear));
            const CliResult whole = shop.json({"scan"});
            QCOMPARE(WatchedShop::verdictOf(whole), "1 duplicate_charge");
            VERIFY_CONTAINS(whole["coverage"].toString(), "3,000 orders");
        }
    }

    void twoConsolesShareAlertsAndOutliveEachOther_data() {
        QTest::addColumn<Dialect>("dialect");
        QTest::addColumn<bool>("sharesMirror");
        QTest::newRow("one profile, SQLite") << Dialect::Sqlite << true;
        QTest::newRow("two profiles, PostgreSQL") << Dialect::Postgres << false;
    }
    void twoConsolesShareAlertsAndOutliveEachOther() {
        QFETCH(Dialect, dialect);
        QFETCH(bool, sharesMirror);
        WatchedShop shop(dialect);
        QString otherProfile = shop.profilePath();
        if (!sharesMirror) {
            VERIFY_STATUS(shop.run({"install"}), 0);
            QVERIFY(QFile::copy(shop.profilePath(), otherProfile.replace(".toml", "-other.toml")));
        }
        shop.chargeAgain(1);
        auto first = std::make_unique<ConsoleProcess>(shop);
        ConsoleProcess second(otherProfile, shop.secrets);
        AWAIT_STATE(*first, oneDuplicate);
        AWAIT_STATE(second, oneDuplicate);

        const QString alert = shop.json({"scan", "--offline"}).each("findings", "id").join(' ');
        VERIFY_STATUS(shop.run({"alert", "dismiss", alert, "--reason", "Agreed with the customer"}), 0);
        AWAIT_STATE(*first, allClear);
        AWAIT_STATE(second, allClear);

        shop.addSale(2, "fulfilled");
        shop.chargeAgain(2);
        first.reset();
        AWAIT_STATE(second, oneDuplicate);
        first = std::make_unique<ConsoleProcess>(shop);
        AWAIT_STATE(*first, oneDuplicate);
        QCOMPARE(shop.json({"alert", "show", alert})["alert"]["state"].toString(), "dismissed");
    }
};

CHARGEONCE_SUITE(SharingTest)
#include "sharing_test.moc"

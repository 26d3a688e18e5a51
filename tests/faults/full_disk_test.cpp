#include "models/core/platform.h"
#include "tests/faults/watched_shop.h"

#include <QDir>

using namespace chargeonce;
using namespace chargeonce::test;

class FullDiskTest : public QObject {
    Q_OBJECT

    static QString folderOf(const WatchedShop& shop, const QString& store) {
        const QString folder =
            store == u"mirror" ? shop.cacheFolder() : QFileInfo(shop.workspaceFile()).absolutePath();
        return QDir().mkpath(folder) ? folder : QString();
    }

    static void addStoreRows() {
        QTest::addColumn<QString>("store");
        QTest::newRow("workspace") << "workspace";
        QTest::newRow("mirror") << "mirror";
    }

private slots:
    void aScanSaysSoWhereverTheDiskFills_data() { addStoreRows(); }
    void aScanSaysSoWhereverTheDiskFills() {
        QFETCH(QString, store);
        WatchedShop shop;
        Machine machine;
        // The first round creates the files, and the second changes them.
        for (const QString expected : {"1 duplicate_charge", "1 duplicate_charge duplicate_charge"}) {
            const int order = static_cast<int>(expected.size());
            shop.addSale(order, "fulfilled");
            shop.chargeAgain(order);
            for (std::int64_t freeBytes = 0;; freeBytes = (freeBytes * 3 / 2) + 20'000) {
                machine.fillDisk(folderOf(shop, store), freeBytes);
                const CliResult scan = shop.json({"scan"});
                if (scan.status == 1 && freeBytes > 0) {
                    QCOMPARE(WatchedShop::verdictOf(scan), expected);
                    break;
                }
                VERIFY_STATUS(scan, 3);
                VERIFY_CONTAINS(scan["error"]["message"].toString(), "disk space");
            }
        }
    }

    void theConsoleSaysSoAndCatchesUp_data() { addStoreRows(); }
    void theConsoleSaysSoAndCatchesUp() {
        QFETCH(QString, store);
        WatchedShop shop;
        Machine machine;
        ConsoleProcess console(shop);
        AWAIT_STATE(console, allClear);
        machine.fillDisk(folderOf(shop, store));
        shop.chargeAgain(1);
        AWAIT_TROUBLE(console, "disk space");
        machine.freeDisk();
        AWAIT_STATE(console, oneDuplicate);
    }

    void theGatewayTakesOnlyWhatItCanStore() {
        ServedShop shop(Dialect::Sqlite);
        constexpr int orders = 20;
        QByteArrayList events;
        for (int id = 0; id < orders; ++id) {
            events.append(shop.sell(id));
        }
        Machine machine;
        auto gateway = shop.serve();
        QCOMPARE(postKeyed(*gateway, "before").status, 200);

        machine.fillDisk(QFileInfo(shop.database.url().database).absolutePath(), 150'000);
        QByteArrayList refused;
        for (const QByteArray& event : events) {
            if (const int status = gateway->webhook(event); status != 200) {
                QCOMPARE(status, 503);
                refused.append(event);
            }
        }
        QVERIFY(!refused.isEmpty() && refused.size() < orders);
        QCOMPARE(postKeyed(*gateway, "during").status, 503);
        QCOMPARE(shop.endpoint.count("/orders"), 1);
        AWAIT(gateway->log().contains("disk space"));

        machine.freeDisk();
        for (const QByteArray& event : refused) {
            QCOMPARE(gateway->webhook(event), 200);
        }
        AWAIT(postKeyed(*gateway, "during").status == 200);
        QCOMPARE(postKeyed(*gateway, "before").header("idempotent-replayed"), "true");
        QCOMPARE(shop.endpoint.count("/orders"), 2);
        AWAIT(shop.isIdle());
        QCOMPARE(shop.cell("SELECT count(*) FROM orders WHERE status = 'fulfilled'"), toText(orders));
        QCOMPARE(shop.cell("SELECT count(*) FROM @deliveries WHERE state = 'done'"), toText(orders));
    }
};

CHARGEONCE_SUITE(FullDiskTest)
#include "full_disk_test.moc"

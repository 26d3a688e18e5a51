#include "models/core/collections.h"
#include "models/shop/table_reader.h"
#include "tests/support/default_shop.h"
#include "tests/support/suite.h"

using namespace chargeonce;
using namespace chargeonce::test;

class TableReaderTest : public QObject {
    Q_OBJECT

private slots:
    void aSqliteShopCanCommitWhileItIsRead_data() {
        QTest::addColumn<QString>("definition");
        QTest::addColumn<QString>("key");
        QTest::addColumn<bool>("isView");
        const auto add = [](const char* name, const QString& definition, const QString& key,
                            bool isView = false) { QTest::newRow(name) << definition << key << isView; };
        add("integer key", "(id INTEGER PRIMARY KEY, %1)", "i - 50");
        add("text key", "(id TEXT COLLATE NOCASE PRIMARY KEY, %1)", "CASE WHEN i > 3 THEN '''?%1' || i END");
        add("without rowid", "(id TEXT PRIMARY KEY, %1) WITHOUT ROWID", "hex(i)");
        add("no index, and repeats", "(id INT, %1)", "i / 3");
        add("view", "(id INTEGER PRIMARY KEY, %1)", "i", true);
    }
    void aSqliteShopCanCommitWhileItIsRead() {
        QFETCH(QString, definition);
        QFETCH(QString, key);
        QFETCH(bool, isView);
        constexpr int rowCount = 7000;
        DefaultShop shop;
        shop.execute("CREATE TABLE sales " +
                     definition.arg("paystack_reference TEXT, status TEXT, created_at INT"));
        shop.execute("WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 7000) "
                     "INSERT INTO sales SELECT " +
                     key + ", 'r' || i, 'pending', i * 11 % 7000 FROM n");
        shop.execute("CREATE VIEW shown AS SELECT * FROM sales");
        shop.setup.profile.orders.table = {isView ? "shown" : "sales"};
        Session session(shop.setup);
        Connection& reader = session.shopConnection();
        const OrdersTable& table = session.shop().layout().orders();
        const auto checkout = shop.database.connect({.access = Access::ReadWrite, .lockTimeout = 0s});

        QStringList references;
        readRows(reader, table, "paystack_reference", [&](const Row& row) {
            references.append(row.text(0));
            if (references.size() % 500 == 1) {
                // Were the whole table read under one lock, this would be refused.
                checkout->execute("UPDATE sales SET status = ?", {toText(references.size())});
            }
        });
        QCOMPARE(references.size(), rowCount);
        QCOMPARE(references.removeDuplicates(), 0);
        QCOMPARE(countRows(reader, table), rowCount);
        QCOMPARE(session.shop().ordersByReference({Reference("r4"), Reference("r6999")}).size(), 2);

        QStringList highest;
        readHighestRows(reader, table, "created_at", *table.createdAt, 3,
                        [&](const Row& row) { highest.append(row.text(0)); }, "created_at <> ?", {6998});
        QCOMPARE(highest.join(' '), "6999 6997 6996");
    }
};

CHARGEONCE_SUITE(TableReaderTest)
#include "table_reader_test.moc"

#include "models/storage/schema.h"
#include "tests/support/suite.h"
#include "tests/support/test_database.h"

using namespace chargeonce;
using test::failureOf;
using test::TestDatabase;

class StorageTest : public QObject {
    Q_OBJECT

    std::unique_ptr<TestDatabase> m_database;
    std::unique_ptr<Connection> m_shop;

    std::int64_t count(const QString& condition = "1 = 1", const Values& values = {}) {
        return m_shop->integer("SELECT count(*) FROM items WHERE " + condition, values).value();
    }
    void add(int id, const QString& name = "item") {
        m_shop->execute("INSERT INTO items (id, name) VALUES (?, ?)", {id, name});
    }
    QString byDialect(const QString& sqlite, const QString& postgres, const QString& mysql) const {
        return m_shop->dialect() == Dialect::Sqlite  ? sqlite
               : m_shop->dialect() == Dialect::MySql ? mysql
                                                     : postgres;
    }

private slots:
    void initTestCase_data() {
        QTest::addColumn<Dialect>("dialect");
        QTest::addColumn<bool>("isPooled");
        QTest::newRow("SQLite") << Dialect::Sqlite << false;
        QTest::newRow("PostgreSQL") << Dialect::Postgres << false;
        QTest::newRow("PgBouncer") << Dialect::Postgres << true;
        QTest::newRow("MariaDB") << Dialect::MySql << false;
    }
    void init() {
        QFETCH_GLOBAL(Dialect, dialect);
        QFETCH_GLOBAL(bool, isPooled);
        m_database = std::make_unique<TestDatabase>(dialect);
        m_shop = makeConnection(
            isPooled ? m_database->pooledUrl() : m_database->url(),
            {.password = m_database->password(), .access = Access::ReadWrite, .lockTimeout = 200ms});
        m_shop->execute(
            fill("CREATE TABLE items (id BIGINT PRIMARY KEY, name VARCHAR(200), size BIGINT, body %1)",
                 byDialect("BLOB", "BYTEA", "LONGBLOB")));
    }
    void cleanup() {
        m_shop.reset();
        m_database.reset();
    }

    void valuesComeBackAsTheyWent() {
        const QString name = "₦ 😀 it's \"so\" \\' ? $1 %1 {a,b}";
        const QByteArray body = QByteArray("\0\xff'\\", 4).repeated(500'000);
        const TransactionId id{18446744073709551615ULL};
        m_shop->insertRows("INSERT INTO items (id, name, size, body)",
                           {{id, name, std::nullopt, body}, {2, QString(), 0, QByteArray()}});
        const auto cells = m_shop->rows(
            "SELECT id, name, size, body, '?', body IS NULL FROM items ORDER BY id", {}, [](const Row& row) {
                return std::tuple(row.integer(0), row.text(1), row.optionalInteger(2), row.blob(3),
                                  row.text(4), row.integer(5));
            });
        QVERIFY(cells.at(0) == std::tuple(-1, name, std::nullopt, body, "?", 0));
        QVERIFY(cells.at(1) == std::tuple(2, "", 0, "", "?", 0));
        QCOMPARE(count("name = ''"), 1);
        QCOMPARE(count("name IN ?", {QStringList{name, "NULL"}}), 1);
        QCOMPARE(failureOf([&] { m_shop->integer("SELECT '12.5'"); }).kind(), FailureKind::Invalid);
    }

    void matchesLists() {
        add(1, "10");
        add(2, "20");
        add(3, "30");
        QCOMPARE(count("id IN ? AND name <> ?", {Value::Integers{1, 3, 9}, "30"}), 1);
        QCOMPARE(count("id IN ?", {QStringList{"1", "2"}}), 2);
        QCOMPARE(count("name NOT IN ?", {QStringList{"10"}}), 2);
        QCOMPARE(count("name IN ?", {QStringList()}), 0);
        QCOMPARE(count("id NOT IN ?", {Value::Integers()}), 3);
        if (m_shop->dialect() == Dialect::Sqlite) {
            const auto plan = m_shop->rows("EXPLAIN QUERY PLAN SELECT name FROM items WHERE id IN ?",
                                           {QStringList{"1"}}, [](const Row& row) { return row.text(3); });
            VERIFY_CONTAINS(plan.at(0), "SEARCH items USING INDEX");
        }
    }

    void pagesThroughEveryRowOnce() {
        std::vector<Values> rows;
        rows.reserve(12'000);
        for (int id = 0; id < 12'000; ++id) {
            rows.push_back({id, id % 7});
        }
        m_shop->insertRows("INSERT INTO items (id, size)", rows);
        Connection::Listing listing{
            .columns = "size, id", .table = "items", .sortKey = "size", .tieBreak = "id"};
        listing.where("id < ? OR id >= ?", {1000, 10'000});
        std::vector<PageCursor> seen;
        PageRequest request{.limit = 500};
        int pages = 0;
        do {
            const auto page = m_shop->page(
                listing, request, [](const Row& row) { return PageCursor{row.integer(0), row.integer(1)}; });
            seen.insert(seen.end(), page.rows.begin(), page.rows.end());
            request.after = page.next;
            ++pages;
        } while (request.after);
        QCOMPARE(pages, 6);
        QCOMPARE(seen.size(), 3000U);
        QVERIFY(std::ranges::adjacent_find(seen, std::less_equal()) == seen.end());

        const auto stop = [](const Row& /*row*/) { throw Failure(FailureKind::Cancelled, "Enough."); };
        QCOMPARE(failureOf([&] { m_shop->query("SELECT * FROM items", {}, stop); }).message(), "Enough.");
        QCOMPARE(count(), 12'000);
    }

    void aLaterPageNeverVisitsTheRowsBeforeIt() {
        const TestDatabase database(Dialect::Sqlite);
        Connection& connection = database.connection();
        connection.execute("CREATE TABLE dated (id INTEGER PRIMARY KEY, at INTEGER)");
        connection.execute("CREATE INDEX by_time ON dated (at)");
        connection.execute("INSERT INTO dated VALUES (1, 10), (2, 20), (3, 30)");
        Connection::Listing listing{.columns = "id", .table = "dated", .sortKey = "at", .tieBreak = "id"};
        // This overflows on the newest row.
        listing.where("at < ? AND abs(-9223372036854775807 - (at = 30)) > 0", {100});
        const auto page = connection.page(listing, {.after = PageCursor{20, 2}},
                                          [](const Row& row) { return row.integer(0); });
        QCOMPARE(page.rows, std::vector<std::int64_t>{1});
    }

    void countsMatchedRowsAndReturnsThem() {
        add(1);
        QCOMPARE(m_shop->execute("UPDATE items SET name = 'item' WHERE id = ?", {1}), 1);
        QCOMPARE(m_shop->execute("UPDATE items SET name = 'item' WHERE id = ?", {2}), 0);
        std::int64_t returned = 0;
        QCOMPARE(m_shop->execute("DELETE FROM items RETURNING id", {},
                                 [&](const Row& row) { returned = row.integer(0); }),
                 1);
        QCOMPARE(returned, 1);
    }

    void keepsAllOfATransactionOrNone() {
        {
            const Transaction abandoned(*m_shop);
            add(1);
        }
        {
            Transaction spoiled(*m_shop);
            add(2);
            QCOMPARE(failureOf([&] { add(2); }).kind(), FailureKind::Refused);
            VERIFY_CONTAINS(failureOf([&] { spoiled.commit(); }).message(), "none of it was kept");
        }
        {
            Transaction outer(*m_shop);
            {
                const Transaction inner(*m_shop);
                add(3);
            }
            VERIFY_CONTAINS(failureOf([&] { outer.commit(); }).message(), "none of it was kept");
        }
        QCOMPARE(count(), 0);
        Transaction outer(*m_shop);
        m_shop->insertRows("INSERT INTO items (id)", {{4}, {5}});
        QCOMPARE(m_database->connection().integer("SELECT count(*) FROM items"), 0);
        outer.commit();
        QCOMPARE(m_database->connection().integer("SELECT count(*) FROM items"), 2);
    }

    void aHeldLockIsBusy() {
        add(1);
        {
            const Transaction holder(m_database->connection());
            m_database->connection().execute("UPDATE items SET size = 1");
            QCOMPARE(failureOf([&] { m_shop->execute("UPDATE items SET size = 2"); }).kind(),
                     FailureKind::Busy);
        }
        QCOMPARE(m_shop->execute("UPDATE items SET size = 2"), 1);
    }

    void aReadOnlyConnectionChangesNothing() {
        add(1);
        const auto reader = m_database->connect({.access = Access::ReadOnly});
        VERIFY_CONTAINS(failureOf([&] { reader->execute("DELETE FROM items"); }).message(),
                        "writable = true");
        failureOf([&] { reader->integer("DELETE FROM items RETURNING id"); });
        QCOMPARE(reader->integer("SELECT count(*) FROM items"), 1);
    }

    void describesTables() {
        if (m_shop->dialect() == Dialect::Postgres) {
            m_shop->execute("CREATE TYPE state AS ENUM ('PAID')");
        }
        m_shop->execute(fill(
            "CREATE TABLE %1 (id %2, %3 VARCHAR(50) NOT NULL, total DECIMAL(10, 2) NOT NULL DEFAULT 0, "
            "verified BOOLEAN, state %4, made TIMESTAMP NULL)",
            m_shop->quoted("Order"),
            byDialect("INTEGER NOT NULL PRIMARY KEY", "SERIAL PRIMARY KEY", "INT AUTO_INCREMENT PRIMARY KEY"),
            m_shop->quoted("paymentReference"), byDialect("enum", "state", "ENUM('text')")));
        m_shop->execute(fill("CREATE VIEW %1 AS SELECT id FROM items", m_shop->quoted("odd.name")));
        const auto reader = makeConnection(m_database->readOnlyUrl(), {.password = m_database->password()});
        QStringList names = listTables(*reader);
        names.sort();
        QCOMPARE(names, QStringList({"\"odd.name\"", "Order", "items"}));
        QCOMPARE(describeTable(*reader, names.first()).value().columns.size(), 1U);
        QVERIFY(!describeTable(*reader, "orders"));
        QVERIFY(!describeTable(*reader, "elsewhere.Order"));
        QVERIFY(describeTable(*reader, byDialect("main", "public", m_shop->url().database) + ".\"Order\""));

        const Table table = describeTable(*reader, "order").value();
        QCOMPARE(reader->integer("SELECT count(*) FROM " + table.quotedName), 0);
        QCOMPARE(table.column("paymentreference")->name, "paymentReference");
        using enum ColumnType;
        const std::array types{Integer, Text, Decimal, Boolean, Other, Timestamp};
        QCOMPARE(table.columns.size(), types.size());
        for (std::size_t index = 0; index < types.size(); ++index) {
            QCOMPARE(table.columns[index].type, types.at(index));
            QCOMPARE(table.columns[index].needsValue, index == 1);
        }
        VERIFY_CONTAINS(
            failureOf([&] { reader->text("SELECT " + reader->quoted("gone") + " FROM items"); }).message(),
            "gone");
        const ServerState state = readServerState(*reader);
        QVERIFY(!state.login.isEmpty());
        QVERIFY(!state.isReplica);
    }
};

CHARGEONCE_SUITE(StorageTest)
#include "storage_test.moc"

#include "models/storage/schema.h"
#include "tests/support/suite.h"
#include "tests/support/test_database.h"

#include <QFileInfo>
#include <QTcpServer>

#include <future>
#include <latch>

using namespace chargeonce;
using test::failureOf;
using test::TestDatabase;

class StorageFaultsTest : public QObject {
    Q_OBJECT

    static void addServerRows() { test::addDialectRows({Dialect::Postgres, Dialect::MySql}); }
    static Failure failureToConnect(const DatabaseUrl& url, const Secret& password) {
        return failureOf([&] { makeConnection(url, {.password = password})->integer("SELECT 1"); });
    }
    static bool isAsleep(const TestDatabase& database) {
        return database.connection().integer(database.url().dialect == Dialect::Postgres
                                                 ? "SELECT count(*) FROM pg_stat_activity WHERE datname = "
                                                   "current_database() AND wait_event = 'PgSleep'"
                                                 : "SELECT count(*) FROM information_schema.processlist "
                                                   "WHERE db = DATABASE() AND state = 'User sleep'") > 0;
    }
    static QString sleepingRead(Dialect dialect) {
        return dialect == Dialect::Postgres ? "SELECT 1 FROM pg_sleep(300)" : "SELECT SLEEP(300)";
    }

private slots:
    void namesWhatStopsALogin_data() { addServerRows(); }
    void namesWhatStopsALogin() {
        QFETCH(Dialect, dialect);
        const TestDatabase database(dialect);
        for (const DatabaseUrl& url : {database.url(), database.pooledUrl()}) {
            const Failure wrong = failureToConnect(url, Secret("hunter2"));
            QCOMPARE(wrong.kind(), FailureKind::Invalid);
            VERIFY_CONTAINS(wrong.message(), "did not accept the password");
            QVERIFY(!wrong.message().contains("hunter2"));
            VERIFY_CONTAINS(failureToConnect(url, {}).message(), "CHARGEONCE_DB_PASSWORD");
        }
        DatabaseUrl url = database.url();
        url.database = "elsewhere";
        VERIFY_CONTAINS(failureToConnect(url, database.password()).message(), "no database \"elsewhere\"");

        QTcpServer mute;
        QVERIFY(mute.listen(QHostAddress::LocalHost));
        url.port = mute.serverPort();
        url.options["connect_timeout"] = "1";
        VERIFY_CONTAINS(failureToConnect(url, {}).message(), "did not answer");
        mute.close();
        const Failure closed = failureToConnect(url, {});
        QCOMPARE(closed.kind(), FailureKind::Unreachable);
        VERIFY_CONTAINS(closed.message(), "Cannot reach");
    }

    void namesAMissingPrivilege_data() { addServerRows(); }
    void namesAMissingPrivilege() {
        QFETCH(Dialect, dialect);
        const TestDatabase database(dialect);
        database.connection().execute("CREATE TABLE items (id INT)");
        const auto reader = makeConnection(database.readOnlyUrl(),
                                           {.password = database.password(), .access = Access::ReadWrite});
        const Failure change = failureOf([&] { reader->execute("DELETE FROM items"); });
        QCOMPARE(change.kind(), FailureKind::Refused);
        VERIFY_CONTAINS(change.message(), "a login that may write");
        const QString hidden = dialect == Dialect::Postgres ? "pg_authid" : "mysql.db";
        VERIFY_CONTAINS(failureOf([&] { reader->integer("SELECT 1 FROM " + hidden); }).message(),
                        "grant SELECT");
    }

    void verifiesCertificates_data() { addServerRows(); }
    void verifiesCertificates() {
        QFETCH(Dialect, dialect);
        const TestDatabase database(dialect);
        DatabaseUrl url = database.url();
        url.options["sslmode"] = "verify-full";
        VERIFY_CONTAINS(failureToConnect(url, database.password()).message(), "could not be verified");
        url.options["sslrootcert"] = test::serverSetting("OTHER_CA");
        VERIFY_CONTAINS(failureToConnect(url, database.password()).message(), "could not be verified");

        url.options["sslrootcert"] = test::serverSetting("CA");
        const auto version = makeConnection(url, {.password = database.password()})
                                 ->text(dialect == Dialect::Postgres
                                            ? "SELECT version FROM pg_stat_ssl WHERE pid = pg_backend_pid()"
                                            : "SELECT variable_value FROM information_schema.session_status "
                                              "WHERE variable_name = 'Ssl_version'");
        VERIFY_CONTAINS(version.value_or(""), "TLS");
        url.host = "localhost"; // The certificate names only 127.0.0.1.
        VERIFY_CONTAINS(failureToConnect(url, database.password()).message(), "could not be verified");
        if (dialect == Dialect::Postgres) {
            url = database.pooledUrl();
            url.options["sslmode"] = "require";
            VERIFY_CONTAINS(failureToConnect(url, database.password()).message(), "does not offer TLS");
        }
    }

    void comesBackAfterADropButNotInATransaction_data() { addServerRows(); }
    void comesBackAfterADropButNotInATransaction() {
        QFETCH(Dialect, dialect);
        const TestDatabase database(dialect);
        const auto shop = database.connect();
        const auto add = [&] { shop->execute("INSERT INTO items VALUES (1)"); };
        shop->execute("CREATE TABLE items (id INT)");
        database.dropOtherConnections();
        add();
        database.dropOtherConnections();
        QCOMPARE(shop->integer("SELECT count(*) FROM items"), 1);
        database.dropOtherConnections();
        {
            Transaction transaction(*shop);
            add();
            database.dropOtherConnections();
            QCOMPARE(failureOf(add).kind(), FailureKind::Unreachable);
            QCOMPARE(failureOf(add).kind(), FailureKind::Refused);
            QCOMPARE(failureOf([&] { transaction.commit(); }).kind(), FailureKind::Refused);
        }
        {
            Transaction transaction(*shop);
            add();
            database.dropOtherConnections();
            QCOMPARE(failureOf([&] { transaction.commit(); }).kind(), FailureKind::OutcomeUnknown);
        }
        QCOMPARE(shop->integer("SELECT count(*) FROM items"), 1);
    }

    void aReadCutShortIsNeitherCompleteNorRepeated_data() { addServerRows(); }
    void aReadCutShortIsNeitherCompleteNorRepeated() {
        QFETCH(Dialect, dialect);
        const TestDatabase database(dialect);
        const auto shop = database.connect();
        QCOMPARE(shop->integer("SELECT 1"), 1);
        int firstRows = 0;
        const Failure failure = failureOf([&] {
            shop->query(dialect == Dialect::Postgres ? "SELECT generate_series(1, 900000000)"
                                                     : "SELECT seq FROM seq_1_to_900000000",
                        {}, [&](const Row& row) {
                            if (row.integer(0) == 1) {
                                ++firstRows;
                                database.dropOtherConnections();
                            }
                        });
        });
        QCOMPARE(failure.kind(), FailureKind::Unreachable);
        QCOMPARE(firstRows, 1);
    }

    void aWaitEndsOnCancellationOrSilence_data() { addServerRows(); }
    void aWaitEndsOnCancellationOrSilence() {
        QFETCH(Dialect, dialect);
        const TestDatabase database(dialect);
        std::stop_source stop;
        Cancellation cancellation;
        cancellation.follow(stop.get_token());
        const auto shop = database.connect({.cancellation = &cancellation});
        auto waiting = std::async([&] { return failureOf([&] { shop->integer(sleepingRead(dialect)); }); });
        QTRY_VERIFY_WITH_TIMEOUT(isAsleep(database), 30'000);
        stop.request_stop();
        QCOMPARE(waiting.get().kind(), FailureKind::Cancelled);
        QTRY_VERIFY_WITH_TIMEOUT(!isAsleep(database), 30'000);
        cancellation.follow({});
        QCOMPARE(shop->integer("SELECT 1"), 1);

        const auto impatient = database.connect({.silenceLimit = 200ms});
        VERIFY_CONTAINS(failureOf([&] { impatient->integer(sleepingRead(dialect)); }).message(),
                        "did not answer");
    }

    void sqliteStopsWorkingAndWaitingWhenCancelled() {
        const TestDatabase database(Dialect::Sqlite);
        database.connection().execute("CREATE TABLE items (id INT)");
        std::stop_source stop;
        Cancellation cancellation;
        cancellation.follow(stop.get_token());
        const auto shop =
            database.connect({.access = Access::ReadWrite, .cancellation = &cancellation, .lockTimeout = 1h});
        const Transaction holder(database.connection());
        const auto writer =
            database.connect({.access = Access::ReadWrite, .cancellation = &cancellation, .lockTimeout = 1h});
        QCOMPARE(writer->integer("SELECT 1"), 1);
        auto waiting = std::async([&] { return failureOf([&] { writer->execute("DELETE FROM items"); }); });
        const Failure endless = failureOf([&] {
            shop->query("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n", {},
                        [&](const Row& row) { return row.integer(0) == 200'000 && stop.request_stop(); });
        });
        QCOMPARE(endless.kind(), FailureKind::Cancelled);
        QCOMPARE(waiting.get().kind(), FailureKind::Cancelled);
    }

    void postgresSettingsOutliveNothing() {
        const TestDatabase database(Dialect::Postgres);
        database.connection().execute(
            fill("ALTER DATABASE %1 SET DateStyle = 'SQL, DMY'", database.url().database));
        const auto reader = makeConnection(database.pooledUrl(), {.password = database.password()});
        QCOMPARE(reader->text("SELECT make_date(2027, 1, 4)").value(), "2027-01-04");
        // The pool's one server connection must not have been left read-only.
        const auto writer = makeConnection(database.pooledUrl(),
                                           {.password = database.password(), .access = Access::ReadWrite});
        QCOMPARE(writer->text("SHOW transaction_read_only").value(), "off");
        QCOMPARE(writer->integer("SELECT count(*) FROM pg_prepared_statements"), 0);
    }

    void aShopFileIsNeverCreatedAndAReplacedOneIsReopened() {
        const QTemporaryDir folder;
        const DatabaseUrl url = DatabaseUrl::sqliteFile(folder.filePath("shop.db"));
        const auto shop = makeConnection(url, {.access = Access::ReadWrite});
        VERIFY_CONTAINS(failureOf([&] { listTables(*shop); }).message(), "There is no SQLite file");
        QVERIFY(!QFile::exists(url.database));
        QVERIFY(QFile::copy(CHARGEONCE_SOURCE_DIR "/LICENSE", url.database));
        VERIFY_CONTAINS(failureOf([&] { listTables(*shop); }).message(), "is not a SQLite database");
        for (const QString table : {"before", "after"}) {
            const TestDatabase backup(Dialect::Sqlite);
            backup.connection().execute(fill("CREATE TABLE %1 (id INT)", shop->quoted(table)));
            QVERIFY(QFile::remove(url.database) && QFile::copy(backup.url().database, url.database));
            QCOMPARE(listTables(*shop), QStringList{table});
        }
    }

    void sixteenCreateOneOwnFileAtOnce() {
        const QTemporaryDir folder;
        const DatabaseUrl url = DatabaseUrl::sqliteFile(folder.filePath("new/workspace.db"));
        std::latch together(16);
        std::array<std::future<void>, 16> writers;
        for (auto& writer : writers) {
            writer = std::async(std::launch::async, [&] {
                const auto own = makeConnection(url, {.access = Access::Own, .lockTimeout = 1min});
                together.arrive_and_wait();
                own->execute("CREATE TABLE IF NOT EXISTS items (id INT)");
                own->execute("INSERT INTO items VALUES (1)");
            });
        }
        std::ranges::for_each(writers, &std::future<void>::get);
        const auto own = makeConnection(url, {.access = Access::Own});
        QCOMPARE(own->integer("SELECT count(*) FROM items"), 16);
        QCOMPARE(own->text("PRAGMA journal_mode").value(), "wal");
        for (const QString& path : {url.database, url.database + "-wal"}) {
            QVERIFY(!QFileInfo(path).permission(QFile::ReadGroup) &&
                    !QFileInfo(path).permission(QFile::ReadOther));
        }
    }
};

CHARGEONCE_SUITE(StorageFaultsTest)
#include "storage_faults_test.moc"

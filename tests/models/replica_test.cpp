#include "models/core/platform.h"
#include "tests/support/default_shop.h"
#include "tests/support/suite.h"

#include <QProcess>

using namespace chargeonce;
using namespace chargeonce::test;

class ReplicaTest : public QObject {
    Q_OBJECT

private slots:
    void onlyAReplicaThatIsKnownToBeCurrentIsComplete_data() {
        QTest::addColumn<QString>("lastReplay");
        QTest::addColumn<QString>("reason");
        QTest::newRow("current") << "RETURN now()" << "";
        QTest::newRow("behind") << "RETURN now() - interval '1 hour'" << "behind. Point shop.url";
        QTest::newRow("nothing replayed") << "RETURN NULL" << "does not tell";
        QTest::newRow("Aurora") << "RAISE feature_not_supported" << "does not tell";
    }
    void onlyAReplicaThatIsKnownToBeCurrentIsComplete() {
        QFETCH(QString, lastReplay);
        QFETCH(QString, reason);
        DefaultShop shop(Dialect::Postgres);
        // These stand in front of the server's own functions.
        shop.execute(
            fill("ALTER DATABASE %1 SET search_path = public, pg_catalog", shop.database.url().database));
        shop.execute("CREATE FUNCTION public.pg_is_in_recovery() RETURNS boolean RETURN true");
        shop.execute(
            fill("CREATE FUNCTION public.pg_last_xact_replay_timestamp() RETURNS timestamptz LANGUAGE "
                 "plpgsql AS $$ BEGIN %1; END $$",
                 lastReplay));
        Session session(shop.setup);
        QVERIFY(readServerState(session.shopConnection()).isReplica);
        VERIFY_CONTAINS(session.shop().whyIncomplete(), reason);
        QCOMPARE(session.shop().whyIncomplete().isEmpty(), reason.isEmpty());
    }

    /// An Aurora reader leaves `read_only` off, and the setting that it does use cannot be changed while a
    /// server runs.
    void aServerWithReadOnlyInnoDbIsAReplica() {
        const QTemporaryDir folder;
        const QStringList options{"--no-defaults", "--datadir=" + folder.filePath("data"),
                                  "--user=" + osUserName(), "--innodb-log-file-size=4M"};
        QProcess server;
        server.start("mariadb-install-db", options + QStringList{"--skip-test-db"});
        QVERIFY(server.waitForFinished(120'000) && server.exitCode() == 0);
        const DatabaseUrl url{
            .dialect = Dialect::MySql, .host = folder.filePath("socket"), .database = "mysql"};
        server.start("/usr/sbin/mariadbd",
                     options + QStringList{"--innodb-read-only", "--skip-networking", "--skip-grant-tables",
                                           "--socket=" + url.host});
        const auto stopServer = qScopeGuard([&] {
            server.kill();
            server.waitForFinished();
        });
        const auto reader = makeConnection(url, {});
        QTRY_VERIFY_WITH_TIMEOUT(attempt([&] { return reader->integer("SELECT 1"); }).has_value(), 120'000);
        const ServerState state = readServerState(*reader);
        QVERIFY(state.isReplica);
        QVERIFY(!state.replicaLag);
    }
};

CHARGEONCE_SUITE(ReplicaTest)
#include "replica_test.moc"

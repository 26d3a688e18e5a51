#include "tests/support/test_database.h"

#include "models/core/platform.h"

#include <QTest>
#include <QUuid>

#include <libpq-fe.h>

namespace chargeonce::test {

QString serverSetting(const char* name) {
    const QByteArray variable = QByteArray("CHARGEONCE_TEST_") + name;
    if (qEnvironmentVariableIsEmpty(variable)) {
        throw std::runtime_error("This test needs the database servers. Run it through packaging/test.sh, or "
                                 "run packaging/servers.sh start DIR and source DIR/env.");
    }
    return qEnvironmentVariable(variable);
}

TestDatabase::TestDatabase(Dialect dialect) {
    if (dialect == Dialect::Sqlite) {
        m_url = DatabaseUrl::sqliteFile(m_folder.filePath("shop.db"));
        createPrivateFile(m_url.database);
        m_connection = connect();
        return;
    }
    m_url = {.dialect = dialect,
             .user = "owner",
             .host = "127.0.0.1",
             .port = serverSetting(dialect == Dialect::Postgres ? "POSTGRES_PORT" : "MARIADB_PORT").toInt(),
             .database = "shop" + QUuid::createUuid().toString(QUuid::Id128).left(12)};
    administer("CREATE DATABASE " + m_url.database);
    m_connection = connect();
    m_connection->execute(dialect == Dialect::Postgres
                              ? "ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT SELECT ON TABLES TO reader"
                              : fill("GRANT SELECT ON %1.* TO reader@'127.0.0.1'", m_url.database));
}

TestDatabase::~TestDatabase() {
    if (m_url.dialect == Dialect::Sqlite) {
        return;
    }
    try {
        dropOtherConnections();
        m_connection.reset();
        administer("DROP DATABASE " + m_url.database +
                   (m_url.dialect == Dialect::Postgres ? " (FORCE)" : ""));
    } catch (const std::exception& problem) {
        qWarning("A test database was left behind: %s", problem.what());
    }
}

DatabaseUrl TestDatabase::readOnlyUrl() const {
    DatabaseUrl url = m_url;
    if (url.dialect != Dialect::Sqlite) {
        url.user = "reader";
    }
    return url;
}

DatabaseUrl TestDatabase::pooledUrl() const {
    DatabaseUrl url = m_url;
    if (url.dialect == Dialect::Postgres) {
        url.port = serverSetting("PGBOUNCER_PORT").toInt();
    }
    return url;
}

Secret TestDatabase::password() const {
    return m_url.dialect == Dialect::Sqlite ? Secret() : Secret(serverSetting("PASSWORD").toUtf8());
}

std::unique_ptr<Connection> TestDatabase::connect(ConnectionOptions options) const {
    options.password = password();
    return makeConnection(m_url, options);
}

void TestDatabase::dropOtherConnections() const {
    if (m_url.dialect == Dialect::Postgres) {
        const QString others = "FROM pg_stat_activity WHERE datname = current_database() "
                               "AND pid <> pg_backend_pid() AND backend_type = 'client backend'";
        while (m_connection->integer("SELECT count(pg_terminate_backend(pid)) " + others) != 0) {
        }
    } else if (m_url.dialect == Dialect::MySql) {
        const QString others =
            "SELECT id FROM information_schema.processlist WHERE db = DATABASE() AND id <> CONNECTION_ID()";
        for (const std::int64_t id :
             m_connection->rows(others, {}, [](const Row& row) { return row.integer(0); })) {
            // It may have ended by itself meanwhile.
            attempt([&] { m_connection->execute("KILL ?", {id}); });
        }
    }
}

void TestDatabase::administer(const QString& sql) const {
    DatabaseUrl server = m_url;
    if (server.dialect == Dialect::MySql) {
        server.database = "mysql";
        makeConnection(server, {.password = password(), .access = Access::ReadWrite})->execute(sql);
        return;
    }
    // A `Connection` makes every change in a transaction, where databases cannot be created or dropped.
    const QByteArray settings =
        fill("host=127.0.0.1 port=%1 dbname=postgres user=owner sslmode=disable password=%2", server.port,
             serverSetting("PASSWORD"))
            .toUtf8();
    const std::unique_ptr<PGconn, decltype(&PQfinish)> link(PQconnectdb(settings), &PQfinish);
    const std::unique_ptr<PGresult, decltype(&PQclear)> reply(PQexec(link.get(), sql.toUtf8()), &PQclear);
    if (PQresultStatus(reply.get()) != PGRES_COMMAND_OK) {
        throw std::runtime_error(PQerrorMessage(link.get()));
    }
}

void addDialectRows(const std::vector<Dialect>& dialects) {
    QTest::addColumn<Dialect>("dialect");
    for (const Dialect dialect : dialects) {
        QTest::newRow(qPrintable(toText(dialect))) << dialect;
    }
}

} // namespace chargeonce::test

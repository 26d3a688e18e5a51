#pragma once

#include "models/storage/connection.h"

#include <QMetaType>
#include <QTemporaryDir>

Q_DECLARE_METATYPE(chargeonce::Dialect)

namespace chargeonce::test {

/// A CHARGEONCE_TEST_ variable that packaging/servers.sh wrote. Throws if the servers were not started.
QString serverSetting(const char* name);

/// A fresh, empty database that is dropped afterwards.
class TestDatabase {
public:
    explicit TestDatabase(Dialect dialect);
    ~TestDatabase();
    Q_DISABLE_COPY_MOVE(TestDatabase)

    const DatabaseUrl& url() const { return m_url; }
    /// A login that may only select, also from tables made later. SQLite has none, and gives `url()`.
    DatabaseUrl readOnlyUrl() const;
    /// Through PgBouncer in transaction mode. The other databases give `url()`.
    DatabaseUrl pooledUrl() const;
    /// The same for every login.
    Secret password() const;

    /// The owner's connection.
    Connection& connection() const { return *m_connection; }
    std::unique_ptr<Connection> connect(ConnectionOptions options = {.access = Access::ReadWrite}) const;
    /// Has the server end every connection to this database but the owner's own.
    void dropOtherConnections() const;

private:
    void administer(const QString& sql) const;

    QTemporaryDir m_folder;
    DatabaseUrl m_url;
    std::unique_ptr<Connection> m_connection;
};

/// For a `_data` function: a row for each database, read with `QFETCH(Dialect, dialect)`.
void addDialectRows(const std::vector<Dialect>& dialects = {Dialect::Sqlite, Dialect::Postgres,
                                                            Dialect::MySql});

} // namespace chargeonce::test

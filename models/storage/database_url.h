#pragma once

#include "models/core/secret.h"

#include <QString>

#include <map>

namespace chargeonce {

enum class Dialect { Postgres, MySql, Sqlite };

/// "PostgreSQL", "MySQL", "SQLite".
QString toText(Dialect dialect);

enum class TlsMode { Off, IfOffered, Encrypted, VerifiedAuthority, VerifiedHost };

/// Where a database is. It never holds the password.
struct DatabaseUrl {
    Dialect dialect = Dialect::Sqlite;
    QString user;
    QString host; ///< Or the folder (PostgreSQL) or file (MySQL) of a Unix socket.
    int port = 0;
    QString database;                   ///< The absolute path, for SQLite.
    std::map<QString, QString> options; ///< sslmode, sslrootcert, sslcert, sslkey, and so on.

    static DatabaseUrl sqliteFile(const QString& path);

    /// `sslmode` if given; otherwise the host is verified, except on loopback.
    TlsMode tlsMode() const;
    QString option(const QString& name) const;
    /// "db.example:5432/shop", for messages.
    QString place() const;

    friend bool operator==(const DatabaseUrl&, const DatabaseUrl&) = default;
};

/// The URL as a profile holds it.
QString toText(const DatabaseUrl& url);

struct PastedUrl {
    DatabaseUrl url;
    Secret password;
};

/// Throws an `Invalid` failure that never repeats the text, which may hold a password.
PastedUrl parseDatabaseUrl(const QString& text);

} // namespace chargeonce

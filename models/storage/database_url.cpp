#include "models/storage/database_url.h"

#include "models/core/failure.h"
#include "models/net/http_client.h"

#include <QDir>
#include <QRegularExpression>
#include <QUrl>

namespace chargeonce {
namespace {

const std::map<QString, TlsMode> tlsModes{{"disable", TlsMode::Off},
                                          {"prefer", TlsMode::IfOffered},
                                          {"require", TlsMode::Encrypted},
                                          {"verify-ca", TlsMode::VerifiedAuthority},
                                          {"verify-full", TlsMode::VerifiedHost}};

[[noreturn]] void reject(const QString& problem) {
    throw Failure(FailureKind::Invalid, problem);
}

[[noreturn]] void rejectShape() {
    reject("That is not a database URL. Write postgresql://user@host/database, mysql://user@host/database "
           "or sqlite:///absolute/path.");
}

QString decoded(const QString& part) {
    static const QRegularExpression strayPercent("%(?![0-9A-Fa-f]{2})|%00");
    if (part.contains(strayPercent)) {
        reject("The database URL has a % that starts no valid escape. Write a percent sign as %25.");
    }
    return QUrl::fromPercentEncoding(part.toUtf8());
}

QString encoded(const QString& part, const QByteArray& keep = {}) {
    return QString::fromLatin1(QUrl::toPercentEncoding(part, keep));
}

/// People paste a whole line of an .env file.
QString withoutWrapping(const QString& pasted) {
    static const QRegularExpression assignment(R"(^(export\s+)?\w+\s*=\s*)");
    QString text = pasted.trimmed().remove(assignment);
    if (text.size() >= 2 && text.front() == text.back() && QString("\"'`").contains(text.front())) {
        text = text.mid(1, text.size() - 2).trimmed();
    }
    return text;
}

int portFrom(const QString& digits) {
    const int port = digits.toInt();
    if (port < 1 || port > 65535) {
        reject("The database URL's port must be a number from 1 to 65535.");
    }
    return port;
}

QString hostAndPort(const DatabaseUrl& url) {
    return fill(url.host.contains(':') ? "[%1]:%2" : "%1:%2", url.host, url.port);
}

/// MySQL's clients and Prisma have their own words for libpq's modes.
QString standardTlsMode(const QString& written) {
    static const std::map<QString, QString> synonyms{{"disabled", "disable"},
                                                     {"allow", "prefer"},
                                                     {"preferred", "prefer"},
                                                     {"required", "require"},
                                                     {"verify_ca", "verify-ca"},
                                                     {"strict", "verify-full"},
                                                     {"verify_identity", "verify-full"},
                                                     {"accept_invalid_certs", "require"}};
    const auto synonym = synonyms.find(written.toLower());
    QString mode = synonym != synonyms.end() ? synonym->second : written.toLower();
    if (!tlsModes.contains(mode)) {
        reject("The database URL's sslmode must be disable, prefer, require, verify-ca or verify-full.");
    }
    return mode;
}

void applyOption(PastedUrl& pasted, const QString& writtenName, const QString& value) {
    // These tune another program's pool, and say nothing about where the database is.
    static const QStringList ignored{"pgbouncer", "connection_limit",     "pool_timeout", "socket_timeout",
                                     "charset",   "statement_cache_size", "supa",         "serverversion"};
    static const std::map<QString, QString> synonyms{
        {"ssl-mode", "sslmode"}, {"sslaccept", "sslmode"}, {"ssl-ca", "sslrootcert"}, {"ssl-cert", "sslcert"},
        {"ssl-key", "sslkey"},   {"socket", "host"},       {"unix_socket", "host"}};
    DatabaseUrl& url = pasted.url;
    QStringList kept{"sslmode", "sslrootcert", "sslcert", "sslkey", "connect_timeout"};
    if (url.dialect == Dialect::Postgres) {
        kept += {"schema", "options", "channel_binding", "application_name", "target_session_attrs"};
    }
    const auto synonym = synonyms.find(writtenName.toLower());
    const QString name = synonym != synonyms.end() ? synonym->second : writtenName.toLower();

    if (name == "host") {
        url.host = value;
    } else if (name == "port") {
        url.port = portFrom(value);
    } else if (name == "user") {
        url.user = value;
    } else if (name == "password") {
        pasted.password = Secret(value.toUtf8());
    } else if (name == "sslmode") {
        url.options[name] = standardTlsMode(value);
    } else if (name == "connect_timeout" && (value.toInt() < 1 || value.toInt() > 600)) {
        reject("The database URL's connect_timeout must be from 1 to 600 seconds.");
    } else if (kept.contains(name)) {
        url.options[name] = value;
    } else if (!ignored.contains(name)) {
        reject(
            fill("The database URL has an option that ChargeOnce does not know. After the ?, keep only %1.",
                 kept.join(", ")));
    }
}

PastedUrl parseServerUrl(Dialect dialect, const QString& afterScheme) {
    // The last @ ends the login, so a password needs no escaping for @, /, ? or #.
    static const QRegularExpression shape(
        R"(^(?:(?<user>[^:]*)(?::(?<password>.*))?@)?(?:\[(?<ipv6>[0-9A-Fa-f:.]+)\]|(?<host>[\w.%-]*)))"
        R"((?::(?<port>[^/?@]*))?(?:/(?<database>[^/?@#\s]*))?(?:\?(?<options>[^@#]*))?$)");
    const QRegularExpressionMatch parts = shape.match(afterScheme);
    if (!parts.hasMatch()) {
        rejectShape();
    }
    const int usualPort = dialect == Dialect::Postgres ? 5432 : 3306;
    PastedUrl pasted{
        .url = {.dialect = dialect,
                .user = decoded(parts.captured("user")),
                .host = parts.captured("ipv6") + decoded(parts.captured("host")),
                .port = parts.captured("port").isEmpty() ? usualPort : portFrom(parts.captured("port")),
                .database = decoded(parts.captured("database"))},
        .password = Secret(decoded(parts.captured("password")).toUtf8())};
    for (const QString& option : parts.captured("options").split('&', Qt::SkipEmptyParts)) {
        applyOption(pasted, option.section('=', 0, 0), decoded(option.section('=', 1)));
    }
    if (pasted.url.host.isEmpty() || pasted.url.database.isEmpty()) {
        reject("The database URL needs a host and a database name, as in postgresql://user@host/database.");
    }
    return pasted;
}

} // namespace

QString toText(Dialect dialect) {
    return dialect == Dialect::Postgres ? "PostgreSQL" : dialect == Dialect::MySql ? "MySQL" : "SQLite";
}

DatabaseUrl DatabaseUrl::sqliteFile(const QString& path) {
    return {.dialect = Dialect::Sqlite, .database = QDir::cleanPath(QFileInfo(path).absoluteFilePath())};
}

TlsMode DatabaseUrl::tlsMode() const {
    if (const auto chosen = tlsModes.find(option("sslmode")); chosen != tlsModes.end()) {
        return chosen->second;
    }
    if (dialect == Dialect::Sqlite || host.startsWith('/')) {
        return TlsMode::Off;
    }
    // Whoever names an authority expects it to be checked, on loopback too.
    return isLoopbackHost(host) && option("sslrootcert").isEmpty() ? TlsMode::IfOffered
                                                                   : TlsMode::VerifiedHost;
}

QString DatabaseUrl::option(const QString& name) const {
    const auto found = options.find(name);
    return found != options.end() ? found->second : QString();
}

QString DatabaseUrl::place() const {
    return dialect == Dialect::Sqlite ? database : hostAndPort(*this) + '/' + database;
}

QString toText(const DatabaseUrl& url) {
    if (url.dialect == Dialect::Sqlite) {
        return "sqlite://" + encoded(url.database, "/");
    }
    QStringList options;
    for (const auto& [name, value] : url.options) {
        options.append(name + '=' + encoded(value, "/"));
    }
    return (url.dialect == Dialect::Postgres ? "postgresql://" : "mysql://") +
           (url.user.isEmpty() ? QString() : encoded(url.user) + '@') +
           (url.host.startsWith('/') ? fill("%1:%2", encoded(url.host), url.port) : hostAndPort(url)) + '/' +
           encoded(url.database) + (options.isEmpty() ? QString() : '?' + options.join('&'));
}

PastedUrl parseDatabaseUrl(const QString& text) {
    const QString url = withoutWrapping(text);
    const QString scheme = url.section("://", 0, 0).toLower();
    const QString rest = url.section("://", 1);
    if (scheme == "postgresql" || scheme == "postgres") {
        return parseServerUrl(Dialect::Postgres, rest);
    }
    if (scheme == "mysql" || scheme == "mariadb") {
        return parseServerUrl(Dialect::MySql, rest);
    }
    if (scheme != "sqlite") {
        rejectShape();
    }
    if (!rest.startsWith('/') || rest.endsWith('/') || rest.contains('?')) {
        reject("A SQLite URL is a file's absolute path with no options, as in sqlite:///srv/shop/shop.db.");
    }
    return {.url = DatabaseUrl::sqliteFile(decoded(rest))};
}

} // namespace chargeonce

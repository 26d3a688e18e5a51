#include "models/workspace/workspace.h"

#include "models/workspace/grants.h"

#include <QDir>
#include <QRegularExpression>
#include <QUuid>

namespace chargeonce {
namespace {

constexpr auto formatSetting = "format";
constexpr auto modeSetting = "mode";
constexpr auto identitySetting = "identity";

/// The file at index n takes a workspace from format n to n + 1.
QFileInfoList migrationFiles() {
    return QDir(":/migrations").entryInfoList({"*.sql"}, QDir::Files, QDir::Name);
}

QStringList statementsIn(const QFileInfo& migration, Dialect dialect) {
    static const QRegularExpression comment("^\\s*--.*$", QRegularExpression::MultilineOption);
    const bool isPostgres = dialect == Dialect::Postgres;
    QFile file(migration.filePath());
    file.open(QFile::ReadOnly);
    QStringList statements =
        QString(file.readAll())
            .remove(comment)
            .replace("{blob}", isPostgres ? "BYTEA" : "BLOB")
            .replace("{integer_key}", isPostgres ? "BIGINT PRIMARY KEY" : "INTEGER PRIMARY KEY")
            .replace("{serial_key}", isPostgres ? "BIGSERIAL PRIMARY KEY" : "INTEGER PRIMARY KEY")
            .replace("{position}", isPostgres ? "strpos" : "instr")
            .replace("{clustered}", isPostgres ? "" : "WITHOUT ROWID")
            .split(";\n");
    statements.removeIf([](const QString& statement) { return statement.trimmed().isEmpty(); });
    return statements;
}

void createSettings(const Workspace& workspace, Mode mode) {
    Connection& connection = workspace.connection();
    if (connection.dialect() == Dialect::Postgres) {
        connection.execute("CREATE SCHEMA IF NOT EXISTS chargeonce");
    }
    connection.execute(workspace.sql("CREATE TABLE @settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)"));
    workspace.setSetting(modeSetting, codeOf(mode));
    workspace.setSetting(identitySetting, QUuid::createUuid().toString());
}

/// Compressing a long webhook the default way takes longer than all the rest of storing it.
void preferQuickCompression(const Workspace& workspace) {
    Connection& connection = workspace.connection();
    if (connection.integer("SELECT 1 FROM pg_settings WHERE name = 'default_toast_compression' AND 'lz4' = "
                           "ANY(enumvals)")) {
        connection.execute(workspace.sql("ALTER TABLE @webhook_bodies ALTER body SET COMPRESSION lz4"));
    }
}

void migrate(const Workspace& workspace, Mode mode) {
    Connection& connection = workspace.connection();
    const bool isPostgres = connection.dialect() == Dialect::Postgres;
    Transaction transaction(connection);
    if (isPostgres) {
        connection.text("SELECT pg_advisory_xact_lock(hashtext('chargeonce migration'))");
    }
    const RelationIds before = isPostgres ? workspaceRelations(connection) : RelationIds();
    if (!workspace.exists()) {
        createSettings(workspace, mode);
    }
    const QFileInfoList files = migrationFiles();
    const int formatBefore = workspace.setting(formatSetting).value_or("0").toInt();
    for (int format = formatBefore; format < files.size(); ++format) {
        for (const QString& statement : statementsIn(files[format], connection.dialect())) {
            connection.execute(workspace.sql(statement));
        }
        workspace.setSetting(formatSetting, toText(format + 1));
    }
    if (isPostgres) {
        alignGrants(connection, before);
    }
    if (isPostgres && formatBefore < files.size()) {
        preferQuickCompression(workspace);
    }
    transaction.commit();
}

} // namespace

QString Workspace::sql(const QString& statement) const {
    return QString(statement).replace('@', m_connection.dialect() == Dialect::Postgres ? "chargeonce."
                                                                                       : "chargeonce_");
}

void Workspace::addSearch(Connection::Listing& listing, const QStringList& columns,
                          const QString& text) const {
    if (!text.trimmed().isEmpty()) {
        listing.where(fill("%1(lower(%2), lower(?)) > 0",
                           m_connection.dialect() == Dialect::Postgres ? "strpos" : "instr",
                           columns.join(" || ' ' || ")),
                      {text.trimmed()});
    }
}

bool Workspace::exists() const {
    return m_connection
        .integer(m_connection.dialect() == Dialect::Postgres
                     ? "SELECT 1 FROM pg_tables WHERE schemaname = 'chargeonce' AND tablename = 'settings'"
                     : "SELECT 1 FROM sqlite_master WHERE name = 'chargeonce_settings'")
        .has_value();
}

QString Workspace::identity() const {
    return setting(identitySetting).value_or("");
}

void Workspace::prepare(Mode mode) const {
    const auto format = exists() ? setting(formatSetting).value_or("0").toInt() : 0;
    const auto latest = migrationFiles().size();
    if (format > latest) {
        throw Failure(FailureKind::Invalid,
                      fill("The workspace at %1 was written by a later ChargeOnce (format "
                           "%2; this one reads up to %3). Upgrade ChargeOnce.",
                           m_connection.url().place(), format, latest));
    }
    const auto migrated = format < latest ? attempt([&] { migrate(*this, mode); }) : Result<void>();
    if (!migrated) {
        const Failure& failure = migrated.error();
        const bool mayLackRights = format > 0 && failure.kind() == FailureKind::Refused &&
                                   m_connection.dialect() == Dialect::Postgres;
        throw Failure(failure.kind(), mayLackRights ? "This version must upgrade the workspace. Run "
                                                      "`install` once with the login that owns it. " +
                                                          failure.message()
                                                    : failure.message());
    }
    if (const auto pinned = setting(modeSetting); pinned != codeOf(mode)) {
        throw Failure(
            FailureKind::Invalid,
            fill("The workspace at %1 holds %2 data, and the profile says mode = \"%3\". Use a separate "
                 "profile and workspace for each mode.",
                 m_connection.url().place(), pinned.value_or("other"), codeOf(mode)));
    }
}

std::optional<QString> Workspace::setting(const QString& name) const {
    return m_connection.text(sql("SELECT value FROM @settings WHERE name = ?"), {name});
}

void Workspace::setSetting(const QString& name, const QString& value) const {
    m_connection.execute(sql("INSERT INTO @settings (name, value) VALUES (?, ?) "
                             "ON CONFLICT (name) DO UPDATE SET value = excluded.value"),
                         {name, value});
}

std::int64_t Workspace::nextNumber(const QString& counter, std::int64_t step) const {
    std::int64_t value = 0;
    m_connection.execute(
        sql("INSERT INTO @counters AS counter (name, value) VALUES (?, ?) ON CONFLICT (name) "
            "DO UPDATE SET value = counter.value + excluded.value RETURNING value"),
        {counter, step}, [&](const Row& row) { value = row.integer(0); });
    return value;
}

std::int64_t Workspace::currentNumber(const QString& counter) const {
    return m_connection.integer(sql("SELECT value FROM @counters WHERE name = ?"), {counter}).value_or(0);
}

} // namespace chargeonce

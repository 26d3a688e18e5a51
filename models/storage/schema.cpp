#include "models/storage/schema.h"

#include <QRegularExpression>

namespace chargeonce {
namespace {

struct Relation {
    QString schema;
    QString name;
    bool isInDefaultSchema = true;
};

std::vector<Relation> readRelations(Connection& connection) {
    const auto read = [](const Row& row) { return Relation{row.text(0), row.text(1), row.integer(2) != 0}; };
    if (connection.dialect() == Dialect::Postgres) {
        const QString schema = connection.url().option("schema");
        return connection.rows(
            "SELECT n.nspname, c.relname, CASE WHEN ? = '' THEN pg_table_is_visible(c.oid) ELSE n.nspname = "
            "? END "
            "FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace "
            "WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition "
            "AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema' ORDER BY 3 DESC, 1, 2",
            {schema, schema}, read);
    }
    if (connection.dialect() == Dialect::MySql) {
        return connection.rows(
            "SELECT table_schema, table_name, table_schema = DATABASE() "
            "FROM information_schema.tables WHERE table_schema NOT IN "
            "('information_schema', 'performance_schema', 'mysql', 'sys') ORDER BY 3 DESC, 1, 2",
            {}, read);
    }
    return connection.rows("SELECT 'main', name, 1 FROM sqlite_master WHERE type IN ('table', 'view') "
                           "AND name NOT GLOB 'sqlite_*' ORDER BY 2",
                           {}, read);
}

QString profileName(const Relation& relation) {
    const auto part = [](QString name) -> QString {
        static const QRegularExpression needsQuotes("[.\"`]");
        return name.contains(needsQuotes) ? '"' + name.replace('"', "\"\"") + '"' : name;
    };
    return relation.isInDefaultSchema ? part(relation.name)
                                      : part(relation.schema) + '.' + part(relation.name);
}

/// The unquoted parts of `schema.table`.
QStringList nameParts(const QString& name) {
    static const QRegularExpression part(R"re("((?:[^"]|"")+)"|`([^`]+)`|([^."`]+))re");
    QStringList parts;
    for (const QRegularExpressionMatch& match : part.globalMatch(name.trimmed())) {
        parts.append(match.captured(match.lastCapturedIndex()).replace("\"\"", "\""));
    }
    return parts;
}

std::optional<Relation> findRelation(Connection& connection, const QString& name) {
    const QStringList parts = nameParts(name);
    if (parts.isEmpty() || parts.size() > 2) {
        return std::nullopt;
    }
    const std::vector<Relation> relations = readRelations(connection);
    for (const Qt::CaseSensitivity sensitivity : {Qt::CaseSensitive, Qt::CaseInsensitive}) {
        for (const Relation& relation : relations) {
            const bool isInSchema = parts.size() == 1
                                        ? relation.isInDefaultSchema
                                        : relation.schema.compare(parts.first(), sensitivity) == 0;
            if (isInSchema && relation.name.compare(parts.last(), sensitivity) == 0) {
                return relation;
            }
        }
    }
    return std::nullopt;
}

ColumnType typeOf(const QString& declared) {
    // The first match wins. MySQL's TIMESTAMP is printed with no zone, so here it counts as having none.
    static const std::vector<std::pair<QRegularExpression, ColumnType>> types{
        {QRegularExpression(R"(^enum\b|^set\(|\[\]$)"), ColumnType::Other},
        {QRegularExpression(R"(^bool(ean)?$|^(tinyint|bit)\(1\))"), ColumnType::Boolean},
        {QRegularExpression(R"(^(unsigned )?(tiny|small|medium|big ?)?(int(eger|[248])?|serial)\b)"),
         ColumnType::Integer},
        {QRegularExpression(R"(^(numeric|decimal|real|double|float[48]?|money)\b)"), ColumnType::Decimal},
        {QRegularExpression("^uuid$"), ColumnType::Uuid},
        {QRegularExpression("^jsonb?$"), ColumnType::Json},
        {QRegularExpression("^timestamptz|^timestamp.* with time zone$"), ColumnType::ZonedTimestamp},
        {QRegularExpression(R"(^(timestamp|datetime|date)\b)"), ColumnType::Timestamp},
        {QRegularExpression(R"(^(n?(var)?char(acter)?|bpchar|(tiny|medium|long|ci)?text|clob|string)\b)"),
         ColumnType::Text}};
    const QString lowered = declared.toLower();
    const auto type =
        std::ranges::find_if(types, [&](const auto& known) { return lowered.contains(known.first); });
    return type != types.end() ? type->second : ColumnType::Other;
}

/// Gives each column's name, its declared type, the type to classify, and whether it needs a value.
QString columnsStatement(Dialect dialect) {
    if (dialect == Dialect::Postgres) {
        return "SELECT a.attname, format_type(a.atttypid, a.atttypmod), CASE t.typtype WHEN 'e' THEN 'enum' "
               "WHEN 'd' THEN format_type(t.typbasetype, NULL) ELSE format_type(a.atttypid, NULL) END, "
               "a.attnotnull AND NOT a.atthasdef AND a.attidentity = '' FROM pg_attribute a "
               "JOIN pg_type t ON t.oid = a.atttypid JOIN pg_class c ON c.oid = a.attrelid "
               "JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.relname = ? AND n.nspname = ? "
               "AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum";
    }
    if (dialect == Dialect::MySql) {
        return "SELECT column_name, column_type, column_type, is_nullable = 'NO' AND column_default IS NULL "
               "AND extra NOT LIKE '%auto_increment%' AND extra NOT LIKE '%GENERATED%' "
               "FROM information_schema.columns WHERE table_name = ? AND table_schema = ? ORDER BY "
               "ordinal_position";
    }
    // A lone INTEGER PRIMARY KEY numbers itself.
    return "SELECT name, type, type, \"notnull\" AND dflt_value IS NULL AND hidden = 0 AND NOT "
           "(pk = 1 AND upper(type) = 'INTEGER' AND max(pk) OVER () = 1) FROM pragma_table_xinfo(?, ?) "
           "WHERE hidden <> 1 ORDER BY cid";
}

} // namespace

const Column* Table::column(const QString& name) const {
    for (const Qt::CaseSensitivity sensitivity : {Qt::CaseSensitive, Qt::CaseInsensitive}) {
        for (const Column& candidate : columns) {
            if (candidate.name.compare(name, sensitivity) == 0) {
                return &candidate;
            }
        }
    }
    return nullptr;
}

QStringList listTables(Connection& connection) {
    QStringList names;
    for (const Relation& relation : readRelations(connection)) {
        // In MySQL another schema is another database, which the URL did not ask for.
        if (relation.isInDefaultSchema || connection.dialect() == Dialect::Postgres) {
            names.append(profileName(relation));
        }
    }
    return names;
}

std::optional<Table> describeTable(Connection& connection, const QString& name) {
    const std::optional<Relation> relation = findRelation(connection, name);
    if (!relation) {
        return std::nullopt;
    }
    const QString qualifier =
        connection.dialect() == Dialect::Sqlite ? "" : connection.quoted(relation->schema) + '.';
    return Table{qualifier + connection.quoted(relation->name),
                 connection.rows(columnsStatement(connection.dialect()), {relation->name, relation->schema},
                                 [](const Row& row) {
                                     return Column{row.text(0), typeOf(row.text(2)), row.text(1),
                                                   row.integer(3) != 0};
                                 })};
}

} // namespace chargeonce

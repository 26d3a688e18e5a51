#include "models/storage/indexes.h"

#include <QRegularExpression>

namespace chargeonce {
namespace {

/// Both take the table's quoted name. `indexes` gives a row for each column of each index, in order: the
/// index, the column, whether it is unique, and its condition.
struct Catalogue {
    QString isTable;
    QString indexes;
};

Catalogue catalogueOf(Dialect dialect) {
    if (dialect == Dialect::Postgres) {
        return {"SELECT 1 FROM pg_class WHERE oid = to_regclass(?) AND relkind IN ('r', 'p', 'm')",
                "SELECT i.indexrelid::regclass::text, a.attname, i.indisunique::int, "
                "pg_get_expr(i.indpred, i.indrelid) FROM pg_index i "
                "CROSS JOIN LATERAL unnest(i.indkey::int2[]) WITH ORDINALITY AS k(number, place) "
                "LEFT JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = k.number "
                "WHERE i.indrelid = to_regclass(?) AND i.indisvalid AND k.place <= i.indnkeyatts "
                "ORDER BY 1, k.place"};
    }
    if (dialect == Dialect::MySql) {
        const char* isNamed =
            "CONCAT('`', REPLACE(table_schema, '`', '``'), '`.`', REPLACE(table_name, '`', '``'), "
            "'`') = CAST(? AS BINARY)";
        return {
            fill("SELECT 1 FROM information_schema.tables WHERE table_type <> 'VIEW' AND %1", isNamed),
            fill("SELECT index_name, column_name, non_unique = 0, NULL FROM information_schema.statistics "
                 "WHERE index_type <> 'FULLTEXT' AND %1 ORDER BY 1, seq_in_index",
                 isNamed)};
    }
    const char* named = "WITH t AS (SELECT name FROM sqlite_master WHERE type = 'table' "
                        "AND '`' || replace(name, '`', '``') || '`' = ?) ";
    // An INTEGER PRIMARY KEY is the row's own number, and is not listed as an index.
    return {
        fill("%1 SELECT 1 FROM t", named),
        fill(
            "%1 SELECT l.name, c.name, l.\"unique\", CASE WHEN l.partial THEN (SELECT sql FROM sqlite_master "
            "WHERE name = l.name) END, c.seqno FROM t, pragma_index_list(t.name) l, "
            "pragma_index_info(l.name) c "
            "UNION ALL SELECT 'PRIMARY KEY', c.name, 1, NULL, c.pk FROM t, pragma_table_info(t.name) c "
            "WHERE c.pk > 0 ORDER BY 1, 5",
            named)};
}

bool leavesOutOnlyNulls(const QString& condition, const QString& column) {
    const QRegularExpression form(fill(R"((\A|\bWHERE\s)[\s(]*["`\[]?%1["`\]]?\s+IS\s+NOT\s+NULL[\s)]*\z)",
                                       QRegularExpression::escape(column)),
                                  QRegularExpression::CaseInsensitiveOption);
    return condition.contains(form);
}

} // namespace

std::optional<std::vector<Index>> readIndexes(Connection& connection, const QString& quotedTable) {
    const Catalogue catalogue = catalogueOf(connection.dialect());
    if (!connection.integer(catalogue.isTable, {quotedTable})) {
        return std::nullopt;
    }
    std::vector<Index> indexes;
    connection.query(catalogue.indexes, {quotedTable}, [&](const Row& row) {
        if (indexes.empty() || indexes.back().name != row.text(0)) {
            indexes.push_back({.name = row.text(0),
                               .isUnique = row.integer(2) != 0,
                               .isPartial = !row.isNull(3) && !leavesOutOnlyNulls(row.text(3), row.text(1))});
        }
        indexes.back().columns.append(row.text(1));
    });
    return indexes;
}

} // namespace chargeonce

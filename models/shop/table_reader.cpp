#include "models/shop/table_reader.h"

#include "models/storage/stored_rows.h"

#include <QRegularExpression>

namespace chargeonce {
namespace {

/// A range is read in a few milliseconds.
constexpr int rangeRows = 2000;

/// Whether a step of SQLite's plan matches. A server's readers hold up no writer, so its plan does not
/// matter.
bool planHas(Connection& connection, const QRegularExpression& step, const QString& sql,
             const Values& values) {
    bool isFound = false;
    if (connection.dialect() == Dialect::Sqlite) {
        connection.query("EXPLAIN QUERY PLAN " + sql, values,
                         [&](const Row& row) { isFound = isFound || row.text(3).contains(step); });
    }
    return isFound;
}

bool readsEveryRow(Connection& connection, const QString& sql, const Values& values) {
    static const QRegularExpression scan("^SCAN (?!json_each|CONSTANT)|AUTOMATIC");
    return planHas(connection, scan, sql, values);
}

/// What ranges can be found by without reading the rest. Empty for a view whose key has no index.
std::optional<QString> rangeColumnOf(Connection& connection, const ShopTable& table) {
    // A row keeps its key when it is replaced or the file is vacuumed, which cannot be said of its rowid.
    if (!readsEveryRow(connection, fill("%1 WHERE %2 > 0 AND %2 <= 1", table.selection, table.key.quoted),
                       {})) {
        return table.key.quoted;
    }
    const QStringList rowidTables =
        toTexts(connection.rows("SELECT name FROM pragma_table_list WHERE type = 'table' AND NOT wr", {},
                                [&](const Row& row) { return connection.quoted(row.text(0)); }));
    return rowidTables.contains(table.quoted) ? std::optional("_rowid_") : std::optional<QString>();
}

/// Gives conditions that between them take in each row once.
void forEachRange(Connection& connection, const ShopTable& table, const QString& column,
                  const std::function<void(const QString&)>& onRange) {
    onRange(column + " IS NULL");
    for (QString rest = column + " IS NOT NULL";;) {
        const auto last =
            connection.text(fill("SELECT quote(%1) FROM %2 WHERE %3 ORDER BY %1 LIMIT 1 OFFSET %4", column,
                                 table.quoted, rest, rangeRows - 1));
        const QString next = last ? fill("%1 > %2", column, *last) : rest;
        if (next == rest) {
            onRange(rest);
            return;
        }
        onRange(fill("%1 AND %2 <= %3", rest, column, *last));
        rest = next;
    }
}

QString selectFrom(const ShopTable& table, const QString& cells, const QString& condition) {
    return fill("SELECT %1 FROM %2 WHERE (%3)", cells, table.quoted, condition);
}

} // namespace

void readRows(Connection& connection, const ShopTable& table, const QString& cells, const RowHandler& onRow,
              const QString& condition, const Values& values) {
    const QString sql = selectFrom(table, cells, condition);
    const auto column =
        readsEveryRow(connection, sql, values) ? rangeColumnOf(connection, table) : std::nullopt;
    if (!column) {
        connection.query(sql, values, onRow);
        return;
    }
    StoredRows rows;
    forEachRange(connection, table, *column, [&](const QString& range) {
        rows.clear();
        connection.query(sql + " AND " + range, values, [&](const Row& row) { rows.add(row); });
        rows.forEach(onRow);
    });
}

void readHighestRows(Connection& connection, const ShopTable& table, const QString& cells,
                     const ShopColumn& column, int limit, const RowHandler& onRow, const QString& condition,
                     const Values& values) {
    const auto highest = [&](const QString& wanted, const QString& among) {
        return fill("%1 AND (%2) AND %3 IS NOT NULL ORDER BY %3 DESC LIMIT %4",
                    selectFrom(table, wanted, condition), among, column.quoted, limit);
    };
    static const QRegularExpression sort("TEMP B-TREE");
    QString among = "1 = 1";
    const auto rangeColumn = planHas(connection, sort, highest(cells, among), values)
                                 ? rangeColumnOf(connection, table)
                                 : std::nullopt;
    if (rangeColumn) {
        among = "0 = 1";
        // The highest so far compete with each next range.
        forEachRange(connection, table, *rangeColumn, [&](const QString& range) {
            const auto kept =
                connection.rows(highest(fill("quote(%1)", *rangeColumn), range + " OR " + among), values,
                                [](const Row& row) { return row.text(0); });
            among = fill("%1 IN (%2)", *rangeColumn, toTexts(kept).join(','));
        });
    }
    connection.query(highest(cells, among), values, onRow);
}

std::int64_t countRows(Connection& connection, const ShopTable& table) {
    std::int64_t count = 0;
    readRows(connection, table, "count(*)", [&](const Row& row) { count += row.integer(0); });
    return count;
}

} // namespace chargeonce

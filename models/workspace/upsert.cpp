#include "models/workspace/upsert.h"

namespace chargeonce {
namespace {

/// PostgreSQL takes longer over each parameter than over storing it. Many rows are far cheaper to send as one
/// array for each column, and a column that is the same in all as a single value.
class ColumnArrays {
public:
    explicit ColumnArrays(const std::vector<Values>& rows) : m_rows(rows) {
        for (std::size_t column = 0; m_fits && column < rows.front().size(); ++column) {
            add(column);
        }
    }

    bool fits() const { return m_fits && m_hasArray; }
    QString selection() const { return "SELECT " + m_cells.join(", "); }
    const Values& values() const { return m_values; }

private:
    void add(std::size_t column) {
        const Value& first = m_rows.front()[column];
        if (std::ranges::all_of(
                m_rows, [&](const Values& row) { return row[column].content() == first.content(); })) {
            m_cells.append("?");
            m_values.push_back(first);
            return;
        }
        QString array;
        bool hasNumbers = false;
        bool hasTexts = false;
        for (const Values& row : m_rows) {
            const Value::Content& cell = row[column].content();
            array += array.isEmpty() ? u'{' : u',';
            if (const auto* number = std::get_if<std::int64_t>(&cell)) {
                hasNumbers = true;
                array += QLatin1String(std::to_string(*number).c_str());
            } else if (const auto* text = std::get_if<QString>(&cell)) {
                hasTexts = true;
                array.append(u'"')
                    .append(QString(*text)
                                .replace(u'\\', QLatin1String("\\\\"))
                                .replace(u'"', QLatin1String("\\\"")))
                    .append(u'"');
            } else if (std::holds_alternative<std::monostate>(cell)) {
                array += u"NULL";
            } else {
                m_fits = false; // A blob would have to go as text.
                return;
            }
        }
        m_fits = hasNumbers != hasTexts;
        m_hasArray = true;
        m_cells.append(hasNumbers ? "unnest(?::bigint[])" : "unnest(?::text[])");
        m_values.emplace_back(array + u'}');
    }

    const std::vector<Values>& m_rows;
    QStringList m_cells;
    Values m_values;
    bool m_fits = true;
    bool m_hasArray = false;
};

} // namespace

void insertInto(const Workspace& workspace, const QString& table, const QString& columns,
                const std::vector<Values>& rows, const QString& tail, const RowHandler& onRow) {
    Connection& connection = workspace.connection();
    const QString head = workspace.sql(fill("INSERT INTO @%1 (%2)", table, columns));
    if (connection.dialect() == Dialect::Postgres && !rows.empty()) {
        if (const ColumnArrays arrays(rows); arrays.fits()) {
            connection.execute(fill("%1 %2 %3", head, arrays.selection(), tail), arrays.values(), onRow);
            return;
        }
    }
    connection.insertRows(head, rows, tail, onRow);
}

void upsert(const Workspace& workspace, const QString& table, const QString& key, const QString& columns,
            const std::vector<Values>& rows) {
    QStringList assignments;
    for (const QString& column : columns.split(", ")) {
        if (!key.split(", ").contains(column)) {
            assignments.append(fill("%1 = excluded.%1", column));
        }
    }
    insertInto(workspace, table, columns, rows,
               fill("ON CONFLICT (%1) DO UPDATE SET %2", key, assignments.join(", ")));
}

} // namespace chargeonce

#include "models/workspace/merge_rows.h"

#include "models/core/collections.h"
#include "models/core/crypto.h"
#include "models/storage/schema.h"
#include "models/workspace/history_tables.h"

#include <QtEndian>

#include <map>

namespace chargeonce {
namespace {

constexpr std::size_t batchRows = 2000;

std::int64_t numberIn(const Value& cell) {
    return std::get<std::int64_t>(cell.content());
}

QString textIn(const Value& cell) {
    return std::get<QString>(cell.content());
}

Value cellOf(const Row& row, int index, const Column& column) {
    if (row.isNull(index)) {
        return std::nullopt;
    }
    if (column.type == ColumnType::Integer) {
        return row.integer(index);
    }
    return column.type == ColumnType::Text ? Value(row.text(index)) : Value(row.blob(index));
}

QByteArray bytesOf(const Values& cells) {
    QByteArray bytes;
    for (const Value& cell : cells) {
        const auto* number = std::get_if<std::int64_t>(&cell.content());
        const auto* text = std::get_if<QString>(&cell.content());
        const auto* blob = std::get_if<QByteArray>(&cell.content());
        QByteArray content;
        if (number != nullptr) {
            content = QByteArray::number(qint64{*number});
        } else if (text != nullptr) {
            content = text->toUtf8();
        } else if (blob != nullptr) {
            content = *blob;
        }
        bytes += QByteArray::number(content.size()) + ':' + content;
    }
    return bytes;
}

/// One table's columns, but for its `id`.
class Layout {
public:
    Layout(const QString& table, const Workspace& workspace)
        : m_table(table),
          m_columns(describeTable(workspace.connection(), workspace.sql('@' + table))->columns),
          m_hasId(std::erase_if(m_columns, [](const Column& column) { return column.name == u"id"; }) > 0),
          m_names(toTexts(pluck(m_columns, &Column::name))) {}

    bool hasId() const { return m_hasId; }
    const QStringList& names() const { return m_names; }
    std::size_t indexOf(const QString& name) const { return static_cast<std::size_t>(m_names.indexOf(name)); }
    Values pick(const Values& cells, const QStringList& names) const {
        return pluck(names, [&](const QString& name) { return cells.at(indexOf(name)); });
    }
    std::uint64_t digestOf(const Values& cells) const {
        return qFromLittleEndian<quint64>(sha256(m_table.toUtf8() + bytesOf(cells)).constData());
    }
    Layout narrowedTo(const QStringList& names) const {
        Layout narrow = *this;
        narrow.m_columns = pluck(names, [&](const QString& name) { return m_columns.at(indexOf(name)); });
        narrow.m_names = names;
        return narrow;
    }

    void read(const Workspace& workspace, const QString& condition,
              const std::function<void(std::int64_t id, Values cells)>& onRow) const {
        const QString statement = fill("SELECT %1, %2 FROM @%3 WHERE %4%5", m_hasId ? "id" : "0",
                                       m_names.join(", "), m_table, condition, m_hasId ? " ORDER BY id" : "");
        workspace.connection().query(workspace.sql(statement), {}, [&](const Row& row) {
            Values cells;
            for (const Column& column : m_columns) {
                cells.push_back(cellOf(row, static_cast<int>(cells.size()) + 1, column));
            }
            onRow(row.integer(0), std::move(cells));
        });
    }

private:
    QString m_table;
    std::vector<Column> m_columns;
    bool m_hasId;
    QStringList m_names;
};

/// Inserts rows in batches.
class RowWriter {
public:
    RowWriter(const Workspace& to, const QString& table, const QStringList& columns,
              const QString& onConflict)
        : m_connection(to.connection()),
          m_head(to.sql(fill("INSERT INTO @%1 AS held (%2)", table, columns.join(", ")))),
          m_tail(to.sql(onConflict) + " RETURNING 1") {}

    void add(Values cells) {
        m_rows.push_back(std::move(cells));
        if (m_rows.size() == batchRows) {
            flush();
        }
    }
    /// Gives the number of rows written so far.
    std::int64_t flush() {
        m_connection.insertRows(m_head, std::exchange(m_rows, {}), m_tail,
                                [&](const Row& /*row*/) { ++m_count; });
        return m_count;
    }

private:
    Connection& m_connection;
    QString m_head;
    QString m_tail;
    std::vector<Values> m_rows;
    std::int64_t m_count = 0;
};

QString onConflictOf(const HistoryTable& table, const Layout& layout, const QStringList& target) {
    if (table.replacesIf.isEmpty()) {
        return "ON CONFLICT DO NOTHING";
    }
    const auto assignments =
        pluck(layout.names(), [](const QString& name) { return fill("%1 = excluded.%1", name); });
    return fill("ON CONFLICT (%1) DO UPDATE SET %2 WHERE %3", target.join(", "),
                toTexts(assignments).join(", "),
                QString(table.replacesIf).replace("{now}", toText(currentTime().time_since_epoch().count())));
}

void addDigests(const HistoryTable& table, const Workspace& workspace, RowDigests& digests) {
    const Layout layout(table.name, workspace);
    layout.read(workspace, table.only,
                [&](std::int64_t /*id*/, const Values& cells) { digests.push_back(layout.digestOf(cells)); });
}

class Merge {
public:
    Merge(const Workspace& from, const Workspace& to, const RowDigests& mergedBefore)
        : m_from(from), m_to(to), m_mergedBefore(mergedBefore) {}

    std::int64_t run(const HistoryTable& table) {
        const Layout layout(table.name, m_from);
        if (table.followsDeletes && !m_mergedBefore.empty()) {
            deleteWhatWent(table, layout);
        }
        return table.hasChildren ? mergeParents(table, layout) : mergeLeaves(table, layout);
    }

private:
    bool wasMerged(std::uint64_t digest) const { return std::ranges::binary_search(m_mergedBefore, digest); }

    void deleteWhatWent(const HistoryTable& table, const Layout& layout) {
        RowDigests remaining;
        addDigests(table, m_from, remaining);
        std::ranges::sort(remaining);
        std::vector<Values> keys;
        layout.read(m_to, table.only, [&](std::int64_t /*id*/, const Values& cells) {
            const std::uint64_t digest = layout.digestOf(cells);
            if (wasMerged(digest) && !std::ranges::binary_search(remaining, digest)) {
                keys.push_back(layout.pick(cells, table.key));
            }
        });
        for (const Values& key : keys) {
            m_to.connection().execute(
                m_to.sql(fill("DELETE FROM @%1 WHERE %2 = ?", table.name, table.key.join(" = ? AND "))), key);
        }
    }

    std::int64_t mergeLeaves(const HistoryTable& table, const Layout& layout) {
        RowWriter writer(m_to, table.name, layout.names(), onConflictOf(table, layout, table.key));
        layout.read(m_from, table.only, [&](std::int64_t /*id*/, Values cells) {
            // An alert that opens again names the same subjects as before, and the target has dropped them.
            const bool isNews = table.name == u"alert_subjects" || !wasMerged(layout.digestOf(cells));
            if (isNews && translate(table, layout, cells)) {
                writer.add(std::move(cells));
            }
        });
        return writer.flush();
    }

    std::int64_t mergeParents(const HistoryTable& table, const Layout& layout) {
        std::map<QByteArray, std::int64_t> targetIds = idsInTarget(table, layout);
        std::vector<std::pair<std::int64_t, QByteArray>> sourceKeys;
        RowWriter added(m_to, table.name, layout.names(), "ON CONFLICT DO NOTHING");
        RowWriter replaced(m_to, table.name, QStringList(layout.names()) << "id",
                           onConflictOf(table, layout, {"id"}));
        layout.read(m_from, table.only, [&](std::int64_t id, Values cells) {
            const bool isNews = !wasMerged(layout.digestOf(cells));
            translate(table, layout, cells);
            sourceKeys.emplace_back(id, bytesOf(layout.pick(cells, table.key)));
            const auto held = targetIds.find(sourceKeys.back().second);
            if (isNews && held == targetIds.end()) {
                added.add(std::move(cells));
            } else if (isNews && !table.replacesIf.isEmpty()) {
                cells.emplace_back(held->second);
                replaced.add(std::move(cells));
            }
        });
        replaced.flush();
        const std::int64_t count = added.flush();
        if (count > 0) {
            targetIds = idsInTarget(table, layout);
        }
        for (const auto& [id, key] : sourceKeys) {
            if (const auto held = targetIds.find(key); held != targetIds.end()) {
                m_newIds[{table.name, id}] = held->second;
            }
        }
        return count;
    }

    std::map<QByteArray, std::int64_t> idsInTarget(const HistoryTable& table, const Layout& layout) const {
        std::map<QByteArray, std::int64_t> ids;
        layout.narrowedTo(table.key).read(
            m_to, table.only, [&](std::int64_t id, const Values& key) { ids[bytesOf(key)] = id; });
        return ids;
    }

    /// Puts the target's numbers in place of the source's. False for a row whose parent the target has
    /// purged.
    bool translate(const HistoryTable& table, const Layout& layout, Values& cells) {
        const auto cell = [&](const QString& name) -> Value& { return cells.at(layout.indexOf(name)); };
        if (table.name == u"audit") {
            cell("subject") = subjectInTarget(textIn(cell("subject")));
        } else if (table.name == u"checkouts") {
            cell("number") =
                checkoutNumber(textIn(cell("order_id")), textIn(cell("reference")), numberIn(cell("number")));
        } else if (!table.parent.isEmpty()) {
            const auto parent = m_newIds.find({table.parent, numberIn(cell(table.parentColumn))});
            if (parent == m_newIds.end()) {
                return false;
            }
            cell(table.parentColumn) = parent->second;
        }
        return true;
    }

    /// The audit calls an alert "alert 7", and a run "run 7".
    QString subjectInTarget(const QString& subject) const {
        const QString noun = subject.section(' ', 0, 0);
        const std::int64_t id = subject.section(' ', 1).toLongLong();
        if ((noun != u"alert" && noun != u"run") || id == 0) {
            return subject;
        }
        const auto held = m_newIds.find({noun + 's', id});
        return held != m_newIds.end() ? fill("%1 %2", noun, held->second)
                                      : subject + " of an earlier workspace";
    }

    /// Two workspaces may each have a first link for one order. Both are kept, because either may be paid.
    std::int64_t checkoutNumber(const QString& order, const QString& reference, std::int64_t number) {
        const auto [entry, isUnread] = m_checkouts.try_emplace(order);
        std::map<std::int64_t, QString>& held = entry->second;
        if (isUnread) {
            m_to.connection().query(m_to.sql("SELECT number, reference FROM @checkouts WHERE order_id = ?"),
                                    {order}, [&](const Row& row) { held[row.integer(0)] = row.text(1); });
        }
        for (const auto& [heldNumber, heldReference] : held) {
            if (heldReference == reference) {
                return heldNumber;
            }
        }
        return held.emplace(held.contains(number) ? held.rbegin()->first + 1 : number, reference)
            .first->first;
    }

    const Workspace& m_from;
    const Workspace& m_to;
    const RowDigests& m_mergedBefore;
    std::map<std::pair<QString, std::int64_t>, std::int64_t> m_newIds; ///< By table and the source's id.
    std::map<QString, std::map<std::int64_t, QString>> m_checkouts;    ///< References, by order and number.
};

} // namespace

RowDigests digestHistory(const Workspace& workspace) {
    RowDigests digests;
    for (const HistoryTable& table : historyTables()) {
        addDigests(table, workspace, digests);
    }
    return distinct(std::move(digests));
}

std::int64_t copyTable(const QString& name, const Workspace& from, const Workspace& to) {
    const Layout layout(name, from);
    Connection& target = to.connection();
    target.execute(to.sql("DELETE FROM @" + name));
    RowWriter writer(to, name, layout.hasId() ? QStringList(layout.names()) << "id" : layout.names(), {});
    layout.read(from, "1 = 1", [&](std::int64_t id, Values cells) {
        if (layout.hasId()) {
            cells.emplace_back(id);
        }
        writer.add(std::move(cells));
    });
    const std::int64_t count = writer.flush();
    if (target.dialect() == Dialect::Postgres && layout.hasId()) {
        target.integer(
            to.sql(fill("SELECT setval(pg_get_serial_sequence('@%1', 'id'), max(id)) FROM @%1", name)));
    }
    return count;
}

std::int64_t mergeRows(const Workspace& from, const Workspace& to, const RowDigests& mergedBefore) {
    Merge merge(from, to, mergedBefore);
    std::int64_t count = 0;
    for (const HistoryTable& table : historyTables()) {
        count += merge.run(table);
    }
    to.connection().execute(to.sql("DELETE FROM @alert_subjects WHERE alert_id IN (SELECT id FROM @alerts "
                                   "WHERE closed_at IS NOT NULL)"));
    return count;
}

} // namespace chargeonce

#include "models/workspace/move_history.h"

#include "models/core/collections.h"
#include "models/core/every_row.h"
#include "models/findings/alert_store.h"
#include "models/reconcile/review_store.h"
#include "models/storage/schema.h"

#include <map>

namespace chargeonce {
namespace {

constexpr std::size_t batchRows = 2000;

Value cellOf(const Row& row, int index, const Column& column) {
    if (row.isNull(index)) {
        return std::nullopt;
    }
    if (column.type == ColumnType::Integer) {
        return row.integer(index);
    }
    return column.type == ColumnType::Text ? Value(row.text(index)) : Value(row.blob(index));
}

std::vector<Column> columnsOf(const QString& table, const Workspace& workspace) {
    return describeTable(workspace.connection(), workspace.sql('@' + table))->columns;
}

using NewIds = std::map<std::int64_t, std::int64_t>;

/// Gives how many rows the target lacked. With `newIds`, the first column is translated by it.
std::int64_t addRows(const QString& table, const std::vector<Column>& columns, const Workspace& from,
                     const Workspace& to, const NewIds* newIds = nullptr) {
    const QString names = toTexts(pluck(columns, &Column::name)).join(", ");
    std::vector<Values> rows;
    std::int64_t added = 0;
    const auto flush = [&] {
        to.connection().insertRows(to.sql(fill("INSERT INTO @%1 (%2)", table, names)),
                                   std::exchange(rows, {}), "ON CONFLICT DO NOTHING RETURNING 1",
                                   [&](const Row& /*row*/) { ++added; });
    };
    from.connection().query(from.sql(fill("SELECT %1 FROM @%2", names, table)), {}, [&](const Row& row) {
        Values& cells = rows.emplace_back();
        for (const Column& column : columns) {
            cells.push_back(cellOf(row, static_cast<int>(cells.size()), column));
        }
        if (newIds != nullptr) {
            cells.front() = newIds->at(row.integer(0));
        }
        if (rows.size() == batchRows) {
            flush();
        }
    });
    flush();
    return added;
}

NewIds newEventIds(const Workspace& from, const Workspace& to) {
    const QString statement = "SELECT marker_id, id FROM @webhook_events";
    std::map<QString, std::int64_t> oldIds;
    from.connection().query(from.sql(statement), {},
                            [&](const Row& row) { oldIds[row.text(0)] = row.integer(1); });
    NewIds newIds;
    to.connection().query(to.sql(statement), {}, [&](const Row& row) {
        if (const auto old = oldIds.find(row.text(0)); old != oldIds.end()) {
            newIds[old->second] = row.integer(1);
        }
    });
    return newIds;
}

/// A key that was left behind would run its request again, and Paystack never repeats a webhook that got a
/// 200.
std::int64_t mergeGatewayRecords(const Workspace& from, const Workspace& to) {
    std::int64_t added = 0;
    for (const char* table : {"keys", "checkouts", "webhook_events"}) {
        added += addRows(
            table,
            filtered(columnsOf(table, from), [](const Column& column) { return column.name != u"id"; }), from,
            to);
    }
    const NewIds eventIds = newEventIds(from, to);
    for (const char* table : {"webhook_bodies", "webhook_returns"}) {
        added += addRows(table, columnsOf(table, from), from, to, &eventIds);
    }
    return added;
}

std::vector<AuditEntry> wholeAudit(const Workspace& workspace) {
    return everyRow([&](const PageRequest& request) { return AuditLog(workspace).list({}, request); });
}

} // namespace

std::int64_t copyTable(const QString& name, const Workspace& from, const Workspace& to) {
    const std::vector<Column> columns = columnsOf(name, from);
    Connection& target = to.connection();
    target.execute(to.sql("DELETE FROM @" + name));
    const std::int64_t count = addRows(name, columns, from, to);
    if (target.dialect() == Dialect::Postgres && contains(columns, QString("id"), &Column::name)) {
        target.integer(
            to.sql(fill("SELECT setval(pg_get_serial_sequence('@%1', 'id'), max(id)) FROM @%1", name)));
    }
    return count;
}

std::vector<AuditEntry> mergeAudit(const Workspace& from, const Workspace& to, const QString& alertNote) {
    const auto identityOf = [](const AuditEntry& entry) {
        return std::tuple(entry.at, entry.actor.osUser, entry.intent.action);
    };
    const auto known = distinct(pluck(wholeAudit(to), identityOf));
    auto entries = filtered(wholeAudit(from), [&](const AuditEntry& entry) {
        return !std::ranges::binary_search(known, identityOf(entry));
    });
    for (AuditEntry& entry : entries) {
        entry.intent.subject += entry.intent.subject.startsWith("alert ") ? alertNote : "";
        const AuditId id = AuditLog(to).begin(entry.actor, entry.intent, entry.at);
        if (entry.result) {
            AuditLog(to).finish(id, *entry.result, entry.finishedAt.value_or(entry.at));
        }
    }
    return entries;
}

std::int64_t mergeHistory(const Workspace& from, const Workspace& to) {
    // Alert numbers are a workspace's own.
    const auto entries = mergeAudit(from, to, " of an earlier workspace");
    mergeReviews(from, to);
    const auto repaired =
        pluck(entries, [](const AuditEntry& entry) { return Reference(entry.intent.subject); });
    const auto deliveries = filtered(AlertStore(from).naming({}, repaired), [](const Alert& alert) {
        return alert.isOpen() && alert.finding.kind == FindingKind::DeliveryUnconfirmed;
    });
    AlertStore(to).raise(pluck(deliveries, &Alert::finding));
    return std::ssize(entries) + mergeGatewayRecords(from, to);
}

} // namespace chargeonce

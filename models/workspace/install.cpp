#include "models/workspace/install.h"

#include "models/core/collections.h"
#include "models/core/every_row.h"
#include "models/profile/profile_file.h"
#include "models/reconcile/review_store.h"
#include "models/session/session.h"
#include "models/storage/schema.h"

#include <QFile>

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

std::int64_t copyTable(const QString& name, const Workspace& from, const Workspace& to) {
    const Table table = *describeTable(from.connection(), from.sql('@' + name));
    const QString columns = toTexts(pluck(table.columns, &Column::name)).join(", ");
    Connection& target = to.connection();
    target.execute(to.sql("DELETE FROM @" + name));
    std::vector<Values> rows;
    std::int64_t count = 0;
    const auto flush = [&] {
        target.insertRows(to.sql(fill("INSERT INTO @%1 (%2)", name, columns)), std::exchange(rows, {}));
    };
    from.connection().query(from.sql(fill("SELECT %1 FROM @%2", columns, name)), {}, [&](const Row& row) {
        Values& cells = rows.emplace_back();
        for (const Column& column : table.columns) {
            cells.push_back(cellOf(row, static_cast<int>(cells.size()), column));
        }
        if (++count % batchRows == 0) {
            flush();
        }
    });
    flush();
    if (target.dialect() == Dialect::Postgres && table.column("id") != nullptr) {
        target.integer(
            to.sql(fill("SELECT setval(pg_get_serial_sequence('@%1', 'id'), max(id)) FROM @%1", name)));
    }
    return count;
}

QStringList tablesOf(const Workspace& workspace) {
    const QString prefix = workspace.sql("@");
    QStringList names;
    for (const QString& table : listTables(workspace.connection())) {
        if (table.startsWith(prefix)) {
            names.append(table.mid(prefix.size()));
        }
    }
    return names;
}

bool hasHistory(const Workspace& workspace) {
    return workspace.connection()
        .integer(workspace.sql(
            "SELECT 1 FROM @audit WHERE action <> 'install' UNION ALL SELECT 1 FROM @keys UNION ALL SELECT 1 "
            "FROM @webhook_events UNION ALL SELECT 1 FROM @deliveries UNION ALL SELECT 1 "
            "FROM @checkouts LIMIT 1"))
        .has_value();
}

std::vector<AuditEntry> wholeAudit(const Workspace& workspace) {
    return everyRow([&](const PageRequest& request) { return AuditLog(workspace).list({}, request); });
}

/// Adds the rows that the target lacks, and gives them. `alertNote` follows the number of an alert.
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

/// Someone installed before. Their alerts stand; audit rows, reviewers' work and owed deliveries that they
/// lack join them.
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
    return std::ssize(entries);
}

} // namespace

InstallReport install(Session& session, const Progress& progress) {
    const Profile& profile = session.profile();
    if (profile.shopUrl.dialect == Dialect::MySql) {
        throw Failure(FailureKind::Refused, "Our tables cannot be installed in MySQL. The console works "
                                            "without them, from its local workspace.");
    }
    if (!profile.writable) {
        throw Failure(FailureKind::Refused, "Install creates tables in the shop's database. Set writable = "
                                            "true under [shop], with a login that may create them.");
    }
    const Workspace target(session.shopConnection());
    const DatabaseUrl source = profile.workspaceLocation();
    InstallReport report{.wasInstalled = source == profile.shopUrl};
    Transaction transaction(target.connection());
    target.prepare(profile.paystack.mode);
    if (!report.wasInstalled && (source.dialect != Dialect::Sqlite || QFile::exists(source.database))) {
        const Workspace local = session.workspace();
        // Holding the old workspace's write lock gives one consistent copy.
        const Transaction frozen(local.connection());
        report.previousWorkspace = source.place();
        if (hasHistory(target)) {
            report.movedRows = mergeHistory(local, target);
        } else {
            QStringList tables = tablesOf(local);
            if (AuditLog(target).revision() > 0) {
                // It records an earlier install, and no audit row is ever replaced.
                tables.removeIf([](const QString& table) { return table.startsWith("audit"); });
                report.movedRows += std::ssize(mergeAudit(local, target, {}));
            }
            for (const QString& table : std::as_const(tables)) {
                progress(fill("Moving the workspace: %1", QString(table).replace('_', ' ')));
                report.movedRows += copyTable(table, local, target);
            }
        }
    }
    AuditLog audit(target);
    audit.finish(
        audit.begin(session.actor(),
                    {"install", profile.shopUrl.place(), {}, "Workspace in " + source.place()}),
        {"done", fill("Workspace in the shop's database; %1 moved", counted(report.movedRows, "row"))});
    transaction.commit();
    recordInstalled(profile.path);
    return report;
}

} // namespace chargeonce

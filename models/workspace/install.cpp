#include "models/workspace/install.h"

#include "models/profile/profile_file.h"
#include "models/session/session.h"
#include "models/storage/schema.h"
#include "models/workspace/move_history.h"

#include <QFile>

namespace chargeonce {
namespace {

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

#include "models/workspace/install.h"

#include "models/profile/default_workspace.h"
#include "models/profile/profile_file.h"
#include "models/session/session.h"
#include "models/webhooks/body_store.h"
#include "models/workspace/move_history.h"
#include "models/workspace/orders_schema.h"

#include <QFile>

namespace chargeonce {
namespace {

bool hasLocalHistory(const Profile& profile) {
    const DatabaseUrl source = profile.workspaceLocation();
    return source.dialect != Dialect::Sqlite || QFile::exists(source.database) ||
           (usesDefaultWorkspace(profile) && !earlierWorkspaces(profile).isEmpty());
}

/// A PostgreSQL database has room for one workspace, which stays with the schema that it was installed for.
void claimForSchema(const Workspace& target, const Profile& profile) {
    constexpr auto schemaSetting = "orders schema";
    const auto schema = ordersSchemaOf(target.connection(), profile);
    if (!schema) {
        return;
    }
    if (const auto owner = target.setting(schemaSetting); !owner) {
        target.setSetting(schemaSetting, *schema);
    } else if (owner != schema) {
        throw Failure(FailureKind::Refused,
                      fill("The workspace in this database serves the shop in schema %1, and this profile's "
                           "orders are in %2. Give this shop another database in workspace.url.",
                           *owner, *schema));
    }
}

void encryptOldCodes(const Workspace& local, const Credentials& credentials) {
    BodyStore bodies(local, credentials);
    // A gateway of 0.2.0 may still be running, and would forward a waiting body as it finds it.
    while (bodies.encryptClearCodes(BodyStore::Bodies::NotWaiting) > 0) {
    }
    bodies.eraseClearPages();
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
    const ChargeStore charges(target, session.matcher());
    learnOrdersSchema(profile, session.setup().credentials, session.cancellation());
    InstallReport report{.wasInstalled = profile.workspaceLocation() == profile.shopUrl};
    // Opening it may take long, so it is done before the shop's database is locked.
    const auto local =
        !report.wasInstalled && hasLocalHistory(profile) ? std::optional(session.workspace()) : std::nullopt;
    if (local) {
        encryptOldCodes(*local, session.setup().credentials);
    }
    Transaction transaction(target.connection());
    if (target.connection().dialect() == Dialect::Postgres) {
        // Of two installs at once, only one may take the tables for new.
        target.connection().text("SELECT pg_advisory_xact_lock(hashtext('chargeonce install'))");
    }
    const bool isFirst = !target.exists();
    target.prepare(profile.paystack.mode);
    if (local) {
        report.previousWorkspace = local->connection().url().place();
        report.movedRows = isFirst ? copyHistory(*local, target, progress) : mergeHistory(*local, charges);
    } else {
        report.movedRows = mergeLateWrites(charges, {.cancellation = &session.cancellation()});
    }
    if (target.connection().dialect() == Dialect::Postgres) {
        claimForSchema(target, profile);
    }
    AuditLog audit(target);
    audit.finish(
        audit.begin(
            session.actor(),
            {"install", profile.shopUrl.place(), {}, "Workspace in " + profile.workspaceLocation().place()}),
        {"done", fill("Workspace in the shop's database; %1 moved", counted(report.movedRows, "row"))});
    transaction.commit();
    recordInstalled(profile.path);
    return report;
}

} // namespace chargeonce

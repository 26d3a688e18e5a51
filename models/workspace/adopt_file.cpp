#include "models/workspace/adopt_file.h"

#include "models/session/session.h"
#include "models/workspace/adoption.h"
#include "models/workspace/move_history.h"

#include <QFileInfo>

namespace chargeonce {
namespace {

std::unique_ptr<Connection> openOther(Session& session, const QString& path) {
    const QFileInfo file(path);
    if (!file.isFile()) {
        throw Failure(FailureKind::Invalid, fill("There is no file %1. Name a workspace's .db file.", path));
    }
    if (file == QFileInfo(session.workspace().connection().url().database)) {
        throw Failure(FailureKind::Invalid, fill("%1 is this profile's workspace already.", path));
    }
    if (file == QFileInfo(session.profile().shopUrl.database)) {
        throw Failure(FailureKind::Invalid, fill("%1 is the shop's database. Run install to use it.", path));
    }
    auto connection = makeConnection(DatabaseUrl::sqliteFile(file.canonicalFilePath()),
                                     {.access = Access::ReadWrite, .cancellation = &session.cancellation()});
    const Workspace other(*connection);
    const QString mode = codeOf(session.profile().paystack.mode);
    if (!other.exists() || other.setting("mode") != mode) {
        throw Failure(FailureKind::Invalid,
                      fill("%1 is not a workspace in %2 mode, so it cannot join this one.", path, mode));
    }
    return connection;
}

} // namespace

WorkspaceContents previewAdoption(Session& session, const QString& file) {
    const auto connection = openOther(session, file);
    const Workspace other(*connection);
    const auto count = [&](const char* table) {
        return connection->integer(other.sql(fill("SELECT count(*) FROM @%1", table))).value_or(0);
    };
    return {connection->url().place(), shopOf(other),   count("keys"),
            count("webhook_events"),   count("alerts"), count("audit")};
}

std::int64_t adoptFile(Session& session, const QString& file, const QString& reason) {
    requireReason(reason);
    const Actor actor = session.actor();
    const auto connection = openOther(session, file);
    const Workspace other(*connection);
    other.prepare(session.profile().paystack.mode);
    Transaction transaction(session.workspace().connection());
    const std::int64_t rows = mergeHistory(other, session.charges());
    session.audit().finish(
        session.audit().begin(actor, {"adopt", connection->url().place(), reason, shopOf(other)}),
        {"done", fill("%1 added", counted(rows, "row"))});
    transaction.commit();
    return rows;
}

} // namespace chargeonce

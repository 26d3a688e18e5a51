#pragma once

#include <QString>

#include <cstdint>

namespace chargeonce {

class Session;

/// What a workspace file holds, for a person to judge whether it is this shop's.
struct WorkspaceContents {
    QString file;
    QString shop; ///< Empty if the file does not say.
    std::int64_t keys = 0;
    std::int64_t webhooks = 0;
    std::int64_t alerts = 0;
    std::int64_t auditRows = 0;
};

/// Changes nothing. Throws an `Invalid` failure unless `file` is another workspace of the session's mode.
WorkspaceContents previewAdoption(Session& session, const QString& file);
/// Merges `file` into the session's workspace, with an audit row. Gives the number of rows.
std::int64_t adoptFile(Session& session, const QString& file, const QString& reason);

} // namespace chargeonce

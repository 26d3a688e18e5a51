#include "tests/support/history_rows.h"

#include "models/core/crypto.h"

#include <QFileInfo>

namespace chargeonce::test {

void addKey(const Workspace& workspace, const QString& key, const QString& state) {
    workspace.connection().execute(
        workspace.sql(
            "INSERT INTO @keys (method, path, key_text, token, state, fingerprint, credentials_hash, "
            "claimed_at, expires_at, note) VALUES ('POST', '/pay', ?, ?, ?, '', '', ?, ?, '')"),
        {key, key, state, currentTime(), currentTime() + 1h});
}

QString column(const Workspace& workspace, const QString& query) {
    return toTexts(workspace.connection().rows(workspace.sql(query), {},
                                               [](const Row& row) { return row.text(0); }))
        .join(' ');
}

QString keysIn(const Workspace& workspace) {
    return column(workspace, "SELECT key_text FROM @keys ORDER BY key_text");
}

QString pathNamedWorkspace(const QString& folder, const QString& profilePath) {
    return fill("%1/workspaces/%2-%3.db", folder, QFileInfo(profilePath).completeBaseName(),
                QString(sha256(profilePath.toUtf8()).toHex().left(12)));
}

std::unique_ptr<Connection> openWorkspace(const QString& path, Mode mode) {
    auto connection = makeConnection(DatabaseUrl::sqliteFile(path), {.access = Access::Own});
    Workspace(*connection).prepare(mode);
    return connection;
}

} // namespace chargeonce::test

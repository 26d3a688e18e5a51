#include "models/profile/profile.h"

#include "models/core/crypto.h"
#include "models/core/platform.h"

#include <QFileInfo>

namespace chargeonce {

DatabaseUrl Profile::workspaceLocation() const {
    if (isInstalled) {
        return shopUrl;
    }
    if (workspaceUrl) {
        return *workspaceUrl;
    }
    // The hash keeps apart profiles of the same name in different folders.
    const QString hash = QString::fromLatin1(sha256(path.toUtf8()).toHex().left(12));
    return DatabaseUrl::sqliteFile(
        fill("%1/workspaces/%2-%3.db", dataFolder(), QFileInfo(path).completeBaseName(), hash));
}

} // namespace chargeonce

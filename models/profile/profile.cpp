#include "models/profile/profile.h"

#include "models/profile/default_workspace.h"

#include <QFileInfo>

namespace chargeonce {

DatabaseUrl Profile::workspaceLocation() const {
    if (isInstalled) {
        return shopUrl;
    }
    if (workspaceUrl) {
        return *workspaceUrl;
    }
    const QFileInfo file(defaultWorkspacePath(*this));
    return DatabaseUrl::sqliteFile(file.isSymLink() && file.exists() ? file.symLinkTarget()
                                                                     : file.filePath());
}

} // namespace chargeonce

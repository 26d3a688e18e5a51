#include "models/workspace/adoption.h"

#include "models/core/private_file.h"
#include "models/core/service_files.h"
#include "models/profile/default_workspace.h"
#include "models/profile/shop_identity.h"
#include "models/workspace/move_history.h"

#include <QDir>

namespace chargeonce {
namespace {

constexpr auto shopSetting = "shop";

/// Marks a workspace as this shop's, unless it is another's. A profile that is edited to describe another
/// shop or mode then leaves the workspace behind.
bool claim(const Workspace& workspace, const Profile& profile) {
    if (!workspace.exists() || workspace.setting("mode") != codeOf(profile.paystack.mode)) {
        return false;
    }
    const QString identity = defaultWorkspaceIdentity(profile);
    if (!workspace.setting(shopSetting)) {
        workspace.connection().execute(
            workspace.sql("INSERT INTO @settings (name, value) VALUES (?, ?) ON CONFLICT DO NOTHING"),
            {shopSetting, fill("%1 %2 in %3", identity, profile.orders.table.name, profile.shopUrl.place())});
    }
    const QString owner = workspace.setting(shopSetting).value_or("");
    return owner.startsWith(identity) || owner.startsWith(shopIdentity(profile));
}

void requireAccessToService(const QFileInfo& file) {
    const QString folder = serviceDataFolder();
    if (file.filePath().startsWith(folder + '/') &&
        (!QFileInfo(folder).isWritable() || (file.exists() && !file.isWritable()))) {
        throw Failure(
            FailureKind::Invalid,
            fill("This profile's workspace is the gateway service's, in %1, and you may not open it. Run "
                 "the command with sudo, or as a member of the group chargeonce.",
                 folder));
    }
}

} // namespace

void linkEarlierWorkspace(const Profile& profile, ConnectionOptions options) {
    const QFileInfo link(defaultWorkspacePath(profile));
    requireAccessToService(link);
    if (link.exists()) {
        return;
    }
    // Its file was moved away, to start without that history.
    if (link.isSymLink() && !QFile::exists(link.filePath())) {
        QFile::remove(link.filePath());
    }
    options.access = Access::Own;
    for (const QString& path : earlierWorkspaces(profile)) {
        const QFileInfo file(path);
        if (file.dir().canonicalPath() != link.dir().canonicalPath()) {
            continue;
        }
        requireAccessToService(file);
        if (claim(Workspace(*makeConnection(DatabaseUrl::sqliteFile(path), options)), profile)) {
            // If another process was first, this file is merged into whichever that one chose.
            if (QFile target(file.fileName());
                !target.link(link.filePath()) && !QFile::exists(link.filePath())) {
                failToWrite(link.filePath(), target.errorString());
            }
            return;
        }
    }
}

void mergeEarlierWorkspaces(const Profile& profile, const ChargeStore& target, ConnectionOptions options) {
    const Workspace& workspace = target.workspace();
    claim(workspace, profile);
    options.access = Access::Own;
    for (const QString& path : earlierWorkspaces(profile)) {
        if (QFileInfo(path) == QFileInfo(workspace.connection().url().database) ||
            hasMerged(workspace, path)) {
            continue;
        }
        const auto connection = makeConnection(DatabaseUrl::sqliteFile(path), options);
        if (const Workspace earlier(*connection); claim(earlier, profile)) {
            earlier.prepare(profile.paystack.mode);
            mergeHistory(earlier, target);
        }
    }
}

QString shopOf(const Workspace& workspace) {
    return workspace.setting(shopSetting).value_or("").section(' ', 1);
}

} // namespace chargeonce

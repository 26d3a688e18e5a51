#include "models/profile/default_workspace.h"

#include "models/core/crypto.h"
#include "models/core/failure.h"
#include "models/core/platform.h"
#include "models/core/service_files.h"
#include "models/profile/profile_file.h"
#include "models/profile/shop_identity.h"

#include <QDir>

namespace chargeonce {
namespace {

QString ownFolder() {
    return dataFolder() + "/workspaces";
}

QString fileNameOf(const Profile& profile) {
    return fill("%1-%2.db", codeOf(profile.paystack.mode), shopIdentity(profile));
}

/// What 0.2.0 called the workspace of the profile at `path`.
QString fileNameByPath(const QString& path) {
    return fill("%1-%2.db", QFileInfo(path).completeBaseName(),
                QString::fromLatin1(sha256(path.toUtf8()).toHex().left(12)));
}

QStringList profilesIn(const QString& folder) {
    QStringList paths;
    for (const QFileInfo& file : QDir(folder).entryInfoList({"*.toml"}, QDir::Files)) {
        paths.append(file.canonicalFilePath());
    }
    return paths;
}

std::optional<Profile> loadIfSameShop(const QString& path, const Profile& profile) {
    const auto other = attempt([&] { return loadProfile(path); });
    return other && shopIdentity(*other) == shopIdentity(profile) ? std::optional(*other) : std::nullopt;
}

bool belongsToService(const Profile& profile) {
    const QFileInfo folder(serviceDataFolder());
    if (!folder.isDir()) {
        return false;
    }
    const QStringList served = profilesIn(serviceConfigFolder());
    if (profile.path.startsWith(serviceConfigFolder() + '/') || served.contains(profile.path)) {
        return true;
    }
    return folder.isWritable() && std::ranges::any_of(served, [&](const QString& path) {
               return loadIfSameShop(path, profile).has_value();
           });
}

/// The paths that differ from `path` in one folder, as the releases of a deploy do.
QStringList siblingPaths(const QString& path) {
    const QStringList parts = path.split('/');
    QStringList paths;
    for (qsizetype level = 1; level < parts.size() - 1; ++level) {
        const QDir parent(parts.first(level).join('/') + '/');
        QStringList sibling = parts;
        for (const QString& name : parent.entryList(QDir::Dirs | QDir::NoDotAndDotDot, QDir::Unsorted)) {
            sibling[level] = name;
            paths.append(sibling.join('/'));
        }
    }
    return paths;
}

/// The files in `folder` that were named after this profile, or after another of the same shop.
QStringList namedByPath(const Profile& profile, const QDir& folder) {
    const QStringList names = folder.entryList({"*-????????????.db"}, QDir::Files, QDir::Time);
    if (names.isEmpty()) {
        return {};
    }
    QStringList others =
        siblingPaths(profile.path) + profilesIn(QFileInfo(profile.path).path()) + profilesIn(configFolder());
    for (const QString& served : profilesIn(serviceConfigFolder())) {
        others += siblingPaths(served) << served;
    }
    QHash<QString, QString> profilesByName;
    for (const QString& path : std::as_const(others)) {
        profilesByName[fileNameByPath(path)] = path;
    }
    QStringList files;
    for (const QString& name : names) {
        if (name == fileNameByPath(profile.path)) {
            files.prepend(folder.filePath(name));
        } else if (profilesByName.contains(name)) {
            const auto other = loadIfSameShop(profilesByName[name], profile);
            if (other && usesDefaultWorkspace(*other)) {
                files.append(folder.filePath(name));
            }
        }
    }
    return files;
}

} // namespace

bool usesDefaultWorkspace(const Profile& profile) {
    return !profile.isInstalled && !profile.workspaceUrl;
}

QString defaultWorkspacePath(const Profile& profile) {
    return (belongsToService(profile) ? serviceDataFolder() + "/workspaces" : ownFolder()) + '/' +
           fileNameOf(profile);
}

QStringList earlierWorkspaces(const Profile& profile) {
    const QDir folder = QFileInfo(defaultWorkspacePath(profile)).dir();
    QStringList files = namedByPath(profile, folder);
    if (const QDir own(ownFolder()); own != folder) {
        files += namedByPath(profile, own);
        if (const QFileInfo file(own.filePath(fileNameOf(profile))); file.isFile()) {
            files.append(file.canonicalFilePath());
        }
    }
    return files;
}

QString describeWorkspace(const Profile& profile) {
    return fill(profile.isInstalled ? "Workspace: %1 (the shop's database)" : "Workspace: %1",
                profile.workspaceLocation().place());
}

bool hasWorkspaceNamedByPath(const QString& profilePath) {
    return QDir(ownFolder()).exists(fileNameByPath(profilePath));
}

} // namespace chargeonce

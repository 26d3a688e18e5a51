#include "models/profile/default_workspace.h"

#include "models/core/crypto.h"
#include "models/core/failure.h"
#include "models/core/platform.h"
#include "models/core/service_files.h"
#include "models/profile/profile_file.h"
#include "models/profile/shop_identity.h"

#include <QDir>
#include <QUuid>

#include <algorithm>

namespace chargeonce {
namespace {

QString ownFolder() {
    return dataFolder() + "/workspaces";
}

QString fileNameOf(const Profile& profile, const QString& identity) {
    return fill("%1-%2.db", codeOf(profile.paystack.mode), identity);
}

QString schemaFileOf(const Profile& profile, const QString& folder) {
    return fill("%1/%2-%3.schema", folder, codeOf(profile.paystack.mode), shopIdentity(profile));
}

QString identityIn(const QString& folder, const Profile& profile) {
    QFile file(schemaFileOf(profile, folder));
    return loginChoosesSchema(profile) && file.open(QFile::ReadOnly)
               ? shopIdentityIn(profile, QString::fromUtf8(file.readAll()))
               : shopIdentity(profile);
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

/// Whether they are one shop, or only the database can tell.
bool mayBeSameShop(const Profile& one, const Profile& other) {
    const auto withoutSchema = [](Profile profile) {
        profile.orders.table.name = profile.orders.table.name.section('.', -1);
        return shopIdentityIn(profile, {});
    };
    return loginChoosesSchema(one) || loginChoosesSchema(other) ? withoutSchema(one) == withoutSchema(other)
                                                                : shopIdentity(one) == shopIdentity(other);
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
               const auto other = attempt([&] { return loadProfile(path); });
               return other && mayBeSameShop(*other, profile);
           });
}

QString folderOf(const Profile& profile) {
    return belongsToService(profile) ? serviceDataFolder() + "/workspaces" : ownFolder();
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
            const auto other = attempt([&] { return loadProfile(profilesByName[name]); });
            if (other && usesDefaultWorkspace(*other) &&
                identityIn(folder.path(), *other) == identityIn(folder.path(), profile)) {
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

bool needsOrdersSchema(const Profile& profile) {
    return usesDefaultWorkspace(profile) && loginChoosesSchema(profile) &&
           !QFile::exists(schemaFileOf(profile, folderOf(profile)));
}

void rememberOrdersSchema(const Profile& profile, const QString& schema) {
    const QString path = schemaFileOf(profile, folderOf(profile));
    // It gets its name last, once it is whole and the service may read it.
    const QString draft = path + QUuid::createUuid().toString(QUuid::Id128);
    createPrivateFile(draft);
    writePrivateFile(draft, schema.toUtf8());
    shareWithService(draft);
    if (!QFile::rename(draft, path)) {
        QFile::remove(draft);
    }
}

QString defaultWorkspaceIdentity(const Profile& profile) {
    return identityIn(folderOf(profile), profile);
}

QString defaultWorkspacePath(const Profile& profile) {
    const QString folder = folderOf(profile);
    return folder + '/' + fileNameOf(profile, identityIn(folder, profile));
}

QStringList earlierWorkspaces(const Profile& profile) {
    const QFileInfo present(defaultWorkspacePath(profile));
    QStringList files;
    for (const QString& path : {present.path(), ownFolder()}) {
        const QDir folder(path);
        files += namedByPath(profile, folder);
        for (const QString& identity : {shopIdentity(profile), defaultWorkspaceIdentity(profile)}) {
            const QFileInfo file(folder.filePath(fileNameOf(profile, identity)));
            if (file.isFile() && file.filePath() != present.filePath()) {
                files.append(file.canonicalFilePath());
            }
        }
        if (path == ownFolder()) {
            break;
        }
    }
    files.removeDuplicates();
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

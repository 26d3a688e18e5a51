#include "models/shop/mirror_file.h"

#include "models/core/crypto.h"
#include "models/core/platform.h"
#include "models/profile/default_workspace.h"
#include "models/profile/shop_identity.h"

#include <QDir>

namespace chargeonce {
namespace {

constexpr int nameLength = 24;
constexpr int daysKeptUnused = 30;

void removeUnusedMirrors() {
    const QDateTime cutoff = QDateTime::currentDateTimeUtc().addDays(-daysKeptUnused);
    for (const QFileInfo& file :
         QDir(cacheFolder()).entryInfoList({QString(nameLength, '?') + ".db"}, QDir::Files)) {
        const QFileInfo log(file.filePath() + "-wal");
        if (file.lastModified() < cutoff && (!log.exists() || log.lastModified() < cutoff)) {
            for (const char* suffix : {"-wal", "-shm", ""}) {
                QFile::remove(file.filePath() + suffix);
            }
        }
    }
}

} // namespace

QString mirrorFileOf(const Profile& profile) {
    const QString workspace =
        usesDefaultWorkspace(profile) ? shopIdentity(profile) : toText(profile.workspaceLocation());
    const QString name = sha256((profile.path + workspace).toUtf8()).toHex().left(nameLength);
    QString path = fill("%1/%2.db", cacheFolder(), name);
    if (!QFile::exists(path)) {
        removeUnusedMirrors();
    }
    return path;
}

} // namespace chargeonce

#include "models/core/platform.h"

#include "models/core/failure.h"

#include <QDir>
#include <QSaveFile>
#include <QStandardPaths>

#include <pwd.h>
#include <unistd.h>

namespace chargeonce {
namespace {

constexpr auto ownerOnly = QFile::ReadOwner | QFile::WriteOwner;

QString ownFolder(QStandardPaths::StandardLocation location) {
    return QStandardPaths::writableLocation(location) + "/chargeonce";
}

[[noreturn]] void failToWrite(const QFileDevice& file) {
    throw Failure(FailureKind::Invalid, fill("Cannot write %1: %2. Check the folder's permissions and space.",
                                             file.fileName(), file.errorString()));
}

} // namespace

QString osUserName() {
    passwd entry{};
    passwd* found = nullptr;
    std::array<char, 4096> buffer{};
    getpwuid_r(getuid(), &entry, buffer.data(), buffer.size(), &found);
    return found != nullptr ? toText(found->pw_name) : fill("uid %1", getuid());
}

QString dataFolder() {
    return ownFolder(QStandardPaths::GenericDataLocation);
}

QString cacheFolder() {
    return ownFolder(QStandardPaths::GenericCacheLocation);
}

QString configFolder() {
    return ownFolder(QStandardPaths::GenericConfigLocation);
}

void createPrivateFile(const QString& path) {
    QDir().mkpath(QFileInfo(path).absolutePath());
    QFile file(path);
    if (!file.open(QFile::WriteOnly | QFile::NewOnly, ownerOnly) && !file.exists()) {
        failToWrite(file);
    }
}

void writePrivateFile(const QString& path, const QByteArray& content) {
    QDir().mkpath(QFileInfo(path).absolutePath());
    QSaveFile file(path);
    if (!file.open(QFile::WriteOnly) || !file.setPermissions(ownerOnly) ||
        file.write(content) != content.size() || !file.commit()) {
        failToWrite(file);
    }
}

} // namespace chargeonce

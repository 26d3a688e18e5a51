#include "models/core/platform.h"

#include "models/core/private_file.h"
#include "models/core/service_files.h"
#include "models/core/text.h"

#include <QDir>
#include <QStandardPaths>

#include <pwd.h>
#include <unistd.h>

namespace chargeonce {
namespace {

constexpr auto ownerOnly = QFile::ReadOwner | QFile::WriteOwner;

QString ownFolder(QStandardPaths::StandardLocation location) {
    return QStandardPaths::writableLocation(location) + "/chargeonce";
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
    if (const QString folder = QFileInfo(path).absolutePath();
        !QFileInfo::exists(folder) && QDir().mkpath(folder)) {
        shareWithService(folder);
    }
    QFile file(path);
    if (file.open(QFile::WriteOnly | QFile::NewOnly, ownerOnly)) {
        shareWithService(path);
    } else if (!file.exists()) {
        failToWrite(path, file.errorString());
    }
}

void writePrivateFile(const QString& path, const QByteArray& content) {
    QDir().mkpath(QFileInfo(path).absolutePath());
    PrivateFile file(path);
    file.write(content);
    file.commit();
}

} // namespace chargeonce

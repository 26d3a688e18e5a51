#include "models/core/service_files.h"

#include <QFile>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace chargeonce {
namespace {

QString underRoot(const char* path) {
    return qEnvironmentVariable("CHARGEONCE_SERVICE_ROOT") + path;
}

} // namespace

QString serviceConfigFolder() {
    return underRoot("/etc/chargeonce");
}

QString serviceDataFolder() {
    return underRoot("/var/lib/chargeonce");
}

void shareWithService(const QString& path) {
    struct stat folder{};
    if (!path.startsWith(serviceDataFolder() + '/') ||
        stat(QFile::encodeName(serviceDataFolder()), &folder) != 0) {
        return;
    }
    const int handle = open(QFile::encodeName(path), O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (struct stat made{}; fstat(handle, &made) == 0) {
        // Only root may give a file away. For anybody else the group is enough.
        std::ignore = fchown(handle, geteuid() == 0 ? folder.st_uid : made.st_uid, folder.st_gid);
        fchmod(handle, S_ISDIR(made.st_mode) ? 02770 : 0660);
        close(handle);
    }
}

} // namespace chargeonce

#include "models/core/rewrite_file.h"

#include "models/core/private_file.h"

#include <QFile>

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

namespace chargeonce {
namespace {

bool copyAccess(const QString& path, int handle) {
    constexpr auto aclName = "system.posix_acl_access";
    const QByteArray name = QFile::encodeName(path);
    struct stat old{};
    if (stat(name, &old) != 0 || fchown(handle, old.st_uid, old.st_gid) != 0) {
        return false;
    }
    std::array<char, 4096> acl{};
    const ssize_t size = getxattr(name, aclName, acl.data(), acl.size());
    if (size < 0) {
        fremovexattr(handle, aclName); // The folder may have handed one down.
    } else if (fsetxattr(handle, aclName, acl.data(), static_cast<std::size_t>(size), 0) != 0) {
        return false;
    }
    return fchmod(handle, old.st_mode & ALLPERMS) == 0;
}

void overwrite(const QString& path, const QByteArray& content) {
    QFile file(path);
    // Growing it first keeps a full disk from leaving half of each version.
    const bool isWritten =
        file.open(QFile::ReadWrite | QFile::Unbuffered | QFile::ExistingOnly) && file.seek(file.size()) &&
        file.write(QByteArray(std::max<qint64>(content.size() - file.size(), 0), '\n')) >= 0 &&
        file.seek(0) && file.write(content) == content.size() && file.resize(content.size()) &&
        fsync(file.handle()) == 0;
    if (!isWritten) {
        failToWrite(path, file.errorString());
    }
}

} // namespace

void rewriteFile(const QString& path, const QByteArray& content) {
    QSaveFile replacement(path);
    if (!replacement.open(QSaveFile::WriteOnly) || !copyAccess(path, replacement.handle())) {
        // Whoever may write the file, but not its folder or in its owner's name, can only change it in place.
        overwrite(path, content);
    } else if (replacement.write(content) != content.size() || !replacement.flush() ||
               !replacement.commit()) {
        failToWrite(path, replacement.errorString());
    }
}

} // namespace chargeonce

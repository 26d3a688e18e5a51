#include "models/core/platform_files.h"

#include <QFile>

#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

namespace chargeonce::platform {
namespace {

bool isMember(uid_t user, gid_t group) {
    passwd entry{};
    passwd* found = nullptr;
    std::array<char, 4096> buffer{};
    getpwuid_r(user, &entry, buffer.data(), buffer.size(), &found);
    std::vector<gid_t> groups(1024);
    int count = static_cast<int>(groups.size());
    if (found == nullptr || getgrouplist(found->pw_name, found->pw_gid, groups.data(), &count) < 0) {
        return false;
    }
    groups.resize(count);
    return std::ranges::find(groups, group) != groups.end();
}

/// Whether a file of ours, with the mode of `model`, can be written by all who can write that.
bool keepsWriters(const struct stat& model, bool hasItsGroup) {
    if ((model.st_mode & S_IWOTH) != 0) {
        return true;
    }
    const bool keepsOwner = model.st_uid == geteuid() || model.st_uid == 0;
    return (model.st_mode & S_IWGRP) == 0
               ? model.st_uid == geteuid()
               : hasItsGroup && (keepsOwner || isMember(model.st_uid, model.st_gid));
}

} // namespace

bool runsAsOwnerOf(const QString& path) {
    struct stat file{};
    return geteuid() == 0 || (stat(QFile::encodeName(path), &file) == 0 && file.st_uid == geteuid() &&
                              file.st_gid == getegid());
}

bool createWritableLike(const QString& path, const QString& model) {
    struct stat wanted{};
    if (stat(QFile::encodeName(model), &wanted) != 0) {
        return false;
    }
    // It gets its name last, so that nobody meets it with the wrong group.
    QByteArray draft = QFile::encodeName(path + ".XXXXXX");
    const int file = mkstemp(draft.data());
    if (file < 0) {
        return false;
    }
    const bool isFit = keepsWriters(wanted, fchown(file, -1, wanted.st_gid) == 0) &&
                       fchmod(file, wanted.st_mode & ACCESSPERMS) == 0;
    close(file);
    const bool exists = isFit && (link(draft, QFile::encodeName(path)) == 0 || errno == EEXIST);
    unlink(draft);
    return exists;
}

} // namespace chargeonce::platform

#include "models/profile/saved_profiles.h"

#include "models/core/platform.h"
#include "models/profile/default_workspace.h"
#include "models/profile/keychain.h"
#include "models/profile/profile_file.h"

#include <QDir>
#include <QRegularExpression>

namespace chargeonce {

std::vector<SavedProfile> savedProfiles() {
    std::vector<SavedProfile> saved;
    const QDir folder(configFolder());
    for (const QFileInfo& file :
         folder.entryInfoList({"*.toml"}, QDir::Files, QDir::Name | QDir::IgnoreCase)) {
        const QString path = file.absoluteFilePath();
        saved.push_back({path, attempt([&] { return loadProfile(path); })});
    }
    return saved;
}

Profile addProfile(Profile profile) {
    static const QRegularExpression separators(R"([^\p{L}\p{N}]+)");
    const QString words = profile.name.toLower().left(40).split(separators, Qt::SkipEmptyParts).join('-');
    const QString stem = fill("%1/%2", configFolder(), words.isEmpty() ? "shop" : words);
    profile.path = stem + ".toml";
    // Such a workspace outlived its profile, and a new shop must not inherit its charges and alerts.
    for (int number = 2; QFileInfo::exists(profile.path) || hasWorkspaceNamedByPath(profile.path); ++number) {
        profile.path = fill("%1-%2.toml", stem, number);
    }
    saveProfile(profile);
    return loadProfile(profile.path);
}

void removeProfile(const QString& path) {
    const QString target = QFileInfo(path).canonicalFilePath();
    const auto removed = attempt([&] { return loadProfile(path); });
    if (QFile file(path); !file.remove()) {
        throw Failure(FailureKind::Invalid, fill("Cannot delete %1: %2. Check the folder's permissions.",
                                                 path, file.errorString()));
    }
    if (QFileInfo::exists(target)) {
        return; // Only a link is gone.
    }
    forgetCredentials(target);
    const auto sharesEntry = [&](const SavedProfile& other) {
        return other.profile && shopEntryName(*other.profile) == shopEntryName(*removed);
    };
    if (removed && std::ranges::none_of(savedProfiles(), sharesEntry)) {
        forgetCredentials(shopEntryName(*removed));
    }
}

} // namespace chargeonce

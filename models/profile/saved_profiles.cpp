#include "models/profile/saved_profiles.h"

#include "models/core/platform.h"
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

QString newProfilePath(const QString& name) {
    static const QRegularExpression separators(R"([^\p{L}\p{N}]+)");
    const QString words = name.toLower().split(separators, Qt::SkipEmptyParts).join('-').left(40);
    const QString stem = fill("%1/%2", configFolder(), words.isEmpty() ? "shop" : words);
    QString path = stem + ".toml";
    for (int number = 2; QFileInfo::exists(path); ++number) {
        path = fill("%1-%2.toml", stem, number);
    }
    return path;
}

} // namespace chargeonce

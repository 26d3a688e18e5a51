#pragma once

#include "models/core/failure.h"
#include "models/profile/profile.h"

namespace chargeonce {

struct SavedProfile {
    QString path;
    Result<Profile> profile; ///< A file that does not load is still listed, with the reason.
};

/// The profiles in the configuration folder, by file name.
std::vector<SavedProfile> savedProfiles();

/// A path in the configuration folder, made from a shop's name, that no file has yet.
QString newProfilePath(const QString& name);

} // namespace chargeonce

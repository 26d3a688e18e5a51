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

/// Saves a new shop under a file name of its own, and gives the profile as it now loads.
Profile addProfile(Profile profile);
/// Deletes the file and its keychain entries. The workspace stays, since it holds the audit log.
void removeProfile(const QString& path);

} // namespace chargeonce

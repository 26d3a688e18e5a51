#pragma once

#include "models/core/progress.h"

#include <cstdint>

namespace chargeonce {

class Session;

struct InstallReport {
    bool wasInstalled = false; ///< The profile already used the shop's database; it was only upgraded.
    std::int64_t movedRows = 0;
    QString previousWorkspace; ///< Where the history came from, if anywhere. It is left in place.
};

/// Creates or upgrades our tables in the shop's database, moves the history there, and records that in
/// the profile. The session must not be used afterwards.
InstallReport install(Session& session, const Progress& progress = ignoreProgress);

} // namespace chargeonce

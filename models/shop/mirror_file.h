#pragma once

#include "models/profile/profile.h"

namespace chargeonce {

/// Where a profile's mirror lies. Each profile has its own, because two of one shop may map it differently or
/// see different rows. A moved profile leaves one behind, so making a new one removes those long unused.
QString mirrorFileOf(const Profile& profile);

} // namespace chargeonce

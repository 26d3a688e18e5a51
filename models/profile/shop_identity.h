#pragma once

#include "models/profile/profile.h"

namespace chargeonce {

/// Sixteen hex digits that name a shop in one mode: its database, the orders table in it, and test or live.
/// A profile's path, login, TLS options and other settings are no part of it. Stored data is found by it, so
/// what it gives for a profile must never change.
QString shopIdentity(const Profile& profile);

} // namespace chargeonce

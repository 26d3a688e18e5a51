#pragma once

#include "models/profile/profile.h"

namespace chargeonce {

/// Sixteen hex digits that name a shop in one mode: its database, the orders table in it, and test or live.
/// The login is part of it only where `loginChoosesSchema`; a profile's path and other settings never are.
/// Stored data is found by it, so what it gives for a profile must never change.
QString shopIdentity(const Profile& profile);

/// On PostgreSQL, `orders` may be another table for each login, unless the profile names the schema.
bool loginChoosesSchema(const Profile& profile);

/// The identity of a profile that names its orders table in `schema`.
QString shopIdentityIn(const Profile& profile, const QString& schema);

} // namespace chargeonce

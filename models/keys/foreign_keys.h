#pragma once

#include "models/keys/key_store.h"
#include "models/keys/redis_link.h"
#include "models/profile/profile.h"
#include "models/storage/connection.h"

// Other libraries' keys. These listings send nothing but reads.
namespace chargeonce {

/// In no order, since Redis keeps none.
std::unique_ptr<KeyListing> browseRedisKeys(const QUrl& url, KeyLayout layout);
/// Throws an `Invalid` failure if the table is missing, or is not in the rocket-rides style.
std::unique_ptr<KeyListing> browseKeyTable(Connection& shop, const Profile& profile);

} // namespace chargeonce

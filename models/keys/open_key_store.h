#pragma once

#include "models/keys/key_store.h"

#include <memory>

namespace chargeonce {

class Session;
struct Profile;
struct RedisPrefixes;

/// They name the mode and the shop: by `?shop=` in `keys.store`, else by its identity.
RedisPrefixes redisPrefixesOf(const Profile& profile);

/// The workspace, or the Redis of `keys.store`, for the session's thread and no longer than its life. Keep
/// it: it holds a connection, and reconnects by itself. Throws an `Unreachable` failure if the store is down,
/// and an `Invalid` one if it could lose keys or the profile names another library's layout.
std::unique_ptr<KeyStore> openKeyStore(Session& session);
/// Those keys, or the other library's that `keys.layout` names.
std::unique_ptr<KeyListing> openKeyListing(Session& session);

} // namespace chargeonce

#include "models/keys/open_key_store.h"

#include "models/keys/foreign_keys.h"
#include "models/keys/redis_key_store.h"
#include "models/keys/workspace_key_store.h"
#include "models/session/session.h"

namespace chargeonce {

QByteArray redisPrefixOf(const Profile& profile) {
    return fill("chargeonce:%1:", codeOf(profile.paystack.mode)).toUtf8();
}

std::unique_ptr<KeyStore> openKeyStore(Session& session) {
    const Profile& profile = session.profile();
    if (profile.keys.layout != KeyLayout::Own) {
        throw Failure(FailureKind::Invalid,
                      fill("This profile browses the keys of %1, and never changes them. To keep keys with "
                           "ChargeOnce, use a profile without keys.layout.",
                           labelOf(profile.keys.layout)));
    }
    if (profile.keys.store.isEmpty()) {
        return std::make_unique<WorkspaceKeyStore>(session.workspace());
    }
    auto store =
        std::make_unique<RedisKeyStore>(RedisOptions{.url = profile.keys.store}, redisPrefixOf(profile));
    store->open();
    return store;
}

std::unique_ptr<KeyListing> openKeyListing(Session& session) {
    const KeySettings& keys = session.profile().keys;
    if (keys.layout == KeyLayout::Own) {
        return openKeyStore(session);
    }
    if (keys.layout == KeyLayout::RocketRides) {
        return browseKeyTable(session.shopConnection(), session.profile());
    }
    if (keys.store.isEmpty()) {
        throw Failure(
            FailureKind::Invalid,
            fill("%1 keeps its keys in Redis. Name that server in keys.store.", labelOf(keys.layout)));
    }
    return browseRedisKeys(keys.store, keys.layout);
}

} // namespace chargeonce

#include "models/keys/open_key_store.h"

#include "models/keys/foreign_keys.h"
#include "models/keys/redis_key_store.h"
#include "models/keys/store_url.h"
#include "models/keys/workspace_key_store.h"
#include "models/profile/shop_identity.h"
#include "models/session/session.h"

#include <QUrlQuery>

#include <array>

namespace chargeonce {
namespace {

std::unique_ptr<KeyStore> openInWorkspace(Session& session) {
    return std::make_unique<WorkspaceKeyStore>(session.workspace());
}

std::unique_ptr<KeyStore> openInRedis(Session& session) {
    const Profile& profile = session.profile();
    auto store =
        std::make_unique<RedisKeyStore>(RedisOptions{.url = profile.keys.store}, redisPrefixesOf(profile));
    store->open();
    return store;
}

struct StoreKind {
    QLatin1String scheme; ///< Of `keys.store`.
    std::unique_ptr<KeyStore> (*open)(Session&);
};

constexpr auto storeKinds = std::to_array<StoreKind>({
    {QLatin1String(""), openInWorkspace},
    {QLatin1String("redis"), openInRedis},
});

const StoreKind* kindOf(const QUrl& store) {
    const auto* kind = std::ranges::find_if(
        storeKinds, [&](const StoreKind& each) { return each.scheme == store.scheme(); });
    return kind == storeKinds.end() ? nullptr : kind;
}

} // namespace

bool namesKeyStore(const QUrl& url) {
    return !url.scheme().isEmpty() && kindOf(url) != nullptr;
}

RedisPrefixes redisPrefixesOf(const Profile& profile) {
    const QString mode = fill("chargeonce:%1:", codeOf(profile.paystack.mode));
    const QString named = QUrlQuery(profile.keys.store).queryItemValue("shop");
    return {.own = fill("%1shop:%2:", mode, named.isEmpty() ? shopIdentity(profile) : named).toUtf8(),
            .unowned = mode.toUtf8()};
}

std::unique_ptr<KeyStore> openKeyStore(Session& session) {
    const Profile& profile = session.profile();
    if (profile.keys.layout != KeyLayout::Own) {
        throw Failure(FailureKind::Invalid,
                      fill("This profile browses the keys of %1, and never changes them. To keep keys with "
                           "ChargeOnce, use a profile without keys.layout.",
                           labelOf(profile.keys.layout)));
    }
    const StoreKind* kind = kindOf(profile.keys.store);
    if (kind == nullptr) {
        throw Failure(FailureKind::Invalid,
                      "keys.store names no kind of key store that ChargeOnce has. Correct it.");
    }
    return kind->open(session);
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

#include "models/keys/key_reports.h"

#include "models/core/collections.h"
#include "models/keys/key_count_store.h"
#include "models/keys/open_key_store.h"
#include "models/session/session.h"

namespace chargeonce {

QString foreignKeysNotice(const Profile& profile) {
    if (profile.keys.layout == KeyLayout::Own) {
        return {};
    }
    return fill("These are the keys of %1, shown read-only. It records no hits, so there is no hit rate.",
                labelOf(profile.keys.layout));
}

bool hasGuardedTraffic(Session& session) {
    const KeySettings& keys = session.profile().keys;
    return keys.layout != KeyLayout::Own || !keys.store.isEmpty() ||
           !KeyCountStore(session.workspace()).isEmpty() || !listKeys(session, {}, {.limit = 1}).rows.empty();
}

Page<KeyRecord> listKeys(Session& session, const KeyFilter& filter, const PageRequest& request) {
    const std::optional<Period>& claimed = filter.claimed;
    PageRequest from = request;
    if (claimed && !from.after) {
        from.after = PageCursor{claimed->to.time_since_epoch().count(), 0};
    }
    Page<KeyRecord> page = openKeyListing(session)->list(filter, from, currentTime());
    const auto isTooOld = [&](const KeyRecord& key) { return claimed && key.claimedAt < claimed->from; };
    if (std::erase_if(page.rows, isTooOld) > 0) {
        page.next.reset();
    }
    return page;
}

std::map<KeyState, std::int64_t> countKeys(Session& session) {
    return openKeyListing(session)->count(currentTime());
}

QStringList guardedRoutes(Session& session) {
    if (session.profile().keys.layout == KeyLayout::Own) {
        return KeyCountStore(session.workspace()).routes();
    }
    QStringList routes = toTexts(
        distinct(pluck(listKeys(session, {}, {}).rows, [](const KeyRecord& key) { return key.id.route(); })));
    routes.removeAll(QString());
    return routes;
}

KeySeries readKeySeries(Session& session, Period period, std::chrono::minutes bucketWidth,
                        const QString& route) {
    return KeyCountStore(session.workspace()).series(period, bucketWidth, route);
}

} // namespace chargeonce

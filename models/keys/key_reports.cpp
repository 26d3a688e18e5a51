#include "models/keys/key_reports.h"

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
    return !KeyCountStore(session.workspace()).isEmpty() || !listKeys(session, {}, {.limit = 1}).rows.empty();
}

Page<KeyRecord> listKeys(Session& session, const KeyFilter& filter, const PageRequest& request) {
    return openKeyStore(session)->list(filter, request, currentTime());
}

std::map<KeyState, std::int64_t> countKeys(Session& session) {
    return openKeyStore(session)->count(currentTime());
}

QStringList guardedRoutes(Session& session) {
    return KeyCountStore(session.workspace()).routes();
}

KeySeries readKeySeries(Session& session, Period period, std::chrono::minutes bucketWidth,
                        const QString& route) {
    return KeyCountStore(session.workspace()).series(period, bucketWidth, route);
}

std::map<QString, KeySeries> readKeySeriesByRoute(Session& session, Period period,
                                                  std::chrono::minutes bucketWidth) {
    std::map<QString, KeySeries> byRoute;
    for (const QString& route : guardedRoutes(session)) {
        if (KeySeries series = readKeySeries(session, period, bucketWidth, route);
            series.total != KeyCounts()) {
            byRoute[route] = std::move(series);
        }
    }
    return byRoute;
}

} // namespace chargeonce

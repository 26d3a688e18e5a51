#include "models/keys/key_reports.h"

#include "models/keys/key_count_store.h"
#include "models/keys/workspace_key_store.h"
#include "models/session/session.h"

namespace chargeonce {
namespace {

/// Refuses, so that keys kept elsewhere are never reported as no keys.
std::unique_ptr<KeyStore> keyStoreOf(Session& session) {
    if (!session.profile().keys.store.isEmpty()) {
        throw Failure(FailureKind::Invalid, "This release reads keys from the workspace only. Remove "
                                            "keys.store from the profile to see those.");
    }
    return std::make_unique<WorkspaceKeyStore>(session.workspace());
}

} // namespace

bool hasGuardedTraffic(Session& session) {
    return !KeyCountStore(session.workspace()).isEmpty() || !listKeys(session, {}, {.limit = 1}).rows.empty();
}

Page<KeyRecord> listKeys(Session& session, const KeyFilter& filter, const PageRequest& request) {
    return keyStoreOf(session)->list(filter, request, currentTime());
}

std::map<KeyState, std::int64_t> countKeys(Session& session) {
    return keyStoreOf(session)->count(currentTime());
}

QStringList guardedRoutes(Session& session) {
    return KeyCountStore(session.workspace()).routes();
}

KeySeries readKeySeries(Session& session, Period period, std::chrono::minutes bucketWidth,
                        const QString& route) {
    return KeyCountStore(session.workspace()).series(period, bucketWidth, route);
}

} // namespace chargeonce

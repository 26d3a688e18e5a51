#include "models/keys/key_upkeep.h"

#include "models/keys/open_key_store.h"
#include "models/session/session.h"

namespace chargeonce {
namespace {

constexpr Duration purgeInterval = 10s;
/// An expired key explains why a request ran again, so it stays on view for a while.
constexpr Duration shownAfterExpiry = 1h;
constexpr int batchSize = 500;
constexpr int batchesPerTick = 10;

} // namespace

PurgeReport purgeKeys(Session& session, Moment now) {
    PurgeReport report{.keys = purgeExpiredKeys(*openKeyStore(session), now, batchSize)};
    while (const std::int64_t purged = KeyCountStore(session.workspace()).purge(now, batchSize)) {
        report.counters += purged;
    }
    return report;
}

void KeyUpkeep::tick(Moment now) {
    if (const Minute minute = std::chrono::floor<std::chrono::minutes>(now);
        std::exchange(m_marked, minute) != minute) {
        m_tally.markRunning(now);
    }
    KeyCountStore counts(m_session.workspace());
    m_tally.flush(counts);
    if (now < m_nextPurge) {
        return;
    }
    m_nextPurge = now + purgeInterval;
    const auto store = openKeyStore(m_session);
    for (int batch = 0; batch < batchesPerTick; ++batch) {
        if (std::max(store->purge(now - shownAfterExpiry, batchSize), counts.purge(now, batchSize)) <
            batchSize) {
            return;
        }
    }
    m_nextPurge = now;
}

} // namespace chargeonce

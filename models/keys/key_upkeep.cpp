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
    const auto store = openKeyStore(session);
    const AuditId entry = session.audit().begin(session.actor(), {"purge_keys", "expired keys"});
    PurgeReport report;
    const auto done = attempt([&] {
        report.keys = purgeExpiredKeys(*store, now, batchSize);
        while (const std::int64_t purged = KeyCountStore(session.workspace()).purge(now, batchSize)) {
            report.counters += purged;
        }
    });
    if (!done) {
        session.audit().finish(entry, {"failed", done.error().message()});
        throw Failure(done.error());
    }
    session.audit().finish(entry, {"done", fill("%1 and %2 deleted", counted(report.keys, "key"),
                                                counted(report.counters, "counter"))});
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

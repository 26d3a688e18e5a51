#pragma once

#include "models/keys/key_count_store.h"
#include "models/keys/key_store.h"

namespace chargeonce {

class Session;

struct PurgeReport {
    std::int64_t keys = 0;
    std::int64_t counters = 0;
};

/// Deletes expired keys and old counters, in small batches, at a person's request and with an audit row.
PurgeReport purgeKeys(Session& session, Moment now = currentTime());

/// A gateway's chores, for one background thread.
class KeyUpkeep {
public:
    KeyUpkeep(Session& session, KeyTally& tally) : m_session(session), m_tally(tally) {}

    /// Call it at least once a second, and once more before exit. Stores the counts, records that a gateway
    /// is running, and purges a batch when one is due. Throws what the stores throw; the next call catches
    /// up.
    void tick(Moment now = currentTime());

private:
    Session& m_session;
    KeyTally& m_tally;
    std::optional<Minute> m_marked;
    Moment m_nextPurge;
};

} // namespace chargeonce

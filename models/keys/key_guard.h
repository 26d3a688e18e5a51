#pragma once

#include "models/keys/key_caller.h"
#include "models/keys/key_count_store.h"
#include "models/keys/key_store.h"
#include "models/keys/request_identity.h"

namespace chargeonce {

/// How one route is guarded.
struct KeyPolicy {
    Duration ttl = KeySettings().ttl; ///< From when its result is known.
    Duration waitLimit = 5s;          ///< For the result of a request that is still pending.
    CallerSource caller;
    QString countedAs; ///< The route's name in the counters; empty for its method and path.
    /// Set only where the upstream is safe to run twice: a retry then runs a key whose outcome is unknown,
    /// or that has been pending this long.
    std::optional<Duration> rerunAfter;
    qsizetype maxStoredBodyBytes = 1024L * 1024;
};

enum class GuardOutcome {
    Ran,        ///< A miss; the response is the upstream's.
    Replayed,   ///< A hit.
    Conflict,   ///< 409.
    Mismatch,   ///< 422.
    BadRequest, ///< 400.
    StoreDown,  ///< 503; nothing was forwarded.
    NotSent,    ///< 502; a retry will run it.
    Unknown,    ///< 504; the upstream may have acted.
};

struct GuardedResponse {
    GuardOutcome outcome;
    ServerResponse response;
};

/// Throws an `Unreachable` failure only if the request certainly had no effect. Anything else that it
/// throws is an unknown outcome.
using Upstream = std::function<ServerResponse(const ServerRequest&)>;
using Clock = std::function<Moment()>;

/// Lets each idempotency key reach the upstream once, by driving a `KeyPassage`. One guard serves one thread,
/// as its store does; any number of them, in any number of processes, may share the keys.
class KeyGuard {
public:
    KeyGuard(KeyStore& store, KeyTally& tally, Clock clock = currentTime,
             const Cancellation& cancellation = Cancellation::never());

    /// Blocks while the upstream runs, or while it waits for another request with the same key.
    GuardedResponse handle(const ServerRequest& request, const KeyPolicy& policy, const Upstream& upstream);

private:
    KeyStore& m_store;
    KeyTally& m_tally;
    Clock m_clock;
    const Cancellation& m_cancellation;
};

} // namespace chargeonce

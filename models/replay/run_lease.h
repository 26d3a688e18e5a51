#pragma once

#include "models/replay/run.h"

#include <thread>

namespace chargeonce {

class Session;

/// The right to work on a run. One process in a workspace has it at a time, whichever the run, so that two
/// runs never send the same webhook side by side.
class RunLease {
public:
    /// Waits out a holder that has died, and throws a `Refused` failure for one that is alive. `stop` is
    /// requested when someone pauses or cancels the run.
    RunLease(Session& session, RunId id, std::stop_source stop);

    /// Call it in the transaction that starts an item. Throws `Cancelled` unless the run is ours, and
    /// running.
    void confirm();
    /// Gives the run up. A pause or a cancellation from elsewhere outranks `state`, unless it has finished.
    void release(RunState state, const QString& note);

private:
    void acquire();
    void keepAlive(const std::stop_token& closing);

    Session& m_session;
    const std::int64_t m_run;
    const QString m_owner;
    std::stop_source m_stop;
    std::jthread m_heartbeat;
};

} // namespace chargeonce

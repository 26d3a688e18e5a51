#pragma once

#include "models/replay/run_lease.h"
#include "models/replay/run_store.h"
#include "models/workspace/audit_log.h"

#include <deque>

namespace chargeonce {

/// A run's place while one process works on it: what is left, what is stored of each item, and whether so
/// much has failed that it should stop.
class RunJournal {
public:
    RunJournal(Session& session, Run run, RunLease& lease);

    const Run& run() const { return m_run; }
    bool isEmpty() const { return m_queue.empty(); }
    /// Those that a crash cut off come first, and are still `Started`.
    RunItem next();
    /// To be read again.
    void putBack(RunItem item) { m_queue.push_front(std::move(item)); }

    /// The same for one that was held back at the last moment. Fewer then wait together, to go stale
    /// together.
    void withhold(RunItem item);
    /// Nothing could be sent this time. A few such times in a row stop the run.
    void noteStall(const QString& why);

    /// Durable before anything is sent. Throws `Cancelled` if the run is no longer ours to work on.
    void markStarted(RunItem item);
    void finish(const RunItem& item);
    void finish(RunItem item, ItemState state, const QString& outcome, const QString& summary);
    /// Nothing was changed, so the item goes to the back, in the state that it had.
    void setAside(const RunItem& item, const Failure& failure);

    /// Empty while the run may go on.
    const QString& whyStopped() const { return m_whyStopped; }
    /// How many webhooks may be out and not yet judged. It starts small and shrinks with each failure: a
    /// handler that records an event and then crashes spoils every one that it is sent.
    std::size_t window() const { return m_window; }
    QString progressText() const;

private:
    RunStore store() const;

    Session& m_session;
    Run m_run;
    RunLease& m_lease;
    std::deque<RunItem> m_queue;
    std::int64_t m_finished;
    std::size_t m_window;
    int m_failuresInARow = 0;
    int m_setAsideInARow = 0;
    QString m_whyStopped;
};

} // namespace chargeonce

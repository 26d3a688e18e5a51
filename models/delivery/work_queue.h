#pragma once

#include "models/delivery/work_record.h"
#include "models/workspace/workspace.h"

namespace chargeonce {

/// Work that a dead process held is taken up again this long after its lease was last renewed.
constexpr Duration leaseLength = 8s;

/// The right to make one attempt.
struct Lease {
    std::int64_t id = 0;
    std::int64_t number = 0;
    Moment tryingSince;
    Moment startedAt;
    QByteArray body; ///< Saves reading it, where the row was leased as it was stored.

    friend bool operator<(const Lease& left, const Lease& right) {
        return std::pair(left.id, left.number) < std::pair(right.id, right.number);
    }
};

struct AttemptResult {
    WorkState state = WorkState::Waiting; ///< `Waiting` asks for another attempt.
    QString outcome;
    QString detail;
    /// Set where waiting is no failure: it then waits this long, and is not given up on.
    std::optional<Duration> pause;
};

struct FinishedAttempt {
    Lease lease;
    AttemptResult result;
};

/// Doubles from a second up to a quarter of an hour. `jitter`, from 0 to 1, takes off up to half.
Duration retryPause(std::int64_t failedAttempts, double jitter);

/// The rows of one table as work that any number of processes share. Leases use each process's own clock.
class WorkQueue {
public:
    static constexpr auto progressColumns = "state, tries, outcome, due_at";
    static WorkProgress readProgress(const Row& row, int firstColumn);

    /// `condition` narrows what `claim` takes.
    WorkQueue(Workspace workspace, QString table, QString condition = "1 = 1")
        : m_workspace(workspace), m_table(std::move(table)), m_condition(std::move(condition)) {}

    /// Takes up to `limit` of the rows that have been due longest, and records that their attempts began.
    std::vector<Lease> claim(int limit, Moment now = currentTime());
    void renew(const std::vector<Lease>& leases);
    /// Makes due whatever is set further ahead than any pause reaches, as a wrong clock leaves it.
    void recallStrays();
    /// Records the results, and gives those that changed their row. A late finisher changes it only to
    /// report success.
    std::vector<FinishedAttempt> finish(const std::vector<FinishedAttempt>& attempts);
    /// Makes a row that is in one of the states due now. True if it was.
    bool requeue(std::int64_t id, const std::vector<WorkState>& states);

    /// The time that the rows have waited so far does not count toward giving up on them.
    void restartClock(const Value::Integers& ids);

    std::vector<WorkAttempt> attempts(std::int64_t id);
    /// Deletes the record of these rows' attempts that had the outcome, but for each row's latest.
    void forgetAttempts(const Value::Integers& ids, const QString& outcome);

private:
    QString sql(const QString& statement) const;
    /// In id order, as everything that waits for several rows does, so that none can deadlock.
    void lock(const Value::Integers& ids);
    void writeAttempts(const std::vector<FinishedAttempt>& attempts, std::optional<Moment> finishedAt);

    Workspace m_workspace;
    QString m_table;
    QString m_condition;
};

} // namespace chargeonce

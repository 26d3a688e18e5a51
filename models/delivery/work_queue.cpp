#include "models/delivery/work_queue.h"

#include "models/core/collections.h"

#include <QRandomGenerator>

namespace chargeonce {

Duration retryPause(std::int64_t failedAttempts, double jitter) {
    constexpr Duration longest = 15min;
    const Duration full =
        std::min<Duration>(1s * (1LL << std::clamp<std::int64_t>(failedAttempts - 1, 0, 20)), longest);
    return std::chrono::duration_cast<Duration>(full * (1 - (jitter / 2)));
}

WorkProgress WorkQueue::readProgress(const Row& row, int firstColumn) {
    return {fromCode<WorkState>(row.text(firstColumn)).value_or(WorkState::Waiting),
            row.integer(firstColumn + 1), row.text(firstColumn + 2), row.moment(firstColumn + 3)};
}

QString WorkQueue::sql(const QString& statement) const {
    return m_workspace.sql(QString(statement).replace("@queue", '@' + m_table));
}

std::optional<Lease> WorkQueue::claim(Moment now) {
    Connection& connection = m_workspace.connection();
    const QString due =
        fill("SELECT id FROM @queue WHERE state = 'waiting' AND %1 AND due_at <= ? ORDER BY due_at LIMIT 1",
             m_condition);
    // An idle worker only reads, so it never holds up the shop's own writes on SQLite.
    if (!connection.integer(sql(due), {now})) {
        return std::nullopt;
    }
    Transaction transaction(connection);
    now = std::max(now, currentTime());
    std::optional<Lease> lease;
    connection.execute(
        sql(fill("UPDATE @queue SET tries = tries + 1, due_at = ? WHERE id = (%1%2) "
                 "RETURNING id, tries, trying_since",
                 due, connection.dialect() == Dialect::Postgres ? " FOR UPDATE SKIP LOCKED" : "")),
        {now + leaseLength, now},
        [&](const Row& row) { lease = {row.integer(0), row.integer(1), row.moment(2)}; });
    if (lease) {
        connection.execute(sql("INSERT INTO @attempts (queue, item_id, number, started_at, outcome, detail) "
                               "VALUES (?, ?, ?, ?, '', '')"),
                           {m_table, lease->id, lease->number, now});
    }
    transaction.commit();
    return lease;
}

void WorkQueue::renew(const Lease& lease) {
    Transaction transaction(m_workspace.connection());
    // The row is locked first, so that the second statement sees an attempt that has just finished.
    m_workspace.connection().execute(sql("UPDATE @queue SET tries = tries WHERE id = ?"), {lease.id});
    m_workspace.connection().execute(
        sql("UPDATE @queue SET due_at = ? WHERE id = ? AND tries = ? AND EXISTS (SELECT 1 FROM @attempts "
            "WHERE queue = ? AND item_id = ? AND number = ? AND finished_at IS NULL)"),
        {currentTime() + leaseLength, lease.id, lease.number, m_table, lease.id, lease.number});
    transaction.commit();
}

bool WorkQueue::finish(const Lease& lease, const AttemptResult& result) {
    Connection& connection = m_workspace.connection();
    Transaction transaction(connection);
    const Moment now = currentTime();
    const auto changed = connection.execute(
        sql(fill("UPDATE @queue SET state = ?, outcome = ?, due_at = ? WHERE id = ? AND %1",
                 result.state == WorkState::Done ? "state <> 'done' AND tries >= ?"
                                                 : "state = 'waiting' AND tries = ?")),
        {codeOf(result.state), result.outcome,
         now + retryPause(lease.number, QRandomGenerator::global()->generateDouble()), lease.id,
         lease.number});
    connection.execute(sql("UPDATE @attempts SET finished_at = ?, outcome = ?, detail = ? "
                           "WHERE queue = ? AND item_id = ? AND number = ?"),
                       {now, result.outcome, result.detail, m_table, lease.id, lease.number});
    transaction.commit();
    return changed > 0;
}

bool WorkQueue::requeue(std::int64_t id, const std::vector<WorkState>& states) {
    const Moment now = currentTime();
    return m_workspace.connection().execute(
               sql("UPDATE @queue SET state = 'waiting', due_at = ?, trying_since = ? "
                   "WHERE id = ? AND state IN ?"),
               {now, now, id, toTexts(pluck(states, codeOf<WorkState>))}) > 0;
}

std::vector<WorkAttempt> WorkQueue::attempts(std::int64_t id) {
    return m_workspace.connection().rows(
        sql("SELECT number, started_at, finished_at, outcome, detail FROM @attempts "
            "WHERE queue = ? AND item_id = ? ORDER BY number"),
        {m_table, id}, [](const Row& row) {
            return WorkAttempt{row.integer(0), row.moment(1), row.optionalMoment(2), row.text(3),
                               row.text(4)};
        });
}

} // namespace chargeonce

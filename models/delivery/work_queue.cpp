#include "models/delivery/work_queue.h"

#include "models/core/collections.h"
#include "models/workspace/upsert.h"

#include <QRandomGenerator>

#include <map>
#include <set>

namespace chargeonce {

constexpr Duration longestPause = 15min;

Duration retryPause(std::int64_t failedAttempts, double jitter) {
    const Duration full =
        std::min<Duration>(1s * (1LL << std::clamp<std::int64_t>(failedAttempts - 1, 0, 20)), longestPause);
    return std::chrono::duration_cast<Duration>(full * (1 - (jitter / 2)));
}

WorkProgress WorkQueue::readProgress(const Row& row, int firstColumn) {
    return {fromCode<WorkState>(row.text(firstColumn)).value_or(WorkState::Waiting),
            row.integer(firstColumn + 1), row.text(firstColumn + 2), row.moment(firstColumn + 3)};
}

QString WorkQueue::sql(const QString& statement) const {
    return m_workspace.sql(QString(statement).replace("@queue", '@' + m_table));
}

void WorkQueue::lock(const Value::Integers& ids) {
    if (m_workspace.connection().dialect() == Dialect::Postgres) {
        m_workspace.connection().integer(
            sql("SELECT count(*) FROM (SELECT 1 FROM @queue WHERE id IN ? ORDER BY id FOR UPDATE) AS locked"),
            {ids});
    }
}

void WorkQueue::writeAttempts(const std::vector<FinishedAttempt>& attempts,
                              std::optional<Moment> finishedAt) {
    upsert(m_workspace, "attempts", "queue, item_id, number",
           "queue, item_id, number, started_at, finished_at, outcome, detail",
           pluck(attempts, [&](const FinishedAttempt& each) {
               const auto& [lease, result] = each;
               return Values{m_table,    lease.id,       lease.number, lease.startedAt,
                             finishedAt, result.outcome, result.detail};
           }));
}

std::vector<Lease> WorkQueue::claim(int limit, Moment now) {
    Connection& connection = m_workspace.connection();
    const QString due =
        fill("SELECT id FROM @queue WHERE state = 'waiting' AND %1 AND due_at <= ? ORDER BY due_at LIMIT ?",
             m_condition);
    // An idle worker only reads, so it never holds up the shop's own writes on SQLite.
    if (!connection.integer(sql(due), {now, 1})) {
        return {};
    }
    Transaction transaction(connection);
    const Moment startedAt = std::max(now, currentTime());
    const auto ids = connection.rows(
        sql(due + (connection.dialect() == Dialect::Postgres ? " FOR UPDATE SKIP LOCKED" : "")),
        {startedAt, limit}, [](const Row& row) { return row.integer(0); });
    std::vector<Lease> leases;
    connection.execute(sql("UPDATE @queue SET tries = tries + 1, due_at = ? WHERE id IN ? RETURNING id, "
                           "tries, trying_since"),
                       {startedAt + leaseLength, ids}, [&](const Row& row) {
                           leases.push_back({row.integer(0), row.integer(1), row.moment(2), startedAt});
                       });
    std::ranges::sort(leases, {}, &Lease::id);
    writeAttempts(pluck(leases, [](const Lease& lease) { return FinishedAttempt{lease}; }), std::nullopt);
    transaction.commit();
    return leases;
}

void WorkQueue::recallStrays() {
    Connection& connection = m_workspace.connection();
    const Moment now = currentTime();
    const Moment horizon = now + 2 * longestPause;
    const QString isStray = fill("state = 'waiting' AND %1 AND due_at > ?", m_condition);
    if (connection.integer(sql(fill("SELECT 1 FROM @queue WHERE %1 LIMIT 1", isStray)), {horizon})) {
        connection.execute(sql("UPDATE @queue SET due_at = ?, trying_since = ? WHERE " + isStray),
                           {now, now, horizon});
    }
}

void WorkQueue::renew(const std::vector<Lease>& leases) {
    std::map<std::int64_t, Value::Integers> idsByNumber;
    for (const Lease& lease : leases) {
        idsByNumber[lease.number].push_back(lease.id);
    }
    Transaction transaction(m_workspace.connection());
    // The rows are locked first, so that the statements below see an attempt that has just finished.
    lock(pluck(leases, &Lease::id));
    for (const auto& [number, ids] : idsByNumber) {
        m_workspace.connection().execute(
            sql("UPDATE @queue SET due_at = ? WHERE tries = ? AND id IN ? AND id NOT IN (SELECT item_id FROM "
                "@attempts "
                "WHERE queue = ? AND item_id IN ? AND number = ? AND finished_at IS NOT NULL)"),
            {currentTime() + leaseLength, number, ids, m_table, ids, number});
    }
    transaction.commit();
}

std::vector<FinishedAttempt> WorkQueue::finish(const std::vector<FinishedAttempt>& attempts) {
    // Those that end alike share a statement. One that is to be tried again has a pause of its own.
    std::map<std::tuple<WorkState, QString, std::int64_t, Duration>, Value::Integers> alike;
    for (const auto& [lease, result] : attempts) {
        const Duration pause = result.state == WorkState::Waiting
                                   ? result.pause.value_or(retryPause(
                                         lease.number, QRandomGenerator::global()->generateDouble()))
                                   : Duration();
        alike[{result.state, result.outcome, lease.number, pause}].push_back(lease.id);
    }
    Connection& connection = m_workspace.connection();
    Transaction transaction(connection);
    lock(pluck(attempts, [](const FinishedAttempt& each) { return each.lease.id; }));
    const Moment now = currentTime();
    std::set<std::pair<std::int64_t, std::int64_t>> changed;
    for (const auto& group : alike) {
        const auto& [state, outcome, number, pause] = group.first;
        connection.execute(
            // Concatenating keeps PostgreSQL from the index of states, in which it expects few rows to wait.
            sql(fill("UPDATE @queue SET state = ?, outcome = ?, due_at = ? WHERE id IN ? AND %1 RETURNING id",
                     state == WorkState::Done ? "state <> 'done' AND tries >= ?"
                                              : "state || '' = 'waiting' AND tries = ?")),
            {codeOf(state), outcome, now + pause, group.second, number},
            [&, attempt = number](const Row& row) { changed.emplace(row.integer(0), attempt); });
    }
    writeAttempts(attempts, now);
    transaction.commit();
    return filtered(attempts, [&](const FinishedAttempt& each) {
        return changed.contains({each.lease.id, each.lease.number});
    });
}

bool WorkQueue::requeue(std::int64_t id, const std::vector<WorkState>& states) {
    const Moment now = currentTime();
    return m_workspace.connection().execute(
               sql("UPDATE @queue SET state = 'waiting', due_at = ?, trying_since = ? "
                   "WHERE id = ? AND state IN ?"),
               {now, now, id, toTexts(pluck(states, codeOf<WorkState>))}) > 0;
}

void WorkQueue::restartClock(const Value::Integers& ids) {
    if (!ids.empty()) {
        m_workspace.connection().execute(sql("UPDATE @queue SET trying_since = due_at WHERE id IN ?"), {ids});
    }
}

void WorkQueue::forgetAttempts(const Value::Integers& ids, const QString& outcome) {
    if (!ids.empty()) {
        m_workspace.connection().execute(
            sql("DELETE FROM @attempts WHERE queue = ? AND item_id IN ? AND outcome = ? AND number < (SELECT "
                "tries FROM @queue WHERE id = item_id)"),
            {m_table, ids, outcome});
    }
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

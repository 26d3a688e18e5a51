#include "models/replay/run_lease.h"

#include "models/replay/run_store.h"
#include "models/session/session.h"

#include <QUuid>

namespace chargeonce {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Duration beatGap = 500ms;
/// Two machines' clocks may differ, so a younger beat is watched instead of being judged by its date.
constexpr Duration surelyDead = 15min;

struct Holder {
    std::int64_t run = 0;
    Moment beatAt;
    QString state;

    friend bool operator==(const Holder&, const Holder&) = default;
};

} // namespace

RunLease::RunLease(Session& session, RunId id, std::stop_source stop)
    : m_session(session), m_run(static_cast<std::int64_t>(id)), m_owner(QUuid::createUuid().toString()),
      m_stop(std::move(stop)) {
    acquire();
    m_heartbeat = std::jthread([this](const std::stop_token& closing) { keepAlive(closing); });
}

void RunLease::acquire() {
    const Workspace workspace = m_session.workspace();
    Connection& connection = workspace.connection();
    std::vector<Holder> seen;
    for (auto seenAt = Clock::now();; m_session.cancellation().sleep(beatGap / 2)) {
        Transaction transaction(connection);
        workspace.nextNumber("run_leases"); // Makes other takers wait.
        const auto holders = connection.rows(
            workspace.sql("SELECT id, beat_at, state FROM @runs WHERE owner <> '' AND beat_at > ?"),
            {currentTime() - surelyDead},
            [](const Row& row) { return Holder{row.integer(0), row.moment(1), row.text(2)}; });
        if (holders.empty() || (holders == seen && Clock::now() - seenAt > runLeaseLength)) {
            connection.execute(workspace.sql("UPDATE @runs SET owner = '' WHERE owner <> ''"));
            if (!RunStore(workspace).setState(RunId{m_run}, RunState::Running)) {
                throw Failure(FailureKind::Refused,
                              fill("Run %1 is over. Start a new one for whatever is left.", m_run));
            }
            connection.execute(workspace.sql("UPDATE @runs SET owner = ?, beat_at = ? WHERE id = ?"),
                               {m_owner, currentTime(), m_run});
            transaction.commit();
            return;
        }
        transaction.commit();
        if (holders == seen) {
            continue;
        }
        if (!seen.empty() && holders.front().state == codeOf(RunState::Running)) {
            throw Failure(
                FailureKind::Refused,
                holders.front().run == m_run
                    ? fill("Run %1 is already running elsewhere.", m_run)
                    : fill("Run %1 is under way. Resume run %2 once it has ended, or pause it first.",
                           holders.front().run, m_run));
        }
        seen = holders;
        seenAt = Clock::now();
    }
}

void RunLease::keepAlive(const std::stop_token& closing) {
    Session session(m_session.setup());
    session.cancellation().follow(closing);
    while (!closing.stop_requested()) {
        // A beat that fails is harmless: no item starts without `confirm`.
        const auto isRunning = attempt([&] {
            session.cancellation().sleep(beatGap);
            const Workspace workspace = session.workspace();
            QString state;
            workspace.connection().execute(
                workspace.sql("UPDATE @runs SET beat_at = ? WHERE id = ? AND owner = ? RETURNING state"),
                {currentTime(), m_run, m_owner}, [&](const Row& row) { state = row.text(0); });
            return state == codeOf(RunState::Running);
        });
        if (!isRunning.value_or(true)) {
            m_stop.request_stop();
        }
    }
}

void RunLease::confirm() {
    const Workspace workspace = m_session.workspace();
    if (workspace.connection().execute(
            workspace.sql("UPDATE @runs SET beat_at = ? WHERE id = ? AND owner = ? AND state = ?"),
            {currentTime(), m_run, m_owner, codeOf(RunState::Running)}) != 1) {
        throw Failure(FailureKind::Cancelled, "The run was paused, cancelled or taken over.");
    }
}

void RunLease::release(RunState state, const QString& note) {
    m_heartbeat = {};
    const Workspace workspace = m_session.workspace();
    const QString outranked = codeOf(state == RunState::Finished ? RunState::Paused : RunState::Running);
    workspace.connection().execute(
        workspace.sql(
            "UPDATE @runs SET owner = '', note = ?, state = CASE WHEN state = ? OR state = ? THEN ? "
            "ELSE state END WHERE id = ? AND owner = ?"),
        {note, codeOf(RunState::Running), outranked, codeOf(state), m_run, m_owner});
}

} // namespace chargeonce

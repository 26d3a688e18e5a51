#include "models/checks/check.h"
#include "models/core/collections.h"
#include "models/findings/coverage.h"
#include "models/findings/scanner.h"
#include "models/fulfillment/interrupted.h"
#include "models/keys/key_alerts.h"
#include "models/paystack/sync.h"
#include "models/paystack/sync_alert.h"
#include "models/refund/follow_up.h"
#include "models/session/session.h"
#include "models/session/watch.h"

namespace chargeonce {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Duration tick = 500ms;
constexpr Duration retryPause = 2s;
constexpr int watchedRows = 200;

/// Work that rests for a multiple of the time that it took, so that a slow query is asked less often.
struct Chore {
    std::function<void()> work;
    Duration shortestRest;
    int restFactor = 1;
    Clock::time_point dueAt{};

    void runIfDue(bool isForced) {
        const auto startedAt = Clock::now();
        if (isForced || startedAt >= dueAt) {
            work();
            const auto took = std::chrono::ceil<Duration>(Clock::now() - startedAt);
            dueAt = Clock::now() + std::clamp<Duration>(took * restFactor, shortestRest, 1min);
        }
    }
};

class ShopFollower {
public:
    ShopFollower(Session& session, Noticeboard& board)
        : m_session(session), m_board(board), m_updater(session.shop(), session.mirror()),
          m_scanner(session, m_updater) {
        for (MirroredTable& table : m_updater.tables()) {
            m_chores.push_back({[&table] { table.followNewKeys(); }, tick - 100ms, 30});
            m_chores.push_back({[&table] { table.followChangeTimes(); }, tick - 100ms, 300});
            m_chores.push_back({[&table] { table.sweepOn(); }, 3s, 100});
        }
        m_chores.push_back({[this] { rereadLikelyToChange(); }, 1s, 100});
        m_chores.push_back({[this] { tidy(); }, 20s});
        m_chores.push_back({[this] { followPaystack(); }, 1s, 100});
        m_chores.push_back({[this] { m_keysNotChecked = checkKeys(m_session).notChecked; }, 1s, 15});
    }

    void run() {
        m_whyIncomplete = m_session.shop().whyIncomplete();
        m_updater.catchUp(reporting(&Health::shop));
        for (;; m_board.shopAlarm.wait(tick, m_session.cancellation().token())) {
            m_session.cancellation().check();
            const bool isForced = m_board.isRefreshWanted.exchange(false);
            followVisibility();
            for (Chore& chore : m_chores) {
                chore.runIfDue(isForced);
            }
            passOnChanges();
            judge();
        }
    }

private:
    Progress reporting(SourceHealth Health::* source) {
        return [this, source](const QString& activity) {
            m_board.update([&](Health& health) { (health.*source).activity = activity; });
            announce();
        };
    }

    /// Open orders, and those under an alert, are the ones that a change is expected of.
    void rereadLikelyToChange() {
        auto ids = pluck(m_session.mirror().orders({.state = OrderState::Open}, {.limit = watchedRows}).rows,
                         &Order::id);
        for (const Alert& alert : m_session.alerts().list({}, {.limit = watchedRows}).rows) {
            append(ids, alert.finding.orderIds);
        }
        m_updater.refresh(std::move(ids), {});
    }

    void tidy() {
        settleInterruptedRepairs(m_session);
        settleInterruptedChecks(m_session);
        m_replicaNote = replicaNote(m_session);
    }

    void followPaystack() {
        checkReturns(m_session);
        auto trouble = m_board.health().paystack.failure;
        if (!trouble && Clock::now() - m_startedAt > longestSyncGap) {
            trouble = Failure(FailureKind::Unreachable, "Copying yields to the shop's own requests while "
                                                        "Paystack's rate limit is nearly used up.");
        }
        checkSync(m_session, trouble);
    }

    /// Rows that are hidden, or shown again, carry no sign of a change.
    void followVisibility() {
        const QString why = m_session.shop().whyIncomplete();
        const QString before = std::exchange(m_whyIncomplete, why);
        if (before != why) {
            m_notChecked.reset();
        }
        if (before.isEmpty() != why.isEmpty()) {
            m_board.update([](Health& health) { health.rules.readAt.reset(); });
            m_updater.catchUp(reporting(&Health::shop));
        }
    }

    void passOnChanges() {
        bool hasChanged = false;
        for (MirroredTable& table : m_updater.tables()) {
            hasChanged = table.takeHasChanged() || hasChanged;
            m_board.addSightings(table.takeChanged());
        }
        const std::int64_t charges = m_session.charges().latestRevision();
        if (std::exchange(m_chargesRevision, charges) != charges || hasChanged) {
            m_board.onRecords();
        }
        m_board.update(
            [&](Health& health) { health.shop = {.readAt = currentTime(), .note = m_replicaNote}; });
    }

    void announce() {
        const std::int64_t alerts = m_session.alerts().revision();
        if (std::exchange(m_alertsRevision, alerts) != alerts) {
            m_board.onAlerts();
        }
    }

    void judge() {
        // Taken first: the alerts speak only for what had been copied before they were judged.
        const SourceHealth paystack = m_board.health().paystack;
        const Period period = defaultSyncPeriod(currentTime());
        const bool hasJudged = m_scanner.judgeChanges(reporting(&Health::rules));
        announce();
        if (hasJudged || std::exchange(m_describedCopy, paystack.readAt) != paystack.readAt ||
            !m_notChecked) {
            m_notChecked = notCheckedIn(m_session, period);
            m_olderOrders = olderOrdersNote(m_session, period);
        }
        const Noticeboard::EndpointCoverage endpoint = m_board.endpointCoverage();
        const QStringList notes = m_session.shop().layout().notes() + endpoint.notes;
        m_board.update([&](Health& health) {
            health.rules = {.readAt = paystack.readAt, .note = m_olderOrders};
            health.notChecked = *m_notChecked + m_keysNotChecked + endpoint.gaps;
            health.notes = notes;
        });
    }

    Session& m_session;
    Noticeboard& m_board;
    MirrorUpdater m_updater;
    Scanner m_scanner;
    std::vector<Chore> m_chores;
    Clock::time_point m_startedAt = Clock::now();
    std::int64_t m_chargesRevision = -1;
    std::int64_t m_alertsRevision = -1;
    std::optional<Moment> m_describedCopy;
    std::optional<QStringList> m_notChecked;
    QStringList m_keysNotChecked;
    QString m_olderOrders;
    QString m_replicaNote;
    QString m_whyIncomplete;
};

} // namespace

void watchShop(const Setup& setup, Noticeboard& board, const std::stop_token& stop) {
    while (!stop.stop_requested()) {
        Session session(setup, Priority::Background);
        session.cancellation().follow(stop);
        const auto ended = attempt([&] { ShopFollower(session, board).run(); });
        if (!ended && !stop.stop_requested()) {
            board.update([&](Health& health) {
                health.shop.failure = ended.error();
                health.shop.activity.clear();
                // The failure may be the workspace's, which a good read of the shop does not end.
                health.rules = {};
            });
            board.shopAlarm.wait(ended.error().kind() == FailureKind::Invalid ? 5 * retryPause : retryPause,
                                 stop);
        }
    }
}

} // namespace chargeonce

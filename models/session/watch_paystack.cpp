#include "models/core/collections.h"
#include "models/findings/account_check.h"
#include "models/findings/coverage.h"
#include "models/findings/open_questions.h"
#include "models/findings/scanner.h"
#include "models/paystack/sync.h"
#include "models/refund/follow_up.h"
#include "models/refund/refund.h"
#include "models/session/session.h"
#include "models/session/watch.h"
#include "models/workspace/sync_state.h"

#include <ranges>

namespace chargeonce {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Duration fullSyncGap = 30min;
constexpr Duration recentSyncGap = 3min;
constexpr Duration recentSpan = 2h;
constexpr int roundsPerReturns = 4;
constexpr int roundsPerEndpointCheck = 20;

class PaystackWatch {
public:
    PaystackWatch(Session& session, Noticeboard& board)
        : m_session(session), m_board(board), m_newest(session, session.paystack()) {}

    void run() {
        requireRightAccount(m_session);
        for (bool isForced = true;;
             isForced = m_board.paystackAlarm.wait(roundGap(), m_session.cancellation().token())) {
            m_round = isForced ? 0 : m_round;
            const Period period = defaultSyncPeriod(currentTime());
            const bool isFullDue = Clock::now() >= m_fullDueAt;
            if (m_hasCaughtUp) {
                keepUp();
            }
            if (isFullDue || hasGaps(period)) {
                m_hasCaughtUp = m_hasCaughtUp && !hasGaps(period);
                backlog().run(period);
                m_fullDueAt = Clock::now() + fullSyncGap;
                m_recentDueAt = Clock::now() + recentSyncGap;
                m_hasCaughtUp = true;
                m_round = 1;
                keepUp();
            } else if (Clock::now() >= m_recentDueAt) {
                backlog().revisit({period.to - recentSpan, period.to});
                m_recentDueAt = Clock::now() + recentSyncGap;
            }
            m_board.update([](Health& health) { health.paystack.activity.clear(); });
        }
    }

private:
    /// A round takes about two requests, which leaves half of our share for the backlog.
    Duration roundGap() const {
        return std::max<Duration>(1500ms, 4 * m_session.setup().pacer->backgroundSpacing());
    }

    bool hasGaps(Period period) {
        return !gapsIn({period.from, period.to - 5min}, SyncState(m_session.workspace()).coverage()).empty();
    }

    /// Long copying that still lets the newest charges in as they come.
    Sync backlog() {
        Sync sync(m_session, m_session.paystack(), [this](const QString& activity) {
            m_board.update([&](Health& health) { health.paystack.activity = activity; });
        });
        sync.betweenPages = [this] {
            // Paystack answers again, but the read from before its failure no longer speaks for it.
            m_board.update([](Health& health) {
                if (std::exchange(health.paystack.failure, std::nullopt)) {
                    health.paystack.readAt.reset();
                }
            });
            if (Clock::now() >= m_keptUpAt + roundGap()) {
                keepUp();
            }
        };
        return sync;
    }

    void keepUp() {
        const Period period = defaultSyncPeriod(currentTime());
        const auto sightings = m_board.takeSightings();
        if (m_round % roundsPerEndpointCheck == 0 || !m_hasCheckedEndpoint) {
            Noticeboard::EndpointCoverage coverage;
            tryEndpointCheck(m_session, coverage.gaps, coverage.notes);
            m_hasCheckedEndpoint = coverage.gaps.isEmpty();
            m_board.setEndpointCoverage(std::move(coverage));
        }
        if (m_round++ % roundsPerReturns == 0) {
            m_newest.copyReturns(period.from);
            // A younger refund may be this console's own, and still running.
            settleInterruptedRefunds(m_session, std::max(m_startedAt, currentTime() - longestRefund));
            fetchChargesUnderAlert(m_session, 1);
        }
        m_newest.copyNewest();
        const int spare = static_cast<int>(
            std::clamp<std::int64_t>(roundGap() / m_session.setup().pacer->backgroundSpacing() / 4, 1, 50));
        verifySightings(sightings, spare);
        if (m_session.mirror().isBuilt()) {
            askOpenQuestions(m_session, spare);
        }
        m_keptUpAt = Clock::now();
        if (m_hasCaughtUp) {
            m_board.update([&](Health& health) {
                health.paystack.readAt = period.to;
                health.paystack.failure.reset();
                health.paystack.note =
                    fill("Charges since %1.", dayText(period.from, m_session.profile().timezone));
            });
        }
        m_board.shopAlarm.ring();
    }

    /// The list only shows what was initialised lately; the shop may know of an older charge that was just
    /// paid.
    void verifySightings(std::vector<Reference> references, int limit) {
        for (const Charge& charge : m_session.charges().byReference(references)) {
            if (charge.tookMoney() || currentTime() - charge.createdAt < 5min) {
                std::erase(references, charge.reference);
            }
        }
        for (const Reference& reference : references | std::views::take(limit)) {
            m_newest.update(reference);
        }
    }

    Session& m_session;
    Noticeboard& m_board;
    Sync m_newest;
    Moment m_startedAt = currentTime();
    int m_round = 0;
    bool m_hasCaughtUp = false;
    bool m_hasCheckedEndpoint = false;
    Clock::time_point m_keptUpAt;
    Clock::time_point m_fullDueAt;
    Clock::time_point m_recentDueAt;
};

} // namespace

void watchPaystack(const Setup& setup, Noticeboard& board, const std::stop_token& stop) {
    for (Duration pause{}; !stop.stop_requested(); board.paystackAlarm.wait(pause, stop)) {
        Session session(setup, Priority::Background);
        session.cancellation().follow(stop);
        // The account is checked against the shop's orders, and the shop's faults are not Paystack's.
        const bool hasShop = attempt([&] { session.shop(); }).has_value();
        const auto ended = hasShop ? attempt([&] { PaystackWatch(session, board).run(); }) : Result<void>();
        if (stop.stop_requested()) {
            return;
        }
        board.update([&](Health& health) {
            health.paystack.activity = hasShop ? "" : "Waiting for the shop's database";
            if (!ended) {
                health.paystack.failure = ended.error();
            }
        });
        pause = !ended && ended.error().kind() == FailureKind::Invalid ? 60s : 3s;
    }
}

} // namespace chargeonce

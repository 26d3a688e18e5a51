#include "models/findings/coverage.h"

#include "models/findings/open_questions.h"
#include "models/replay/endpoint_health.h"
#include "models/session/session.h"
#include "models/shop/mirror_rows.h"
#include "models/shop/recheck_queue.h"
#include "models/workspace/sync_state.h"

namespace chargeonce {
namespace {

/// A copy is always a little behind; up to this much counts as current.
constexpr Duration toleratedLag = 2min;
/// Two computers that share a workspace may each be a few minutes off Paystack's clock.
constexpr Duration toleratedClockError = 10min;

QStringList unreadableOrders(Session& session) {
    Connection& mirror = session.mirror().connection();
    QStringList sentences;
    mirror.query(
        "SELECT status, count(*) FROM orders WHERE state = ? GROUP BY status ORDER BY 2 DESC LIMIT 20",
        {static_cast<int>(OrderState::Unknown)}, [&](const Row& row) {
            sentences.append(fill("%1 with the status \"%2\": add it to fulfilled, open or cancelled under "
                                  "[orders] in the profile.",
                                  counted(row.integer(1), "order"), row.text(0)));
        });
    if (session.shop().layout().orders().amount) {
        mirror.query("SELECT count(*), min(id) FROM orders WHERE currency = '' HAVING count(*) > 0", {},
                     [&](const Row& row) {
                         sentences.append(
                             fill("The amounts of %1, such as order %2: the amount or currency is empty "
                                  "or unreadable. Check orders.amount_unit in the profile.",
                                  counted(row.integer(0), "order"), row.text(1)));
                     });
    }
    if (const auto waiting = RecheckQueue(session.mirror()).unconfirmedCount(); waiting > 0) {
        sentences.append(
            fill("%1 whose reference has no payment in our copy: not yet verified with Paystack.",
                 counted(waiting, "order")));
    }
    if (const auto old = unsearchedOrderCount(session.mirror()); old > 0) {
        sentences.append(fill(
            "%1 from before the period that may have been paid then too: Paystack has not been asked yet.",
            counted(old, "order")));
    }
    return sentences;
}

} // namespace

QStringList unsyncedIn(Session& session, Period period) {
    const QTimeZone& zone = session.profile().timezone;
    SyncState state(session.workspace());
    period.to = std::min(period.to, currentTime() - toleratedLag);
    QStringList sentences;
    const auto coverage = state.coverage();
    if (!coverage.empty() && coverage.back().to > currentTime() + toleratedClockError) {
        sentences.append(
            fill("Recent payments: this computer's clock is %1 behind the last sync. Set the date and "
                 "the time.",
                 durationText(coverage.back().to - currentTime())));
    }
    for (const Period& gap : gapsIn(period, coverage)) {
        sentences.append(fill("Paystack's charges from %1 to %2: that period is not synced.",
                              localText(gap.from, zone), localText(gap.to, zone)));
    }
    const auto returns = state.returnsCoverage();
    if (sentences.isEmpty() && (!returns || !gapsIn(period, {*returns}).empty())) {
        sentences.append("Refunds and disputes: they are not synced for the whole period.");
    }
    return sentences;
}

QStringList shopGapsIn(Session& session) {
    QStringList sentences = session.shop().layout().gaps();
    if (const QString why = session.shop().whyIncomplete(); !why.isEmpty()) {
        sentences.append("Orders that this database may not show, and whether any payment lacks an order. " +
                         why);
    }
    return sentences;
}

QStringList notCheckedIn(Session& session, Period period) {
    return unsyncedIn(session, period) + shopGapsIn(session) + unreadableOrders(session);
}

std::optional<Failure> tryPaystack(QStringList& notChecked, const std::function<void()>& work) {
    const auto result = attempt(work);
    if (result) {
        return std::nullopt;
    }
    if (result.error().kind() != FailureKind::Unreachable) {
        throw Failure(result.error());
    }
    notChecked.append("Anything new or changed at Paystack. " + result.error().message());
    return result.error();
}

void tryEndpointCheck(Session& session, QStringList& gaps, QStringList& notes) {
    if (const auto failure = checkEndpoint(session)) {
        (failure->kind() == FailureKind::Refused ? notes : gaps)
            .append("Whether the shop accepts Paystack's webhooks. " + failure->message());
    }
}

QString olderOrdersNote(Session& session, Period period) {
    if (!session.mirror().connection().integer(
            "SELECT 1 FROM orders WHERE position >= ? AND position < ? LIMIT 1",
            {earliestDatedPosition, period.from})) {
        return {};
    }
    return fill("Orders from before %1: Paystack is not asked about that period. Lookup still reaches them, "
                "and reconciling or scanning that period checks them.",
                dayText(period.from, session.profile().timezone));
}

QString replicaNote(Session& session) {
    return replicaNote(readServerState(session.shopConnection()));
}

} // namespace chargeonce

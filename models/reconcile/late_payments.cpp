#include "models/reconcile/late_payments.h"

#include "models/core/collections.h"
#include "models/paystack/sync.h"
#include "models/session/session.h"
#include "models/workspace/sync_state.h"

namespace chargeonce {
namespace {

constexpr int mostOlderPages = 50;
constexpr int mostUnpaidRevisited = 1000;
constexpr Moment beforeAnyCharge{std::chrono::sys_days(std::chrono::year(2015) / 1 / 1)};

QString searchSetting(Period period) {
    return fill("late_payments %1", period.from.time_since_epoch().count());
}

/// From the oldest charge that the search read, to when it began.
std::optional<Period> lastSearch(Workspace workspace, Period period) {
    const auto stored = decodePeriods(workspace.setting(searchSetting(period)).value_or(""));
    return stored.empty() ? std::nullopt : std::optional(stored.front());
}

/// Keeps only the late payments: the others would raise alerts about times that nobody asked for.
void searchOlderCharges(Session& session, Sync& sync, Period period, const Progress& progress) {
    const Period older{beforeAnyCharge, copiedFor(period).from};
    Period search{older.to, currentTime()};
    ChargePage page;
    for (int count = 0; count < mostOlderPages && search.from > older.from; ++count) {
        progress(fill("Looking for late payments among the charges before %1",
                      dayText(search.from, session.profile().timezone)));
        page = session.backgroundPaystack().listCharges({.created = older}, page.nextCursor);
        sync.saveWithReturns(filtered(page.charges,
                                      [&](const Charge& charge) {
                                          return charge.tookMoney() && charge.happenedAt() >= period.from;
                                      }),
                             search.to);
        if (page.nextCursor.isEmpty()) {
            search.from = older.from;
        } else if (!page.charges.empty()) {
            search.from = page.charges.back().createdAt;
        }
    }
    session.workspace().setSetting(searchSetting(period), encodePeriods({search}));
}

void revisitOlderUnpaid(const Workspace& workspace, Sync& sync, Moment before) {
    const auto made = workspace.connection().rows(
        workspace.sql("SELECT created_at FROM @charges WHERE took_money = 0 AND created_at < ? "
                      "ORDER BY created_at DESC LIMIT ?"),
        {before, mostUnpaidRevisited}, [](const Row& row) { return row.moment(0); });
    if (made.empty()) {
        return;
    }
    for (const Period& copied : SyncState(workspace).coverage()) {
        sync.revisit({std::max(copied.from, made.back()), std::min(copied.to, made.front() + 1s)});
    }
}

} // namespace

void copyLatePayments(Session& session, Period period, const Progress& progress) {
    Sync sync(session, session.backgroundPaystack(), progress);
    revisitOlderUnpaid(session.workspace(), sync, copiedFor(period).from);
    // A search made after the period's end holds for good. Until then it is repeated daily.
    const Moment now = currentTime();
    const auto last = lastSearch(session.workspace(), period);
    if (!last || last->to < (period.to <= now ? period.to : now - 24h)) {
        searchOlderCharges(session, sync, period, progress);
    }
}

std::optional<Moment> latePaymentsBound(Workspace workspace, Period period) {
    const auto last = lastSearch(workspace, period);
    if (!last || (last->to < period.to && period.to <= currentTime())) {
        return copiedFor(period).from;
    }
    return last->from > beforeAnyCharge ? std::optional(last->from) : std::nullopt;
}

} // namespace chargeonce

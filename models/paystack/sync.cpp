#include "models/paystack/sync.h"

#include "models/core/collections.h"
#include "models/findings/account_check.h"
#include "models/session/session.h"
#include "models/workspace/sync_state.h"

#include <ranges>

namespace chargeonce {
namespace {

constexpr Duration defaultSpan = std::chrono::days(35);
/// A charge can reach the list a little after it was initialised.
constexpr Duration overlap = 5min;
constexpr Duration recentlyMade = 2h;
/// Up to this many charges, reading them all again takes no more requests than asking by status.
constexpr std::int64_t fewCharges = 1500;
/// Past this, the newest gap is too long to copy without a bookmark.
constexpr Duration longestCatchUp = 1h;

} // namespace

Period defaultSyncPeriod(Moment now) {
    return {std::chrono::floor<std::chrono::hours>(now - defaultSpan), now};
}

Sync::Sync(Session& session, PaystackClient& client, Progress progress)
    : m_session(session), m_client(client), m_progress(std::move(progress)) {}

SyncReport Sync::run(Period period) {
    period.to = std::min(period.to, currentTime());
    const auto copiedBefore = SyncState(m_session.workspace()).coverage();
    const bool isResumed = SyncState(m_session.workspace()).bookmark().has_value();
    // Refunds come first: a refunded duplicate must never look like money that is still owed.
    copyReturns(period.from);
    copyOutdated();
    while (copyGap(period)) {
    }
    for (const Period& copied : isResumed ? std::vector{period} : copiedBefore) {
        revisit({std::max(copied.from, period.from), std::min(copied.to, period.to)});
    }
    // And last, for those made while the charges were being copied.
    copyReturns(period.from);
    return m_report;
}

void Sync::copyReturns(Moment since) {
    SyncState state(m_session.workspace());
    const Moment askedAt = currentTime();
    const auto copied = state.returnsCoverage();
    Moment from = since;
    if (copied && copied->from <= since) {
        from = std::min(copied->to, m_session.charges().oldestUnfinishedReturn().value_or(askedAt)) -
               recentlyMade;
    }
    const auto refunds = m_client.listRefunds(from);
    const auto disputes = m_client.listDisputes(from);
    m_session.charges().saveReturns(refunds, disputes);
    state.setReturnsCoverage({copied ? std::min(copied->from, since) : since, askedAt});
    m_report.refunds = std::max(m_report.refunds, std::ssize(refunds));
    m_report.disputes = std::max(m_report.disputes, std::ssize(disputes));
}

void Sync::count(const ChargePage& page) {
    m_report.charges += std::ssize(page.charges);
    if (!page.nextCursor.isEmpty()) {
        m_progress(fill("Copying from Paystack: %1 so far", counted(m_report.charges, "charge")));
        if (betweenPages) {
            betweenPages();
        }
    }
}

Moment Sync::copyList(const ChargeQuery& query,
                      const std::function<void(const std::vector<Charge>&)>& onPage) {
    std::optional<Moment> serverTime;
    ChargePage page;
    do {
        const Moment askedAt = currentTime();
        page = m_client.listCharges(query, page.nextCursor);
        serverTime = serverTime.value_or(page.serverTime);
        m_session.charges().save(page.charges, askedAt);
        if (onPage) {
            onPage(page.charges);
        }
        count(page);
    } while (!page.nextCursor.isEmpty());
    return *serverTime;
}

void Sync::copyOutdated() {
    SyncState state(m_session.workspace());
    const auto span = state.outdated();
    if (!span) {
        return;
    }
    const auto noteProgress = [&](const std::vector<Charge>& charges) {
        // A cursor may not outlive this sync, so the next one goes on by date.
        if (charges.size() > 1 && std::ranges::is_sorted(charges, std::greater(), &Charge::createdAt)) {
            state.setOutdated(Period{span->from, std::min(span->to, charges.back().createdAt + 1s)});
        }
    };
    const auto coverage = state.coverage();
    for (const Period& copied : coverage | std::views::reverse) {
        const Period part{std::max(copied.from, span->from), std::min(copied.to, span->to)};
        if (part.from < part.to) {
            copyList({.created = part}, noteProgress);
        }
    }
    state.setOutdated(std::nullopt);
}

void Sync::copyNewest() {
    SyncState state(m_session.workspace());
    const Moment now = currentTime();
    const auto coverage = state.coverage();
    const Moment copiedTo =
        coverage.empty() ? now : std::clamp(coverage.back().to, now - longestCatchUp, now);
    // The list is left open at its end, in case our clock is behind Paystack's.
    const Moment from = copiedTo - overlap;
    state.addCoverage({from, copyList({.created = Period{from, now + 24h}})});
}

bool Sync::copyGap(Period period) {
    SyncState state(m_session.workspace());
    const auto coverage = state.coverage();
    const auto gaps = gapsIn(period, coverage);
    if (gaps.empty()) {
        return false;
    }
    auto bookmark = state.bookmark();
    if (!bookmark || gapsIn(bookmark->period, coverage).empty()) {
        const bool followsCopy = contains(coverage, gaps.back().from, &Period::to);
        bookmark = {{gaps.back().from - (followsCopy ? overlap : 0s), gaps.back().to}, {}};
    }
    const Moment askedAt = currentTime();
    auto page =
        attempt([&] { return m_client.listCharges({.created = bookmark->period}, bookmark->cursor); });
    if (!page && !bookmark->cursor.isEmpty() && page.error().kind() == FailureKind::Unreachable) {
        // If the list's first page does come, it was the stored cursor that Paystack no longer takes.
        m_client.listCharges({.created = bookmark->period});
        page = attempt([&] { return m_client.listCharges({.created = bookmark->period}, bookmark->cursor); });
        if (!page) {
            state.setBookmark(std::nullopt);
        }
    }
    if (!page) {
        throw Failure(page.error());
    }
    Transaction transaction(m_session.workspace().connection());
    m_session.charges().save(page->charges, askedAt);
    const bool isLast = page->nextCursor.isEmpty();
    state.setBookmark(isLast ? std::nullopt
                             : std::optional(SyncState::Bookmark{bookmark->period, page->nextCursor}));
    if (isLast) {
        state.addCoverage(bookmark->period);
    }
    transaction.commit();
    count(*page);
    return true;
}

void Sync::revisit(Period period) {
    if (period.to <= period.from) {
        return;
    }
    if (!m_session.charges().hasMoreThan(fewCharges, period)) {
        copyList({.created = period});
        return;
    }
    // Paystack has no "changed since". An unpaid charge that has left its status's list has changed.
    auto unaccounted = m_session.charges().unpaidIn(period);
    const auto account = [&](const std::vector<Charge>& charges) {
        for (const Charge& charge : charges) {
            unaccounted.erase(charge.reference);
        }
    };
    if (const Moment recently = currentTime() - recentlyMade; period.to > recently) {
        copyList({.created = Period{std::max(period.from, recently), period.to}}, account);
    }
    for (const char* status : {"abandoned", "failed"}) {
        if (contains(unaccounted | std::views::values, status)) {
            copyList({.created = period, .status = status}, account);
        }
    }
    copyList({.created = period, .status = "reversed"}, account);
    if (!m_session.charges().hasMoreThan(std::ssize(unaccounted) * 100, period)) {
        copyList({.created = period});
        return;
    }
    for (const auto& [reference, status] : unaccounted) {
        update(reference);
        if (betweenPages) {
            betweenPages();
        }
    }
}

std::optional<VerifiedCharge> Sync::refresh(const Reference& reference) {
    const Moment askedAt = currentTime();
    auto found = m_client.verify(reference);
    if (found) {
        if (found->charge.tookMoney()) {
            m_client.addReturns(found->charge);
        }
        m_session.charges().save({found->charge}, askedAt);
    }
    return found;
}

bool Sync::update(const Reference& reference) {
    const Moment askedAt = currentTime();
    const auto found = m_client.verify(reference);
    if (found) {
        saveWithReturns({found->charge}, askedAt);
    }
    return found && found->charge.tookMoney();
}

void Sync::confirm(const Reference& reference) {
    if (!update(reference)) {
        SyncState(m_session.workspace()).markVerifiedUnpaid(reference, currentTime());
    }
}

void Sync::saveWithReturns(std::vector<Charge> charges, Moment askedAt) {
    for (Charge& charge : charges) {
        // Any refund or lost dispute moves a charge on from "success".
        if (charge.tookMoney() && charge.status != u"success") {
            m_client.addReturns(charge);
        }
    }
    m_session.charges().save(charges, askedAt);
}

SyncReport syncPeriod(Session& session, Period period, const Progress& progress) {
    requireRightAccount(session);
    return Sync(session, session.backgroundPaystack(), progress).run(period);
}

} // namespace chargeonce

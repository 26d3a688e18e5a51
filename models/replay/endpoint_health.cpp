#include "models/replay/endpoint_health.h"

#include "models/core/collections.h"
#include "models/findings/operational_alerts.h"
#include "models/replay/shop_endpoint.h"
#include "models/replay/webhook_sender.h"
#include "models/session/session.h"

namespace chargeonce {
namespace {

using std::chrono::minutes;

constexpr std::size_t fewestFailures = 3;
constexpr Duration longestLull = 30min;
/// An event is made a moment after its payment.
constexpr Duration margin = 2min;
constexpr Duration recordSpan = std::chrono::days(7);
constexpr std::size_t mostRecordedEvents = 20'000;

Outage outageOf(const std::vector<SentWebhook>& events) {
    return {.window = {floor<minutes>(events.back().createdAt - margin),
                       ceil<minutes>(events.front().createdAt + margin)},
            .events = std::ssize(events),
            .payments = std::ranges::count_if(events, &SentWebhook::isPayment),
            .answers = toTexts(distinct(pluck(events, &SentWebhook::answerText))).join(", ")};
}

std::vector<SentWebhook> sinceLastDelivered(const std::vector<SentWebhook>& events) {
    return filtered(std::vector(events.begin(), std::ranges::find_if(events, &SentWebhook::isDelivered)),
                    &SentWebhook::isFailing);
}

/// One endpoint's newest events that failed in a row.
struct Streak {
    std::vector<SentWebhook> failing;
    bool isAlarming = false;
    QString doubtfulUrl; ///< Set unless the endpoint is known to be the shop's.
};

Streak streakIn(const std::vector<SentWebhook>& events) {
    // A handler can fail on every payment and still accept the events that it ignores.
    const auto payments = sinceLastDelivered(filtered(events, &SentWebhook::isPayment));
    const auto any = sinceLastDelivered(events);
    const auto& failing = payments.size() > any.size() ? payments : any;
    // A quiet shop has few events, so one payment that keeps failing is enough.
    const bool isPersistent =
        !payments.empty() && std::cmp_greater_equal(payments.front().tries, fewestFailures);
    return {failing, failing.size() >= fewestFailures || isPersistent};
}

/// Of the endpoints that are or may be the shop's. Each is judged alone, so that none hides another.
Streak worstStreak(ShopEndpoint endpoint) {
    std::map<std::optional<QUrl>, std::vector<SentWebhook>> byDoubtfulUrl;
    for (const SentWebhook& event : endpoint.newest()) {
        const bool isShops = endpoint.ownerOf(event) == ShopEndpoint::Owner::Shop;
        byDoubtfulUrl[isShops ? std::nullopt : std::optional(endpoint.urlOf(event))].push_back(event);
    }
    const auto weightOf = [](const Streak& streak) {
        return std::pair(streak.isAlarming, streak.failing.size());
    };
    Streak worst;
    for (const auto& [url, events] : byDoubtfulUrl) {
        Streak streak = streakIn(events);
        streak.doubtfulUrl = !url ? QString() : url->isEmpty() ? "An endpoint" : displayedUrl(*url);
        worst = std::ranges::max(worst, streak, {}, weightOf);
    }
    return worst;
}

ShopEndpoint endpointOf(Session& session) {
    return {session.backgroundPaystack(), session.profile().webhooks.endpoint};
}

HistoryExtract undeliveredTo(ShopEndpoint& endpoint, HistoryQuery query, std::size_t limit) {
    HistoryExtract all;
    for (const char* status : {"Pending", "Failed"}) {
        query.status = status;
        HistoryExtract part = endpoint.list(query, limit);
        append(all.events, filtered(std::move(part.events), &SentWebhook::isFailing));
        all.isComplete = all.isComplete && part.isComplete;
    }
    all.events = distinct(std::move(all.events), &SentWebhook::id);
    std::ranges::stable_sort(all.events, std::greater(), &SentWebhook::createdAt);
    return all;
}

Finding findingOf(const Streak& streak, const QTimeZone& zone) {
    const std::vector<SentWebhook>& failing = streak.failing;
    const Outage outage = outageOf(failing);
    const bool isShops = streak.doubtfulUrl.isEmpty();
    return {
        .kind = FindingKind::EndpointFailing,
        .anchor = "webhook endpoint",
        .severity = outage.payments > 0 ? Severity::Critical : Severity::High,
        .span = {failing.back().createdAt, failing.front().createdAt},
        .advice = {isShops ? "The shop is not accepting Paystack's webhooks."
                           : fill("%1, which may be the shop's, is not accepting Paystack's webhooks.",
                                  streak.doubtfulUrl),
                   fill("Paystack's record shows %1 in a row that failed (%2), going back at least to %3.",
                        counted(outage.events, "webhook"), outage.answers,
                        localText(failing.back().createdAt, zone)),
                   "Bring the webhook endpoint back, then repair the outage's window. This alert closes "
                   "once a new webhook is accepted." +
                       (isShops ? QString() : fill(" %1.", whichEndpointIsUnknown)),
                   NextAction::Recover}};
}

} // namespace

HistoryExtract listUndelivered(Session& session, const HistoryQuery& query, std::size_t limit) {
    ShopEndpoint endpoint = endpointOf(session);
    return undeliveredTo(endpoint, query, limit);
}

std::vector<Outage> findOutages(const std::vector<SentWebhook>& undelivered) {
    std::vector<Outage> outages;
    for (auto first = undelivered.begin(); first != undelivered.end();) {
        auto end = std::adjacent_find(first, undelivered.end(), [](const auto& later, const auto& earlier) {
            return later.createdAt - earlier.createdAt > longestLull;
        });
        end += end != undelivered.end() ? 1 : 0;
        if (std::cmp_greater_equal(end - first, fewestFailures)) {
            outages.push_back(outageOf({first, end}));
        }
        first = end;
    }
    return outages;
}

EndpointRecord readEndpointRecord(Session& session, std::optional<Period> period) {
    const Moment now = currentTime();
    EndpointRecord record{period.value_or(Period{now - recordSpan, now + margin})};
    ShopEndpoint endpoint = endpointOf(session);
    record.undelivered = undeliveredTo(endpoint, {record.period}, mostRecordedEvents);
    if (std::ranges::any_of(record.undelivered.events, [&](const SentWebhook& event) {
            return endpoint.ownerOf(event) == ShopEndpoint::Owner::Unknown;
        })) {
        record.caveat = fill("%1, so some of these may be another endpoint's.", whichEndpointIsUnknown);
    }
    record.outages = findOutages(record.undelivered.events);
    return record;
}

std::optional<Failure> checkEndpoint(Session& session) {
    const AlertsByAnchor stored = unclosedAlerts(session, FindingKind::EndpointFailing);
    const auto streak = attempt([&] { return worstStreak(endpointOf(session)); });
    session.cancellation().check();
    if (!streak) {
        return streak.error();
    }
    if (streak->isAlarming) {
        settleAlerts(session, stored, {findingOf(*streak, session.profile().timezone)});
    } else if (streak->failing.empty()) {
        settleAlerts(session, stored, {});
    }
    return {};
}

} // namespace chargeonce

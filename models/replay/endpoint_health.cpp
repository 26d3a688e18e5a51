#include "models/replay/endpoint_health.h"

#include "models/core/collections.h"
#include "models/findings/operational_alerts.h"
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

Finding findingOf(const std::vector<SentWebhook>& failing, const QTimeZone& zone) {
    const Outage outage = outageOf(failing);
    return {
        .kind = FindingKind::EndpointFailing,
        .anchor = "webhook endpoint",
        .severity = outage.payments > 0 ? Severity::Critical : Severity::High,
        .span = {failing.back().createdAt, failing.front().createdAt},
        .advice = {"The shop is not accepting Paystack's webhooks.",
                   fill("Paystack's record shows %1 in a row that failed (%2), going back at least to %3.",
                        counted(outage.events, "webhook"), outage.answers,
                        localText(failing.back().createdAt, zone)),
                   "Bring the webhook endpoint back, then repair the outage's window. This alert closes "
                   "once a new webhook is accepted.",
                   NextAction::Recover}};
}

} // namespace

HistoryExtract listUndelivered(Session& session, HistoryQuery query, std::size_t limit) {
    HistoryExtract all;
    for (const char* status : {"Pending", "Failed"}) {
        query.status = status;
        HistoryExtract part = WebhookHistory(session.backgroundPaystack()).list(query, limit);
        append(all.events, filtered(std::move(part.events), &SentWebhook::isFailing));
        all.isComplete = all.isComplete && part.isComplete;
    }
    all.events = distinct(std::move(all.events), &SentWebhook::id);
    std::ranges::stable_sort(all.events, std::greater(), &SentWebhook::createdAt);
    return all;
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
    record.undelivered = listUndelivered(session, {record.period}, mostRecordedEvents);
    record.outages = findOutages(record.undelivered.events);
    return record;
}

QStringList checkEndpoint(Session& session) {
    const AlertsByAnchor stored = unclosedAlerts(session, FindingKind::EndpointFailing);
    const auto newest =
        attempt([&] { return WebhookHistory(session.backgroundPaystack()).list({}, 1).events; });
    session.cancellation().check();
    if (!newest) {
        return {"Whether the shop accepts Paystack's webhooks. " + newest.error().message()};
    }
    // A handler can fail on every payment and still accept the events that it ignores.
    const auto payments = sinceLastDelivered(filtered(*newest, &SentWebhook::isPayment));
    const auto any = sinceLastDelivered(*newest);
    const auto& failing = payments.size() > any.size() ? payments : any;
    // A quiet shop has few events, so one payment that keeps failing is enough.
    const bool isPersistent =
        !payments.empty() && std::cmp_greater_equal(payments.front().tries, fewestFailures);
    if (failing.size() >= fewestFailures || isPersistent) {
        settleAlerts(session, stored, {findingOf(failing, session.profile().timezone)});
    } else if (failing.empty()) {
        settleAlerts(session, stored, {});
    }
    return {};
}

} // namespace chargeonce

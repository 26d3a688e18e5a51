#include "models/webhooks/event_alerts.h"

#include "models/cases/case_loader.h"
#include "models/core/collections.h"
#include "models/paystack/made_up_charge.h"
#include "models/session/session.h"
#include "models/webhooks/event_outcomes.h"
#include "models/webhooks/inbox.h"
#include "models/webhooks/late_payment.h"

namespace chargeonce {
namespace {

/// Not every event has a reference, so an alert names the event itself as well.
Reference subjectOf(const InboxEvent& event) {
    return Reference("event " + event.markerId);
}

Advice adviceOn(const InboxEvent& event, const FinishedAttempt& last) {
    const auto& [lease, result] = last;
    // What to search Webhooks for. Those that were given up on have a filter of their own.
    const Reference search = result.state == WorkState::Failed ? Reference() : Reference(event.markerId);
    if (result.state == WorkState::Refused && event.isPayment()) {
        return {"A payment came in, and the gateway fulfilled no order with it.", result.detail,
                "Look the payment up. If its order should go ahead, retry the event from Webhooks.",
                NextAction::None, search};
    }
    return {fill("A %1 webhook never reached the shop.", event.name),
            result.state == WorkState::Failed
                ? fill("The gateway gave up after %1. %2", counted(lease.number, "attempt"), result.detail)
                : result.detail,
            "Fix the cause, then retry the event from Webhooks.", NextAction::None, search};
}

Finding findingOn(const InboxEvent& event, const FinishedAttempt& last) {
    return {.kind = FindingKind::DeliveryFailed,
            .anchor = subjectOf(event).text(),
            .severity = event.isPayment() ? Severity::High : Severity::Medium,
            .references = filtered(std::vector{event.reference, subjectOf(event)},
                                   [](const Reference& each) { return !each.isEmpty(); }),
            .span = {event.receivedAt, currentTime()},
            .advice = adviceOn(event, last)};
}

bool needsAlert(const FinishedAttempt& attempt) {
    // An order that is a moment late should alarm nobody.
    const bool isStranded =
        attempt.result.outcome == event_outcome::nowhereToForward && attempt.lease.number > 2;
    return isStranded || attempt.result.state == WorkState::Refused ||
           attempt.result.state == WorkState::Failed;
}

bool mayEndAlert(const FinishedAttempt& attempt) {
    return attempt.lease.number > 1 &&
           (attempt.result.state == WorkState::Done || attempt.result.outcome == event_outcome::forwarded);
}

void closeAlertsOn(Session& session, const std::vector<Reference>& subjects) {
    if (!subjects.empty()) {
        session.alerts().close(pluck(session.alerts().naming({}, subjects), &Alert::id));
    }
}

} // namespace

void settleEventAlerts(Session& session, const std::vector<FinishedAttempt>& attempts) {
    const auto notable =
        filtered(attempts, [](const FinishedAttempt& each) { return needsAlert(each) || mayEndAlert(each); });
    const auto events = Inbox(session.workspace()).get(pluck(notable, [](const FinishedAttempt& each) {
        return EventId{each.lease.id};
    }));
    std::vector<Finding> findings;
    std::vector<Reference> handled;
    for (std::size_t index = 0; index < notable.size(); ++index) {
        // `check webhook` sends an underpaid event on purpose.
        const Charge charge{.id = TransactionId{events[index].markerId.toULongLong()},
                            .isLive = session.profile().paystack.mode == Mode::Live};
        if (needsAlert(notable[index]) && !isMadeUp(charge)) {
            findings.push_back(findingOn(events[index], notable[index]));
        } else {
            handled.push_back(subjectOf(events[index]));
        }
    }
    session.alerts().raise(findings);
    closeAlertsOn(session, handled);
}

void alertOnKeptEvents(Session& session, const QString& name) {
    const Moment now = currentTime();
    session.alerts().raise(
        {{.kind = FindingKind::DeliveryFailed,
          .anchor = "kept " + name,
          .span = {now, now},
          .advice = {fill("Paystack sends %1 webhooks, and they do not reach the shop.", name),
                     "They are only stored, as the profile has no gateway.forward_url or gateway.upstream.",
                     "Set one and have Paystack resend them, or dismiss this if the shop does not need them.",
                     NextAction::None, Reference(name)}}});
}

void alertOnUnforwardedPayments(Session& session) {
    const Reference subject("events refused for want of an order");
    const std::int64_t count = Inbox(session.workspace()).countRefused("order_not_found");
    if (count == 0) {
        closeAlertsOn(session, {subject});
        return;
    }
    if (!session.alerts().naming({}, {subject}).empty()) {
        return;
    }
    const Moment now = currentTime();
    session.alerts().raise(
        {{.kind = FindingKind::DeliveryFailed,
          .anchor = subject.text(),
          .severity = Severity::High,
          .references = {subject},
          .span = {now, now},
          .advice = {fill("The shop was never told of %1 with no order.", counted(count, "payment")),
                     "An earlier release of the gateway refused such payments instead of forwarding them.",
                     "In Webhooks, retry each refused event that you have not made good by hand.",
                     NextAction::None, Reference("charge.success")}}});
}

void closeSupersededRefusals(Session& session) {
    const auto refused = Inbox(session.workspace()).refusedWithAlert();
    if (refused.empty()) {
        return;
    }
    const auto findings = filtered(session.alerts().naming({}, pluck(refused, &InboxEvent::reference)),
                                   [](const Alert& alert) { return !isOperational(alert.finding.kind); });
    const auto superseded = filtered(refused, [&](const InboxEvent& event) {
        return std::ranges::any_of(findings, [&](const Alert& alert) {
            return contains(alert.finding.references, event.reference);
        });
    });
    const Case loaded =
        loadCase(session, OrdersFrom::Shop,
                 {.subjects = {.references = pluck(refused, &InboxEvent::reference)}}, Reach::Tied);
    const auto used = filtered(
        refused, [&](const InboxEvent& event) { return hasPaidForItsOrders(event.reference, loaded.ties); });
    Inbox(session.workspace()).markFulfilled(pluck(used, &InboxEvent::id));
    closeAlertsOn(session, pluck(superseded, subjectOf));
    closeAlertsOn(session, pluck(used, subjectOf));
}

} // namespace chargeonce

#include "models/webhooks/event_work.h"

#include "models/cases/case_loader.h"
#include "models/core/collections.h"
#include "models/paystack/reply_parser.h"
#include "models/session/session.h"
#include "models/webhooks/event_alerts.h"
#include "models/webhooks/event_outcomes.h"
#include "models/webhooks/forward.h"
#include "models/webhooks/gateway_fulfillment.h"
#include "models/webhooks/inbox.h"
#include "models/webhooks/late_payment.h"
#include "models/webhooks/routing.h"

#include <algorithm>
#include <span>

namespace chargeonce {
namespace {

constexpr Duration shortestLookPause = 1s;
constexpr Duration longestLookPause = 30s;

Inbox inboxOf(Session& session) {
    return Inbox(session.workspace(), session.setup().credentials);
}

std::vector<EventId> idsOf(const std::vector<Lease>& leases) {
    return pluck(leases, [](const Lease& lease) { return EventId{lease.id}; });
}

AttemptResult purged() {
    return {WorkState::Refused, "purged", "The event's body has been purged. Have Paystack send it again."};
}

AttemptResult resultOf(const Eligibility& result) {
    if (result.outcome == RepairOutcome::OrderNotFound || result.outcome == RepairOutcome::WeakTie) {
        return {WorkState::Waiting, event_outcome::noOrder, result.explanation, shortestLookPause};
    }
    const WorkState state = isDone(result.outcome)                  ? WorkState::Done
                            : result.outcome == RepairOutcome::Busy ? WorkState::Waiting
                                                                    : WorkState::Refused;
    return {state, codeOf(result.outcome),
            result.outcome == RepairOutcome::Fulfilled
                ? fill("Marked %1 as paid and fulfilled.", ordersText(pluck(result.due, &Order::id)))
                : result.explanation};
}

bool foundNoOrder(const AttemptPlan& plan) {
    const auto* result = std::get_if<AttemptResult>(&plan);
    return result != nullptr && result->outcome == event_outcome::noOrder;
}

/// Asks for another look for the order, or gives `last` once it has been looked for long enough.
AttemptResult lookAgainOr(AttemptResult last, const Lease& lease, const QString& outcomeMeanwhile) {
    const Duration waited = currentTime() - lease.tryingSince;
    if (waited >= lateOrderWait) {
        return last;
    }
    return {WorkState::Waiting, outcomeMeanwhile,
            fill("%1 The gateway looks for its order for %2.", last.detail, durationText(lateOrderWait)),
            std::clamp<Duration>(waited / 4, shortestLookPause, longestLookPause)};
}

AttemptResult forwardedEarlier() {
    return {WorkState::Done, event_outcome::forwarded, "It is tied to no order, and the shop has taken it."};
}

std::vector<AttemptPlan> plansAfter(Session& session, std::span<const ReportedCharge> charges,
                                    const std::vector<Result<Eligibility>>& outcomes) {
    const auto cameLate = [&](std::size_t index) {
        return outcomes[index] && outcomes[index]->outcome == RepairOutcome::AlreadyFulfilled;
    };
    CaseSeeds late;
    for (std::size_t index = 0; index < charges.size(); ++index) {
        if (cameLate(index)) {
            late.reported.push_back(charges[index].charge);
        }
    }
    std::optional<Result<Case>> loaded;
    if (!late.reported.empty()) {
        loaded = attempt([&] { return loadCase(session, OrdersFrom::Shop, late, Reach::Tied); });
    }
    std::vector<AttemptPlan> plans;
    for (std::size_t index = 0; index < charges.size(); ++index) {
        const AttemptResult result =
            outcomes[index] ? resultOf(*outcomes[index]) : attemptFailed(outcomes[index].error());
        if (!loaded || !cameLate(index)) {
            plans.emplace_back(result);
        } else if (*loaded) {
            plans.push_back(planLatePayment(charges[index].charge, (*loaded)->ties, result));
        } else {
            plans.emplace_back(attemptFailed(loaded->error()));
        }
    }
    return plans;
}

SlowStep waitForLock(const ReportedCharge& reported) {
    return [reported](Session& session, HttpClient& client) {
        const std::span one(&reported, 1);
        const AttemptPlan plan =
            plansAfter(session, one, fulfillUnattended(session, one, IfLocked::Wait)).front();
        const auto* step = std::get_if<SlowStep>(&plan);
        return step != nullptr ? (*step)(session, client) : std::get<AttemptResult>(plan);
    };
}

ReportedCharge chargeIn(const QByteArray& body) {
    const QByteArray json = memberOf(body, "data");
    return {parseCharge(json), json};
}

std::vector<AttemptPlan> tryToFulfill(Session& session, const std::vector<Lease>& leases) {
    const auto unread = filtered(leases, [](const Lease& lease) { return lease.body.isEmpty(); });
    auto stored = inboxOf(session).bodies().load(idsOf(unread));
    std::vector<AttemptPlan> plans(leases.size());
    std::vector<ReportedCharge> charges;
    std::vector<std::size_t> places;
    for (std::size_t index = 0; index < leases.size(); ++index) {
        const Lease& lease = leases[index];
        const QByteArray body = lease.body.isEmpty() ? stored[EventId{lease.id}].webhook.body : lease.body;
        if (body.isEmpty()) {
            plans[index] = purged();
        } else if (auto reported = attempt([&] { return chargeIn(body); })) {
            charges.push_back(std::move(*reported));
            places.push_back(index);
        } else {
            plans[index] = AttemptResult{
                WorkState::Refused, "unreadable",
                "The event lacks the charge's id, reference, status, amount or date. Verify the payment."};
        }
    }
    const auto results = plansAfter(session, charges, fulfillUnattended(session, charges, IfLocked::Skip));
    for (std::size_t index = 0; index < results.size(); ++index) {
        const auto* result = std::get_if<AttemptResult>(&results[index]);
        const bool isLocked = result != nullptr && result->outcome == codeOf(RepairOutcome::Busy);
        plans[places[index]] = isLocked ? AttemptPlan(waitForLock(charges[index])) : results[index];
    }
    return plans;
}

/// The results for payments with no order that are not to be forwarded, or not again.
std::optional<AttemptResult> insteadOfForward(const Profile& profile, const InboxEvent& event,
                                              const Lease& lease) {
    if (event.isForwarded) {
        return lookAgainOr(forwardedEarlier(), lease, event_outcome::stillNoOrder);
    }
    if (forwardTarget(profile).isEmpty()) {
        return lookAgainOr({WorkState::Failed, event_outcome::nowhereToForward,
                            "It is tied to no order, and the profile has no gateway.forward_url or "
                            "gateway.upstream to pass it on to."},
                           lease, event_outcome::nowhereToForward);
    }
    return std::nullopt;
}

/// Goes on to wait for the payment's order, once the shop has taken it.
SlowStep thenAwaitOrder(SlowStep forward, const Lease& lease) {
    return [forward = std::move(forward), lease](Session& session, HttpClient& client) {
        const AttemptResult sent = forward(session, client);
        return sent.state != WorkState::Done
                   ? sent
                   : lookAgainOr({WorkState::Done, event_outcome::forwarded, sent.detail}, lease,
                                 event_outcome::forwarded);
    };
}

std::vector<EventId> idsWhere(const std::vector<FinishedAttempt>& attempts,
                              const std::function<bool(const AttemptResult&)>& isWanted) {
    std::vector<EventId> ids;
    for (const auto& [lease, result] : attempts) {
        if (isWanted(result)) {
            ids.push_back(EventId{lease.id});
        }
    }
    return ids;
}

} // namespace

std::vector<AttemptPlan> fulfillEvents(Session& session, const std::vector<Lease>& leases) {
    std::vector<AttemptPlan> plans = tryToFulfill(session, leases);
    if (std::ranges::none_of(plans, foundNoOrder)) {
        return plans;
    }
    const auto events = inboxOf(session).get(idsOf(leases));
    for (std::size_t index = 0; index < leases.size(); ++index) {
        const auto instead = insteadOfForward(session.profile(), events[index], leases[index]);
        if (instead && foundNoOrder(plans[index])) {
            plans[index] = *instead;
        }
    }
    return plans;
}

std::vector<AttemptPlan> planForwards(Session& session, const std::vector<Lease>& leases) {
    Inbox inbox = inboxOf(session);
    const auto events = inbox.get(idsOf(leases));
    const auto bodies = inbox.bodies().load(idsOf(leases));
    const QString identity = session.workspace().identity();
    const auto mayBeOurs = [&](std::size_t index) {
        return events[index].isPayment() && gatewayFulfills(session.profile());
    };
    std::vector<Lease> payments;
    for (std::size_t index = 0; index < leases.size(); ++index) {
        if (mayBeOurs(index)) {
            payments.push_back(leases[index]);
        }
    }
    std::vector<AttemptPlan> fulfillments = tryToFulfill(session, payments);
    auto nextFulfillment = fulfillments.begin();
    std::vector<AttemptPlan> plans;
    for (std::size_t index = 0; index < leases.size(); ++index) {
        const auto body = bodies.find(events[index].id);
        AttemptPlan* fulfillment = mayBeOurs(index) ? &*nextFulfillment++ : nullptr;
        if (fulfillment != nullptr && !foundNoOrder(*fulfillment)) {
            plans.push_back(std::move(*fulfillment));
        } else if (events[index].isForwarded) {
            plans.emplace_back(forwardedEarlier());
        } else if (body == bodies.end()) {
            plans.emplace_back(purged());
        } else {
            SlowStep step = forwardStep(events[index], body->second, identity);
            plans.emplace_back(fulfillment != nullptr ? thenAwaitOrder(std::move(step), leases[index])
                                                      : std::move(step));
        }
    }
    return plans;
}

void settleFulfillments(Session& session, const std::vector<FinishedAttempt>& attempts) {
    Inbox inbox(session.workspace());
    inbox.setHandling(idsWhere(attempts,
                               [](const AttemptResult& result) {
                                   return result.outcome == event_outcome::noOrder ||
                                          result.outcome == event_outcome::forwarded;
                               }),
                      Handling::Forward);
    // Dozens of looks for each top-up would bury its other attempts, and fill the workspace.
    const auto looked = idsWhere(
        attempts, [](const AttemptResult& result) { return result.outcome == event_outcome::stillNoOrder; });
    inbox.queue(Handling::Fulfill).forgetAttempts(pluck(looked, numberOf), event_outcome::stillNoOrder);
    settleEventAlerts(session, attempts);
}

void settleForwards(Session& session, const std::vector<FinishedAttempt>& attempts) {
    Inbox inbox(session.workspace());
    inbox.markForwarded(idsWhere(
        attempts, [](const AttemptResult& result) { return result.outcome == event_outcome::forwarded; }));
    inbox.setHandling(idsWhere(attempts,
                               [](const AttemptResult& result) {
                                   const bool awaitsOrder = result.outcome == event_outcome::forwarded &&
                                                            result.state == WorkState::Waiting;
                                   return awaitsOrder || fromCode<RepairOutcome>(result.outcome).has_value();
                               }),
                      Handling::Fulfill);
    settleEventAlerts(session, attempts);
}

} // namespace chargeonce

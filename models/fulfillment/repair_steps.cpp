#include "models/fulfillment/repair_steps.h"

#include "models/core/collections.h"
#include "models/delivery/outbox.h"
#include "models/findings/account_check.h"
#include "models/findings/scanner.h"
#include "models/session/session.h"

namespace chargeonce {
namespace {

Advice deliveryAdvice(const OrderId& order, const Reference& reference, bool isQueued) {
    if (isQueued) {
        return {fill("Order %1 is marked paid. Its delivery is queued.", order),
                "Fulfillment was re-run. This alert closes once the shop accepts the delivery.",
                "Check that the gateway is running. If you deliver by hand instead, confirm it here first: "
                "that stops the queued delivery.",
                NextAction::ConfirmDelivery, reference};
    }
    return {fill("Order %1 is marked paid. Deliver it by hand.", order),
            "Fulfillment was re-run. That changes the status and ships nothing, and the shop's own handler "
            "now skips this order.",
            "Deliver the order, then confirm it here.", NextAction::ConfirmDelivery, reference};
}

Advice doubtfulDeliveryAdvice(const OrderId& order, const Reference& reference) {
    return {fill("Order %1 is marked paid. Check whether it was delivered.", order),
            "A re-run was cut off. Either it changed the status and nothing shipped, or the shop's own "
            "handler fulfilled the order.",
            "Deliver the order only if the shop has not, then confirm it here.", NextAction::ConfirmDelivery,
            reference};
}

} // namespace

void requireRepairable(Session& session) {
    if (!session.shop().layout().orders().amount) {
        throw Failure(FailureKind::Refused, "Without the orders' amounts, a payment cannot be checked "
                                            "against its order. Set orders.amount in the profile.");
    }
    if (readServerState(session.shopConnection()).isReplica) {
        throw Failure(FailureKind::Refused, "This database is a replica, and may not show the order's latest "
                                            "state. Point shop.url at the primary to repair orders.");
    }
    requireRightAccount(session);
}

RepairPlan planRepair(Session& session, const Reference& reference) {
    requireRepairable(session);
    return planFor(session, readFreshCase(session, reference));
}

RepairPlan planFor(Session& session, FreshCase records) {
    RepairPlan plan{std::move(records)};
    const FreshCase& found = plan.found;
    const Reference& reference = found.reference;
    plan.eligibility = checkEligibility(reference, found.charge ? &*found.charge : nullptr, found.evidence,
                                        traitsOf(session));
    plan.report = {.reference = reference,
                   .outcome = plan.eligibility.outcome,
                   .summary = plan.eligibility.explanation,
                   .charge = found.charge,
                   .orders = found.orders};
    if (plan.canGoAhead() && std::ranges::any_of(found.charge->disputes, &Dispute::isOpen)) {
        plan.report.warnings.append("The customer is disputing this charge, so the money may yet go back.");
    }
    return plan;
}

RepairReport carryOut(Session& session, RepairPlan plan, const char* action, const QString& reason,
                      const std::function<void(RepairPlan&)>& act) {
    session.cancellation().check();
    const Uninterrupted uninterrupted(session.cancellation());
    RepairReport& report = plan.report;
    const AuditId entry = session.audit().begin(
        session.actor(), {action, report.reference.text(), reason.trimmed(), statesText(report.orders)});
    if (plan.canGoAhead()) {
        const auto acted = attempt([&] {
            plan.found.freshness.require();
            act(plan);
        });
        if (!acted) {
            // An unknown outcome stays open in the log, for the next scan to settle.
            if (acted.error().kind() != FailureKind::OutcomeUnknown) {
                session.audit().finish(entry, {"failed", acted.error().message()});
            }
            throw Failure(acted.error());
        }
        const auto readBack =
            attempt([&] { return session.shop().ordersById(pluck(report.orders, &Order::id)); });
        if (!readBack) {
            throw Failure(FailureKind::OutcomeUnknown, "The change was sent, but the order could not be read "
                                                       "back. Verify the reference before you try again. " +
                                                           readBack.error().message());
        }
        report.orders = *readBack;
        if (report.outcome == RepairOutcome::Fulfilled &&
            !areFulfilled(plan.eligibility.due, report.orders)) {
            report.outcome = RepairOutcome::NoEffect;
            report.summary =
                fill("The change did not last. The shop now shows %1.", statesText(report.orders));
        }
    }
    session.audit().finish(entry, {codeOf(report.outcome), statesText(report.orders)});
    return std::move(report);
}

QString statesText(const std::vector<Order>& orders) {
    const auto states = pluck(distinct(orders, &Order::id), [](const Order& order) {
        return fill("order %1: %2", order.id, order.status);
    });
    return orders.empty() ? "no order" : toTexts(states).join("; ");
}

bool areFulfilled(const std::vector<Order>& due, const std::vector<Order>& now) {
    return std::ranges::all_of(due, [&](const Order& order) {
        const auto current = std::ranges::find(now, order.id, &Order::id);
        return current != now.end() && current->state == OrderState::Fulfilled;
    });
}

void raiseUnconfirmedDelivery(Session& session, const Reference& reference, const std::vector<Order>& orders,
                              bool isSurelyOurs) {
    if (session.profile().delivery.statusOnly) {
        return;
    }
    const Moment now = currentTime();
    Transaction transaction(session.workspace().connection());
    for (const Order& order : orders) {
        // A running gateway may have delivered it already, and would then never close the alert.
        const auto delivery = Outbox(session.workspace()).lockState(order.id);
        if (delivery != WorkState::Done) {
            session.alerts().raise({{.kind = FindingKind::DeliveryUnconfirmed,
                                     .anchor = order.id.text(),
                                     .severity = Severity::High,
                                     .amount = order.total.value_or(Money()),
                                     .orderIds = {order.id},
                                     .references = {reference},
                                     .customer = order.email,
                                     .span = {now, now},
                                     .advice = isSurelyOurs || delivery
                                                   ? deliveryAdvice(order.id, reference, delivery.has_value())
                                                   : doubtfulDeliveryAdvice(order.id, reference)}});
        }
    }
    transaction.commit();
}

} // namespace chargeonce

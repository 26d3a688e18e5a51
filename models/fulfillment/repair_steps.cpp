#include "models/fulfillment/repair_steps.h"

#include "models/cases/case_loader.h"
#include "models/core/collections.h"
#include "models/delivery/outbox.h"
#include "models/findings/account_check.h"
#include "models/session/session.h"
#include "models/workspace/changes_under_way.h"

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
    requirePrimary(session);
    requireRightAccount(session);
}

RepairPlan planRepair(Session& session, const Reference& reference) {
    requireRepairable(session);
    return planFor(session, readFreshCase(session, reference), Oversight::Person);
}

RepairPlan planFor(Session& session, FreshCase records, Oversight oversight) {
    RepairPlan plan{.found = std::move(records), .oversight = oversight};
    const FreshCase& found = plan.found;
    const Reference& reference = found.reference;
    plan.eligibility = checkEligibility(reference, found.charge ? &*found.charge : nullptr,
                                        Ties(found.evidence, traitsOf(session)), oversight);
    plan.report = {.reference = reference,
                   .outcome = plan.eligibility.outcome,
                   .summary = plan.eligibility.explanation,
                   .charge = found.charge,
                   .orders = found.orders,
                   .needsTypedReference = plan.eligibility.restsOnWeakTie};
    if (!plan.eligibility.disputed.isEmpty()) {
        plan.report.warnings.append(
            fill("The customer is disputing %1, so the money may yet go back.", plan.eligibility.disputed));
    }
    if (plan.eligibility.restsOnWeakTie) {
        plan.report.warnings.append("The payment names the order, and nothing proves that it was made for "
                                    "it. Ask the customer first.");
    }
    return plan;
}

void requireTypedReference(const RepairPlan& plan, const QString& typed) {
    if (plan.canGoAhead() && (plan.report.needsTypedReference || !typed.isEmpty()) &&
        !plan.report.isItsReference(typed)) {
        throw Failure(
            FailureKind::Refused,
            fill("Nothing was changed. Type the reference again to confirm that it is the payment for %1 "
                 "(--confirm-reference).",
                 ordersText(pluck(plan.eligibility.due, &Order::id))));
    }
}

AuditIntent repairIntent(const char* action, const QString& subject, const QString& reason,
                         const std::vector<Order>& orders) {
    const auto fulfilled =
        filtered(orders, [](const Order& order) { return order.state == OrderState::Fulfilled; });
    return {.action = action,
            .subject = subject,
            .reason = reason.trimmed(),
            .before = statesText(orders),
            .fulfilledBefore = pluck(fulfilled, &Order::id)};
}

RepairReport carryOut(Session& session, RepairPlan plan, const char* action, const QString& reason,
                      const std::function<void(RepairPlan&)>& act) {
    session.cancellation().check();
    const Uninterrupted uninterrupted(session.cancellation());
    RepairReport& report = plan.report;
    const AuditId entry = session.audit().begin(
        session.actor(), repairIntent(action, report.reference.text(), reason, report.orders));
    if (plan.canGoAhead()) {
        const auto acted = attempt([&] {
            ChangesUnderWay(session.workspace()).requireNoRefundOf(plan.eligibility.needed);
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

#include "models/fulfillment/rerun.h"

#include "models/core/collections.h"
#include "models/delivery/queues_deliveries.h"
#include "models/domain/rule_parts.h"
#include "models/fulfillment/locked_fulfillment.h"
#include "models/fulfillment/repair_steps.h"
#include "models/paystack/sync.h"
#include "models/session/session.h"

namespace chargeonce {
namespace {

QStringList stepsOf(Session& session, const RepairPlan& plan, bool areTaken) {
    const ShopLayout& layout = session.shop().layout();
    QStringList steps{
        fill(areTaken ? "Locked %1, and checked it again." : "Lock %1, and check it again.",
             ordersText(pluck(plan.eligibility.due, &Order::id))),
        fill(areTaken ? R"(Changed its status from "%1" to "%2", and stored the payment with it.)"
                      : R"(Change its status from "%1" to "%2", and store the payment with it.)",
             plan.eligibility.due.front().status, layout.statusesOf(OrderState::Fulfilled).front())};
    if (layout.markers() && !isRecorded(*plan.found.charge, plan.found.evidence.markers)) {
        steps.append(fill("%1 the webhook as processed, so that a late one is ignored.",
                          areTaken ? "Recorded" : "Record"));
    }
    if (queuesDeliveries(session.profile())) {
        steps.append(fill("%1 its delivery, for the gateway to send.", areTaken ? "Queued" : "Queue"));
    }
    return steps;
}

RepairPlan planRerun(Session& session, const Reference& reference) {
    requireWritable(session.profile());
    RepairPlan plan = planRepair(session, reference);
    if (plan.canGoAhead()) {
        plan.report.steps = stepsOf(session, plan, false);
        plan.report.warnings += deliveryWarnings(session.profile());
    }
    return plan;
}

Eligibility fulfillPlanned(Session& session, const RepairPlan& plan) {
    const Result<bool> hasWaited = waitsForLocks(session.shop(), plan.eligibility.due);
    if (!hasWaited) {
        return busyOrThrown(hasWaited.error());
    }
    for (const Reference& needed : *hasWaited ? plan.eligibility.needed : std::vector<Reference>()) {
        Sync(session, session.paystack()).refresh(needed);
    }
    // The person accepted what the preview showed, and nothing that has turned up since.
    const bool hasAccepted = plan.eligibility.restsOnWeakTie || !plan.eligibility.disputed.isEmpty();
    return fulfillLocked(session, *plan.found.charge, plan.found.json, plan.found.evidence,
                         hasAccepted ? plan.oversight : Oversight::Unattended);
}

} // namespace

void requireWritable(const Profile& profile) {
    if (!profile.writable) {
        throw Failure(
            FailureKind::Refused,
            "This profile only reads the shop. To re-run fulfillment, set writable = true under [shop], "
            "with a login that may update orders.");
    }
}

QStringList deliveryWarnings(const Profile& profile) {
    if (queuesDeliveries(profile) || profile.delivery.statusOnly) {
        return {};
    }
    return {"Changing the status ships nothing. Deliver the order by hand; an alert stays open until you "
            "confirm it."};
}

RepairReport previewRerun(Session& session, const Reference& reference) {
    return planRerun(session, reference).report;
}

RepairReport rerunFulfillment(Session& session, const Reference& reference, const QString& reason,
                              const QString& typedReference) {
    requireReason(reason);
    RepairPlan plan;
    readUntilFresh([&] {
        plan = planRerun(session, reference);
        return plan.isFreshEnough();
    });
    requireTypedReference(plan, typedReference);
    return rerunPlanned(session, std::move(plan), reason);
}

RepairReport rerunPlanned(Session& session, RepairPlan planned, const QString& reason) {
    return carryOut(session, std::move(planned), fulfillAction, reason, [&](RepairPlan& plan) {
        plan.eligibility = fulfillPlanned(session, plan);
        RepairReport& report = plan.report;
        report.outcome = plan.eligibility.outcome;
        report.summary = plan.eligibility.explanation;
        if (!plan.canGoAhead()) {
            report.steps.clear();
            report.warnings.clear();
            return;
        }
        report.steps = stepsOf(session, plan, true);
        report.summary =
            fill("Marked %1 as paid and fulfilled.", ordersText(pluck(plan.eligibility.due, &Order::id)));
        if (const auto raised =
                attempt([&] { raiseUnconfirmedDelivery(session, report.reference, plan.eligibility.due); });
            !raised) {
            throw Failure(FailureKind::OutcomeUnknown,
                          fill("%1 Deliver it by hand: its alert could not be stored. %2", report.summary,
                               raised.error().message()));
        }
    });
}

} // namespace chargeonce

#include "models/replay/replay_steps.h"

#include "models/core/collections.h"
#include "models/domain/rule_parts.h"
#include "models/shop/order_source.h"

namespace chargeonce {
namespace {

QString likelyCause(const RepairPlan& plan, const Dispatch& dispatch) {
    const int status = dispatch.httpStatus;
    if (hasMarker(plan)) {
        return "The shop had already recorded this webhook. Re-run fulfillment instead.";
    }
    if (!dispatch.resent.isEmpty()) {
        return "Paystack may yet deliver it. Check the shop's logs, or re-run fulfillment.";
    }
    if (status >= 300 && status < 400) {
        return "Redirects are not followed. Set webhooks.endpoint to the final URL.";
    }
    return status == 401 || status == 403 ? "The shop may only accept Paystack's IP addresses, or expects "
                                            "another key. Re-run fulfillment instead."
                                          : "Check the shop's logs, or re-run fulfillment.";
}

} // namespace

void narrowToReplay(RepairPlan& plan) {
    const auto others =
        filtered(plan.found.orders, [](const Order& order) { return order.state != OrderState::Open; });
    if (plan.canGoAhead() && !others.empty()) {
        plan.report.outcome = plan.eligibility.outcome = RepairOutcome::NotOpen;
        plan.report.summary = fill("Order %1 shares this payment and is \"%2\". The shop's handler might "
                                   "fulfill it too; re-run fulfillment instead.",
                                   others.front().id, others.front().status);
    }
}

bool hasMarker(const RepairPlan& plan) {
    return plan.found.charge && isRecorded(*plan.found.charge, plan.found.evidence.markers);
}

void judgeReplay(WebhookSender& sender, RepairPlan& plan, const Dispatch& dispatch, bool isFulfilled) {
    const QString orders = ordersText(pluck(plan.eligibility.due, &Order::id));
    RepairReport& report = plan.report;
    report.warnings.clear();
    if (isFulfilled) {
        report.summary = fill("The shop's handler fulfilled %1. %2", orders, dispatch.how);
        return;
    }
    if (!dispatch.doubt.isEmpty()) {
        throw Failure(
            FailureKind::OutcomeUnknown,
            fill("%1 The shop has not fulfilled %2 so far. Verify the reference before you send it again.",
                 dispatch.doubt, orders));
    }
    report.outcome = RepairOutcome::NoEffect;
    if (dispatch.resent.isEmpty()) {
        report.summary = fill("The endpoint answered HTTP %1, but did not fulfill %2. %3",
                              dispatch.httpStatus, orders, dispatch.how);
    } else {

        report.summary = fill("%1 The shop did not fulfill %2.", dispatch.how, orders);
        if (const auto record = sender.recordOf(dispatch.resent)) {
            report.summary += fill(" The last reply on Paystack's record: %1.", record->answerText());
        }
    }
    report.warnings.append(likelyCause(plan, dispatch));
}

} // namespace chargeonce

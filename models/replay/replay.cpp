#include "models/replay/replay.h"

#include "models/core/collections.h"
#include "models/findings/rule_parts.h"
#include "models/fulfillment/repair_steps.h"
#include "models/paystack/webhook_event.h"
#include "models/paystack/webhook_signature.h"
#include "models/session/session.h"

namespace chargeonce {
namespace {

constexpr Duration effectDeadline = 5s;
constexpr Duration effectPoll = 100ms;

RepairPlan planReplay(Session& session, const Reference& reference) {
    const QUrl& endpoint = session.profile().webhooks.endpoint;
    if (endpoint.isEmpty()) {
        throw Failure(
            FailureKind::Invalid,
            "The profile does not say where webhooks go. Set webhooks.endpoint to the shop's webhook URL.");
    }
    if (!session.setup().credentials.paystackKey.reveal().startsWith("sk_")) {
        throw Failure(FailureKind::Invalid, "A replay is signed with Paystack's secret key (sk_…). The shop "
                                            "would not accept a restricted key's signature.");
    }
    RepairPlan plan = planRepair(session, reference);
    const auto others =
        filtered(plan.found.orders, [](const Order& order) { return order.state != OrderState::Open; });
    if (plan.canGoAhead() && !others.empty()) {
        plan.report.outcome = plan.eligibility.outcome = RepairOutcome::NotOpen;
        plan.report.summary = fill("Order %1 shares this payment and is \"%2\". The shop's handler might "
                                   "fulfill it too; re-run fulfillment instead.",
                                   others.front().id, others.front().status);
    }
    if (!plan.canGoAhead()) {
        return plan;
    }
    plan.report.steps = {
        "Rebuild the charge.success event from Paystack's record, and sign it with the secret key.",
        fill("Send it once to %1.", endpoint.toDisplayString(QUrl::RemoveUserInfo | QUrl::RemoveQuery)),
        fill("Watch %1 for %2.", ordersText(pluck(plan.eligibility.due, &Order::id)),
             durationText(effectDeadline))};
    if (isRecorded(*plan.found.charge, plan.found.evidence.markers)) {
        plan.report.warnings.append("The shop has already recorded this webhook, so it will likely ignore a "
                                    "replay. Re-run fulfillment instead.");
    }
    return plan;
}

bool awaitEffect(Session& session, const std::vector<Order>& due) {
    const auto deadline = std::chrono::steady_clock::now() + effectDeadline;
    for (;; session.cancellation().sleep(effectPoll)) {
        const auto orders = attempt([&] { return session.shop().ordersById(pluck(due, &Order::id)); });
        const bool isLate = std::chrono::steady_clock::now() >= deadline;
        if (!orders && isLate) {
            throw Failure(FailureKind::OutcomeUnknown,
                          "The webhook was sent, but the order could not be read back. " +
                              orders.error().message());
        }
        if (orders && (isLate || areFulfilled(due, *orders))) {
            return areFulfilled(due, *orders);
        }
    }
}

QString likelyCause(const RepairPlan& plan, int status) {
    if (isRecorded(*plan.found.charge, plan.found.evidence.markers)) {
        return "The shop had already recorded this webhook. Re-run fulfillment instead.";
    }
    if (status >= 300 && status < 400) {
        return "Redirects are not followed. Set webhooks.endpoint to the final URL.";
    }
    return status == 401 || status == 403 ? "The shop may only accept Paystack's IP addresses, or expects "
                                            "another key. Re-run fulfillment instead."
                                          : "Check the shop's logs, or re-run fulfillment.";
}

void sendAndJudge(Session& session, RepairPlan& plan) {
    const QByteArray body = R"({"event":"charge.success","data":)" + plan.found.json + '}';
    const QByteArray signature = webhookSignature(session.setup().credentials.paystackKey, body);
    QList<QByteArray> headers{"Content-Type: application/json", "x-paystack-signature: " + signature};
    if (const Secret& secret = session.setup().credentials.webhookSecret; !secret.isEmpty()) {
        headers.append("Paystack-Signature: " + timedWebhookSignature(secret, body, currentTime()));
    }
    const auto response =
        attempt([&] { return HttpClient().send({session.profile().webhooks.endpoint, headers, body}); });
    if (!response && response.error().kind() != FailureKind::OutcomeUnknown) {
        throw Failure(response.error().kind(),
                      fill("Nothing was sent: %1 Check webhooks.endpoint.", response.error().message()));
    }
    const QString orders = ordersText(pluck(plan.eligibility.due, &Order::id));
    RepairReport& report = plan.report;
    report.warnings.clear();
    if (awaitEffect(session, plan.eligibility.due)) {
        report.summary =
            fill("The shop's handler fulfilled %1. The event was rebuilt and signed by ChargeOnce.", orders);
    } else if (response) {
        report.outcome = RepairOutcome::NoEffect;
        report.summary =
            fill("The endpoint answered HTTP %1, but did not fulfill %2.", response->status, orders);
        report.warnings.append(likelyCause(plan, response->status));
    } else {
        throw Failure(
            FailureKind::OutcomeUnknown,
            fill("%1 The shop has not fulfilled %2 so far. Verify the reference before you send it again.",
                 response.error().message(), orders));
    }
}

} // namespace

RepairReport previewReplay(Session& session, const Reference& reference) {
    return planReplay(session, reference).report;
}

RepairReport replayWebhook(Session& session, const Reference& reference, const QString& reason) {
    requireReason(reason);
    return carryOut(session, planReplay(session, reference), replayAction, reason,
                    [&](RepairPlan& plan) { sendAndJudge(session, plan); });
}

} // namespace chargeonce

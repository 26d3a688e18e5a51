#include "models/fulfillment/interrupted.h"

#include "models/cases/case_loader.h"
#include "models/core/collections.h"
#include "models/fulfillment/repair_steps.h"
#include "models/session/session.h"
#include "models/workspace/changes_under_way.h"

namespace chargeonce {

void settleInterruptedRepairs(Session& session) {
    for (const AuditEntry& entry : session.audit().unfinished(currentTime() - longestRepair)) {
        settleInterruptedRepair(session, entry);
    }
}

void settleInterruptedRepair(Session& session, const AuditEntry& entry) {
    const bool isRerun = entry.intent.action == fulfillAction;
    if (entry.intent.action == resendAction) {
        session.audit().finish(
            entry.id, {"unknown", "Cut off. Paystack's record of the event shows the shop's last reply."});
    }
    if (!isRerun && entry.intent.action != replayAction && entry.intent.action != workbenchAction) {
        return;
    }
    const Reference reference(entry.intent.subject);
    const Case loaded =
        loadCase(session, OrdersFrom::Shop, {.subjects = {.references = {reference}}}, Reach::Tied);
    const auto orders = copiesOf(loaded.ties.ordersOf(reference));
    const auto changed = filtered(orders, [&](const Order& order) {
        return order.state == OrderState::Fulfilled && !contains(entry.intent.fulfilledBefore, order.id);
    });

    Transaction transaction(session.workspace().connection());
    if (isRerun) {
        raiseUnconfirmedDelivery(session, reference, changed, /*isSurelyOurs=*/false);
    }
    session.audit().finish(entry.id,
                           {changed.empty() ? codeOf(RepairOutcome::NoEffect) : "fulfilled_meanwhile",
                            "Cut off, and settled later: " + statesText(orders)});
    transaction.commit();
}

} // namespace chargeonce

#include "models/cases/known_state.h"

#include "models/core/collections.h"
#include "models/webhooks/inbox.h"
#include "models/webhooks/known_returns.h"
#include "models/workspace/changes_under_way.h"

namespace chargeonce {

void addStoredState(ChargeStore& store, std::vector<Charge>& reported) {
    const auto stored = distinct(store.byId(pluck(reported, &Charge::id)), &Charge::id);
    for (Charge& charge : reported) {
        const auto old = std::ranges::lower_bound(stored, charge.id, {}, &Charge::id);
        if (old == stored.end() || old->id != charge.id) {
            continue;
        }
        const bool hasRefundFailed = !old->refunds.empty() &&
                                     std::ranges::all_of(old->refunds, &Refund::hasFailed) &&
                                     !charge.refunds.empty();
        if (old->tookMoney() && old->status != u"success" && !hasRefundFailed) {
            charge.status = old->status;
        }
        // Whoever reads returns from Paystack stores them at once, so the copy is never the older.
        charge.refunds = old->refunds;
        charge.disputes = old->disputes;
        charge.hasPlan = charge.hasPlan || old->hasPlan;
    }
}

void addUnlistedReturns(Workspace workspace, std::vector<Charge>& charges) {
    const auto references = pluck(charges, &Charge::reference);
    if (references.empty()) {
        return;
    }
    const auto notices = Inbox(workspace).returnsOf(references);
    const auto begun = ChangesUnderWay(workspace).refundsOf(references);
    for (Charge& charge : charges) {
        charge.isBeingRefunded = std::ranges::any_of(begun, [&](const ChangesUnderWay::BegunRefund& refund) {
            return refund.charge == charge.reference &&
                   !contains(charge.refunds, refund.reference, &Refund::reference);
        });
        if (const auto found = notices.find(charge.reference); found != notices.end()) {
            addNoticedReturns(charge, found->second);
        }
    }
}

} // namespace chargeonce

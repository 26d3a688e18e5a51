#include "models/fulfillment/gateway_fulfillment.h"

#include "models/core/collections.h"
#include "models/findings/scanner.h"
#include "models/fulfillment/locked_fulfillment.h"
#include "models/session/session.h"
#include "models/webhooks/inbox.h"
#include "models/webhooks/known_returns.h"

namespace chargeonce {
namespace {

/// A webhook's body shows the charge as it was when paid, which may be days ago.
Charge withStoredReturns(Session& session, const Charge& charge) {
    std::vector known{charge};
    if (charge.refunds.empty() && charge.disputes.empty()) {
        session.charges().attachReturns(known);
    }
    for (const Charge& stored : session.charges().byId({charge.id})) {
        const bool hasRefundFailed = !known.front().refunds.empty() && charge.status == u"success" &&
                                     known.front().returned().minor == 0;
        if (stored.tookMoney() && stored.status != u"success" && !hasRefundFailed) {
            known.front().status = stored.status;
        }
    }
    return known.front();
}

} // namespace

Evidence evidenceAround(Session& session, const Charge& charge) {
    Gatherer gatherer(session.shop(), session.charges(), session.matcher());
    gatherer.add(std::vector{withStoredReturns(session, charge)});
    Evidence evidence = std::move(gatherer.gather());
    Inbox inbox(session.workspace());
    for (Charge& each : evidence.charges) {
        addNoticedReturns(each, inbox.returnsOf(each.reference));
    }
    return evidence;
}

Eligibility fulfillUnattended(Session& session, const Charge& charge, const QByteArray& json) {
    const Mode mode = session.profile().paystack.mode;
    if (charge.isLive != (mode == Mode::Live)) {
        return {RepairOutcome::NotPaid, fill("This is a %1 charge, and the shop is in %2 mode.",
                                             charge.isLive ? "live" : "test", codeOf(mode))};
    }
    // The order's other payments count too, and with no console running nothing else would store them.
    if (!std::ranges::any_of(session.charges().byId({charge.id}), &Charge::tookMoney)) {
        session.charges().save({charge}, currentTime());
    }
    const Evidence evidence = evidenceAround(session, charge);
    const Charge& current = evidence.charges.front();
    if (std::ranges::any_of(current.disputes, &Dispute::isOpen)) {
        const Eligibility otherwise =
            checkEligibility(current.reference, &current, evidence, traitsOf(session));
        return otherwise.outcome != RepairOutcome::Fulfilled
                   ? otherwise
                   : Eligibility{RepairOutcome::NotPaid, "The customer is disputing this charge, so a person "
                                                         "must decide. Re-run fulfillment to go ahead."};
    }
    return fulfillLocked(session, current, json, evidence);
}

} // namespace chargeonce

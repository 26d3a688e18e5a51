#include "models/checkout/verified_fulfillment.h"

#include "models/cases/case_loader.h"
#include "models/core/collections.h"
#include "models/webhooks/gateway_fulfillment.h"

namespace chargeonce {

RepairOutcome fulfillVerified(const JobSources& sources, const VerifiedCharge& payment,
                              std::vector<Charge> fresh, Moment askedAt, const std::vector<OrderId>& orders) {
    const Reference& reference = payment.charge.reference;
    for (;;) {
        const Case loaded = sources.withDatabases([&](Session& session) {
            session.charges().save(fresh, askedAt);
            return loadCase(session, OrdersFrom::Shop,
                            {.subjects = {.orders = orders}, .reported = {payment.charge}}, Reach::Tied);
        });
        const RepairOutcome outcome =
            checkEligibility(reference, &payment.charge, loaded.ties, Oversight::Unattended).outcome;
        if (outcome != RepairOutcome::Fulfilled) {
            return outcome;
        }
        // Not only those needed now: under the lock, another may have to take the place of one.
        const auto unread = filtered(loaded.ties.saleOf(reference)->holding(), [&](const Charge* charge) {
            return !contains(fresh, charge->reference, &Charge::reference);
        });
        if (unread.empty()) {
            return sources.withDatabases([&](Session& session) {
                return fulfillUnattended(session, payment.charge, payment.json, orders).outcome;
            });
        }
        for (const Charge* charge : unread) {
            auto verified = sources.own.paystack().verify(charge->reference);
            if (!verified || verified->charge.reference != charge->reference) {
                return RepairOutcome::NotPaid;
            }
            sources.own.paystack().addReturns(verified->charge);
            fresh.push_back(std::move(verified->charge));
        }
    }
}

} // namespace chargeonce

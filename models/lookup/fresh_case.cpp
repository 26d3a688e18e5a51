#include "models/lookup/fresh_case.h"

#include "models/core/collections.h"
#include "models/findings/account_check.h"
#include "models/findings/scanner.h"
#include "models/paystack/sync.h"
#include "models/session/session.h"
#include "models/workspace/sync_state.h"

namespace chargeonce {

namespace {

std::optional<VerifiedCharge> verifyWithCopiedReturns(Session& session, Sync& sync,
                                                      const Reference& reference) {
    const Moment askedAt = currentTime();
    auto verified = session.paystack().verify(reference);
    if (verified) {
        std::vector charges{verified->charge};
        sync.saveWithReturns(charges, askedAt);
        session.charges().attachReturns(charges);
        verified->charge = charges.front();
    }
    return verified;
}

} // namespace

FreshCase readFreshCase(Session& session, const Reference& reference, ReturnsSource returns) {
    FreshCase found{.reference = reference};
    Shop& shop = session.shop();
    Sync sync(session, session.paystack());
    const Moment askedAt = currentTime();
    const auto verified = returns == ReturnsSource::Copy ? verifyWithCopiedReturns(session, sync, reference)
                                                         : sync.refresh(reference);
    const auto gather = [&] {
        Gatherer gatherer(shop, session.charges(), session.matcher());
        gatherer.add(verified ? std::vector{verified->charge} : std::vector<Charge>());
        gatherer.add(Subjects{.references = {reference}});
        found.evidence = std::move(gatherer.gather());
    };
    gather();

    // What the order's other charges hold decides as much as this one does.
    std::vector<Reference> others;
    const Ties first = tie(found.evidence, traitsOf(session));
    if (const Sale* sale = first.saleOf(reference)) {
        others = pluck(sale->holding(), &Charge::reference);
        append(others, pluck(sale->orders, &Order::reference));
    }
    if (verified) {
        const auto named = session.matcher().namedOrders(verified->charge);
        append(others, pluck(filtered(found.evidence.orders,
                                      [&](const Order& order) { return contains(named, order.id); }),
                             &Order::reference));
    }
    others = filtered(distinct(std::move(others)),
                      [&](const Reference& other) { return other != reference && !other.isEmpty(); });
    found.freshness.allowForCharges(others.size());
    for (const Reference& other : others) {
        sync.refresh(other);
    }
    if (!others.empty()) {
        gather();
    }

    found.evidence.markers = shop.markersFor(found.evidence.charges);
    found.orders = copiesOf(tie(found.evidence, traitsOf(session)).ordersOf(reference));
    if (verified) {
        found.charge = verified->charge;
        found.json = verified->json;
    }
    if (!(found.charge && found.charge->tookMoney()) &&
        contains(found.orders, OrderState::Fulfilled, &Order::state)) {
        if (!found.charge) {
            requireRightAccount(session);
        }
        SyncState(session.workspace()).markVerifiedUnpaid(reference, askedAt);
    }
    return found;
}

} // namespace chargeonce

#include "models/lookup/fresh_case.h"

#include "models/cases/case_loader.h"
#include "models/cases/stored_ties.h"
#include "models/core/collections.h"
#include "models/findings/account_check.h"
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

std::vector<Reference> referencesOf(Session& session, const std::vector<const Order*>& orders) {
    auto references = StoredTies(session, session.workspace()).checkoutLinksOf(pluck(orders, &Order::id));
    append(references, pluck(orders, &Order::reference));
    append(references, pluck(orders, &Order::storedPayment));
    return filtered(distinct(std::move(references)), [&](const Reference& reference) {
        return !reference.isEmpty() && !session.matcher().belongsToAnotherShop(reference);
    });
}

FreshCase readFreshCase(Session& session, const Reference& reference, ReturnsSource returns,
                        Subjects beside) {
    FreshCase found{.reference = reference};
    Sync sync(session, session.paystack());
    const Moment askedAt = currentTime();
    const auto verified = returns == ReturnsSource::Copy ? verifyWithCopiedReturns(session, sync, reference)
                                                         : sync.refresh(reference);
    beside.references.push_back(reference);
    const CaseSeeds seeds{.subjects = std::move(beside),
                          .reported = verified ? std::vector{verified->charge} : std::vector<Charge>()};
    CaseLoader loader(session, OrdersFrom::Shop);
    Case loaded = loader.load(seeds);

    // What the order's other charges hold decides as much as this one does.
    std::vector<Reference> others;
    std::vector<const Order*> orders;
    if (const Sale* sale = loaded.ties.saleOf(reference)) {
        others = pluck(sale->holding(), &Charge::reference);
        orders = sale->orders;
    }
    if (verified) {
        for (const auto& [sale, order] : loaded.ties.otherSalesNamedBy(*loaded.charge(reference))) {
            orders.push_back(order);
        }
    }
    append(others, referencesOf(session, orders));
    others =
        filtered(distinct(std::move(others)), [&](const Reference& other) { return other != reference; });
    found.freshness.allowForCharges(others.size());
    for (const Reference& other : others) {
        sync.refresh(other);
    }
    if (!others.empty()) {
        loaded = loader.load(seeds);
    }

    found.orders = copiesOf(loaded.ties.ordersOf(reference));
    found.evidence = std::move(loaded.evidence);
    found.evidence.markers = session.shop().markersFor(found.evidence.charges);
    if (verified) {
        found.charge = *std::ranges::find(found.evidence.charges, verified->charge.id, &Charge::id);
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

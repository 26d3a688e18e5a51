#include "models/lookup/fresh_case.h"

#include "models/cases/case_loader.h"
#include "models/cases/part_payments.h"
#include "models/cases/stored_ties.h"
#include "models/core/collections.h"
#include "models/findings/account_check.h"
#include "models/lookup/listed_charges.h"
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

/// Only its address ties the charge, and our copy may not show that many people use that address: the copy
/// lacks the last weeks, or the order was tried with another card.
bool mayRestOnSharedAddress(Session& session, const Charge& charge, const Ties& ties) {
    const Sale* sale = ties.saleOf(charge.reference);
    if (sale == nullptr || sale->strengthOf(charge) != TieStrength::Confirmed) {
        return false;
    }
    const Payer cards{.cards = ties.customerOf(*sale).cards};
    const Payer payer = ties.payers().of(charge);
    const Period weeks{currentTime() - std::chrono::days(30), currentTime() - 24h};
    return cards.contradicts(payer) ||
           (!cards.matches(payer) && !gapsIn(weeks, SyncState(session.workspace()).coverage()).empty());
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
    Case loaded = loadCase(session, OrdersFrom::Shop, seeds);

    if (contains(loaded.ties.untied, reference, &Charge::reference)) {
        // A scan has seen to the orders that the mirror has.
        constexpr int newest = 500;
        const auto recent = [&] {
            return pluck(session.shop().recentOrders(newest, std::nullopt, false), &Order::id);
        };
        if (adoptPartPayments(session, session.mirror().isBuilt() ? std::optional(recent()) : std::nullopt)) {
            loaded = loadCase(session, OrdersFrom::Shop, seeds);
        }
    }
    if (const Charge* charge = loaded.charge(reference);
        charge != nullptr && mayRestOnSharedAddress(session, *charge, loaded.ties)) {
        found.freshness.allowForCharges(1);
        copyAddressHistory(session, charge->email);
        loaded = loadCase(session, OrdersFrom::Shop, seeds);
    }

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
        loaded = loadCase(session, OrdersFrom::Shop, seeds);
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

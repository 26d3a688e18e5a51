#include "models/fulfillment/locked_fulfillment.h"

#include "models/cases/case_loader.h"
#include "models/core/collections.h"
#include "models/delivery/outbox.h"
#include "models/delivery/queues_deliveries.h"
#include "models/fulfillment/shop_writer.h"
#include "models/session/session.h"

#include <unordered_set>

namespace chargeonce {
namespace {

using OrderIds = std::unordered_set<OrderId>;

constexpr Duration longestWithoutWaiting = 50ms;

Eligibility busy() {
    return {RepairOutcome::Busy,
            "Something else is changing the order just now. Nothing was changed; try again."};
}

OrderIds idsOf(const std::vector<Order>& orders) {
    const auto ids = pluck(orders, &Order::id);
    return {ids.begin(), ids.end()};
}

std::vector<OrderId> tiedOrders(const Ties& ties, const Reference& reference) {
    const Sale* sale = ties.saleOf(reference);
    return sale != nullptr ? pluck(sale->orders, &Order::id) : std::vector<OrderId>();
}

/// Locks the orders, and puts them into the evidence as they now are. Gives those that it locked.
OrderIds lockInto(Evidence& evidence, Shop& shop, const std::vector<OrderId>& ids, IfLocked ifLocked) {
    if (ifLocked == IfLocked::Skip && shop.connection().dialect() == Dialect::Postgres) {
        // A marker or a trigger can meet a lock too, and those cannot be skipped.
        shop.connection().text("SELECT set_config('lock_timeout', '100', true)");
    }
    std::vector<Order> current = shop.lockOrders(ids, ifLocked);
    OrderIds locked = idsOf(current);
    // One that was skipped stays as it was read, since it may bear on another charge.
    const OrderIds reread = ifLocked == IfLocked::Skip ? locked : OrderIds(ids.begin(), ids.end());
    std::erase_if(evidence.orders, [&](const Order& order) { return reread.contains(order.id); });
    append(evidence.orders, std::move(current));
    return locked;
}

/// Another order may have taken a reference before we had the locks.
void addLateOrders(Evidence& evidence, Shop& shop, std::span<const ReportedCharge> charges) {
    const OrderIds known = idsOf(evidence.orders);
    const auto references = pluck(charges, [](const ReportedCharge& each) { return each.charge.reference; });
    append(evidence.orders, filtered(shop.ordersByReference(references),
                                     [&](const Order& order) { return !known.contains(order.id); }));
}

} // namespace

std::vector<Eligibility> fulfillLocked(Session& session, std::span<const ReportedCharge> charges,
                                       Evidence evidence, IfLocked ifLocked, Oversight oversight) {
    requireWholeShop(session);
    Shop& shop = session.shop();
    const bool queues = queuesDeliveries(session.profile());
    CaseLoader loader(session, OrdersFrom::Shop, Reach::Tied);
    loader.stayOnShopConnection();

    Ties ties(evidence, loader.traits());
    const auto needed =
        pluck(charges, [&](const ReportedCharge& each) { return tiedOrders(ties, each.charge.reference); });
    std::vector<OrderId> allNeeded;
    std::ranges::for_each(needed, [&](const auto& ids) { append(allNeeded, ids); });

    const auto askedAt = std::chrono::steady_clock::now();
    Transaction transaction(shop.connection());
    const OrderIds locked = lockInto(evidence, shop, allNeeded, ifLocked);
    const bool hasWaited = std::chrono::steady_clock::now() - askedAt > longestWithoutWaiting;
    addLateOrders(evidence, shop, charges);
    // A refund, a dispute or a reviewer's tie may have come since the evidence was read. Only a batch that
    // was read a moment ago and met no lock goes on without looking.
    if (ifLocked == IfLocked::Wait || hasWaited) {
        evidence = loader
                       .load({.orders = std::move(evidence.orders),
                              .reported = pluck(charges, &ReportedCharge::charge)})
                       .evidence;
    }
    ties = Ties(evidence, loader.traits());
    const auto holdsAll = [&](const std::vector<OrderId>& ids) {
        return std::ranges::all_of(ids, [&](const OrderId& id) { return locked.contains(id); });
    };

    std::vector<Eligibility> results;
    std::vector<DueSale> sales;
    for (const ReportedCharge& each : charges) {
        const bool wasSkipped = ifLocked == IfLocked::Skip && !holdsAll(needed[results.size()]);
        Eligibility& result =
            results.emplace_back(checkEligibility(each.charge.reference, &each.charge, ties, oversight));
        if (wasSkipped || !holdsAll(pluck(result.due, &Order::id))) {
            result = busy();
        } else if (result.outcome == RepairOutcome::Fulfilled) {
            const Sale& sale = *ties.saleOf(each.charge.reference);
            const auto byHand = filtered(sale.charges, [&](const Charge* part) {
                return part->id != each.charge.id && contains(result.needed, part->reference) &&
                       (!part->tiedByHand.isEmpty() || sale.isWeak(*part));
            });
            sales.push_back({&each, result.due, pluck(byHand, &Charge::reference)});
            // The ties point at these, so the charges that follow find them fulfilled.
            for (const Order& order : result.due) {
                std::ranges::find(evidence.orders, order.id, &Order::id)->state = OrderState::Fulfilled;
            }
        }
    }
    if (sales.empty()) {
        return results;
    }
    writeFulfillments(shop, sales);
    if (queues) {
        std::vector<Outbox::Owed> owed;
        for (const DueSale& sale : sales) {
            append(owed, pluck(sale.orders, [&](const Order& order) {
                       return Outbox::Owed{&order, &sale.payment->charge};
                   }));
        }
        Outbox(Workspace(shop.connection())).add(owed);
    }
    transaction.commit();
    return results;
}

Eligibility fulfillLocked(Session& session, const Charge& charge, const QByteArray& json, Evidence evidence,
                          Oversight oversight) {
    const std::array one{ReportedCharge{charge, json}};
    const auto results =
        attempt([&] { return fulfillLocked(session, one, std::move(evidence), IfLocked::Wait, oversight); });
    return results ? results->front() : busyOrThrown(results.error());
}

Result<bool> waitsForLocks(Shop& shop, const std::vector<Order>& orders) {
    // A round trip to a distant database is no wait.
    constexpr Duration longestRoundTrips = 500ms;
    const auto askedAt = std::chrono::steady_clock::now();
    return attempt([&] {
        const Transaction transaction(shop.connection());
        shop.lockOrders(pluck(orders, &Order::id));
        return std::chrono::steady_clock::now() - askedAt > longestRoundTrips;
    });
}

Eligibility busyOrThrown(const Failure& failure) {
    if (failure.kind() != FailureKind::Busy) {
        throw Failure(failure);
    }
    return busy();
}

} // namespace chargeonce

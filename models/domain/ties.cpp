#include "models/domain/ties.h"

#include "models/core/collections.h"

#include <unordered_map>
#include <unordered_set>

namespace chargeonce {
namespace {

void sortSale(Sale& sale) {
    // Shorter ids first puts numbers in their natural order.
    std::ranges::sort(sale.orders, {},
                      [](const Order* order) { return std::pair(order->id.text().size(), order->id); });
    std::ranges::sort(sale.charges, {}, [&](const Charge* charge) {
        return std::tuple(charge->reference != sale.orders.front()->reference, charge->happenedAt(),
                          charge->id);
    });
}

} // namespace

std::vector<const Order*> Sale::ordersIn(OrderState state) const {
    return filtered(orders, [state](const Order* order) { return order->state == state; });
}

std::vector<const Order*> Sale::notCancelled() const {
    return filtered(orders, [](const Order* order) { return order->state != OrderState::Cancelled; });
}

std::vector<const Charge*> Sale::paid() const {
    return filtered(charges, std::mem_fn(&Charge::tookMoney));
}

std::vector<const Charge*> Sale::holding() const {
    return filtered(charges, std::mem_fn(&Charge::holdsMoney));
}

const Sale* Ties::saleOf(const Reference& charge) const {
    const auto sale = std::ranges::find_if(
        sales, [&](const Sale& each) { return contains(each.charges, charge, &Charge::reference); });
    return sale == sales.end() ? nullptr : &*sale;
}

const Sale* Ties::saleOf(const OrderId& order) const {
    const auto sale = std::ranges::find_if(
        sales, [&](const Sale& each) { return contains(each.orders, order, &Order::id); });
    return sale == sales.end() ? nullptr : &*sale;
}

std::vector<const Order*> Ties::ordersOf(const Reference& charge) const {
    if (const Sale* sale = saleOf(charge)) {
        return sale->orders;
    }
    std::vector<const Order*> naming;
    for (const Sale& sale : sales) {
        append(naming, filtered(sale.orders, [&](const Order* order) { return order->reference == charge; }));
    }
    return naming;
}

bool isSameCustomer(const Order& order, const Charge& charge, const ShopTraits& shop) {
    if (!order.id.isEmpty() && charge.tiedByHand == order.id) {
        return true;
    }
    if (shop.hasEmails) {
        return order.email == charge.email && shop.matcher.identifiesCustomer(order.email);
    }
    return order.total && order.total->currency == charge.amount.currency &&
           (order.total->minor == charge.amount.minor || order.total->minor == charge.requestedMinor);
}

Ties tie(const Evidence& evidence, const ShopTraits& shop) {
    std::unordered_set<Reference> charged;
    for (const Charge& charge : evidence.charges) {
        charged.insert(charge.reference);
    }
    Ties ties;
    std::unordered_map<Reference, std::size_t> saleByReference;
    std::unordered_map<OrderId, std::pair<const Order*, std::size_t>> saleByOrder;
    for (const Order& order : evidence.orders) {
        std::size_t sale = ties.sales.size();
        if (charged.contains(order.reference)) {
            sale = saleByReference.try_emplace(order.reference, sale).first->second;
        }
        ties.sales.resize(std::max(ties.sales.size(), sale + 1));
        ties.sales[sale].orders.push_back(&order);
        saleByOrder[order.id] = {&order, sale};
    }
    const auto saleFor = [&](const Charge& charge) -> std::optional<std::size_t> {
        for (const OrderId& id : shop.matcher.namedOrders(charge)) {
            const auto named = saleByOrder.find(id);
            if (named != saleByOrder.end() && isSameCustomer(*named->second.first, charge, shop)) {
                return named->second.second;
            }
        }
        return std::nullopt;
    };
    for (const Charge& charge : evidence.charges) {
        if (const auto named = saleByReference.find(charge.reference); named != saleByReference.end()) {
            ties.sales[named->second].charges.push_back(&charge);
        } else if (!shop.matcher.belongsToAnotherShop(charge.reference)) {
            const auto sale = saleFor(charge);
            (sale ? ties.sales[*sale].charges : ties.untied).push_back(&charge);
        }
    }
    std::ranges::for_each(ties.sales, sortSale);
    return ties;
}

std::optional<Money> costOf(const std::vector<const Order*>& orders) {
    std::optional<Money> cost;
    for (const Order* order : orders) {
        if (!order->total || (cost && cost->currency != order->total->currency)) {
            return std::nullopt;
        }
        cost = cost ? *cost + *order->total : *order->total;
    }
    return cost;
}

Money sumOf(const std::vector<const Charge*>& charges, Money (Charge::*measure)() const, Currency currency) {
    Money sum{0, currency};
    for (const Charge* charge : charges) {
        if (charge->amount.currency == currency) {
            sum = sum + (charge->*measure)();
        }
    }
    return sum;
}

} // namespace chargeonce

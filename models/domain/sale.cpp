#include "models/domain/sale.h"

#include "models/core/collections.h"

namespace chargeonce {

TieStrength Sale::strengthOf(const Charge& charge) const {
    const auto tie = std::ranges::find(inferred, charge.id, [](const auto& each) { return each.first->id; });
    return tie == inferred.end() ? TieStrength::Certain : tie->second;
}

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
    return filtered(charges, [this](const Charge* charge) { return stillCredited(*charge).minor > 0; });
}

Money Sale::credited(const Charge& charge) const {
    const Money whole = charge.credited();
    const std::int64_t fees = charge.feesMinor.value_or(0);
    const auto cost = costOf(orders);
    if (!cost || fees <= 0 || whole != charge.amount || isSameAmount(whole, *cost)) {
        return whole;
    }
    // The shop raised the price by Paystack's fee, so that what is left is the order's total.
    const Money lessFees{whole.minor - fees, whole.currency};
    return isSameAmount(lessFees, *cost) ? lessFees : whole;
}

Money Sale::stillCredited(const Charge& charge) const {
    return std::max(credited(charge) - charge.returned(), Money{0, charge.amount.currency});
}

bool isSameAmount(Money left, Money right) {
    return left.currency == right.currency && std::abs((left - right).minor) <= 1;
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

QString ordersText(const std::vector<OrderId>& ids) {
    QStringList names = toTexts(ids);
    if (names.size() > 4) {
        return counted(names.size(), "order");
    }
    const QString last = names.takeLast();
    return names.isEmpty() ? "order " + last : fill("orders %1 and %2", names.join(", "), last);
}

QString ordersText(const std::vector<const Order*>& orders) {
    return ordersText(pluck(orders, &Order::id));
}

} // namespace chargeonce

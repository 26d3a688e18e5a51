#include "models/domain/eligibility.h"

#include "models/core/collections.h"
#include "models/domain/doubtful_reversal.h"
#include "models/domain/rule_parts.h"

namespace chargeonce {
namespace {

using Orders = std::vector<const Order*>;
using enum RepairOutcome;

QString named(const Orders& orders) {
    return ordersText(pluck(orders, &Order::id));
}

/// A fulfilled order that the charge was made for, and that nothing else pays for, is living off it.
const Order* orderLivingOff(const Charge& charge, const Sale& sale, const Ties& ties,
                            const ShopTraits& shop) {
    for (const OrderId& id : shop.matcher.namedOrders(charge)) {
        const Sale* other = ties.saleOf(id);
        if (other != nullptr && other != &sale && other->paid().empty()) {
            const Order* order = *std::ranges::find(other->orders, id, &Order::id);
            if (order->state == OrderState::Fulfilled && isSameCustomer(*order, charge, shop)) {
                return order;
            }
        }
    }
    return nullptr;
}

Eligibility checkAmount(const Charge& charge, const Sale& sale) {
    const Orders open = sale.ordersIn(OrderState::Open);
    const Orders wanted = sale.notCancelled();
    const auto cost = costOf(wanted);
    if (!cost) {
        return {AmountMismatch,
                fill("The amount of %1 cannot be read, so the payment cannot be compared with it.",
                     named(wanted))};
    }
    const Money held = charge.stillCredited();
    if (held.currency == cost->currency) {
        const Money heldTogether = sumOf(sale.holding(), &Charge::stillCredited, cost->currency);
        if (held == *cost || heldTogether == *cost) {
            for (const Charge* needed : held == *cost ? std::vector{&charge} : sale.holding()) {
                if (hasDoubtfulReversal(*needed)) {
                    return {NotPaid, doubtfulReversalText(*needed)};
                }
            }
            return {Fulfilled, fill("Paystack holds %1 for %2, which is still open.", *cost, named(open)),
                    copiesOf(open)};
        }
        if (wanted.size() > open.size() && heldTogether < *cost) {
            return {PaymentReused,
                    fill("This payment already covers %1.", named(filtered(wanted, [](const Order* order) {
                             return order->state != OrderState::Open;
                         })))};
        }
    }
    return {AmountMismatch,
            fill("Paystack holds %1, but the total of %2 is %3.", held, named(wanted), *cost)};
}

} // namespace

Eligibility checkEligibility(const Reference& reference, const Charge* charge, const Evidence& evidence,
                             const ShopTraits& shop) {
    return checkEligibility(reference, charge, tie(evidence, shop), shop);
}

Eligibility checkEligibility(const Reference& reference, const Charge* charge, const Ties& ties,
                             const ShopTraits& shop) {
    const Sale* tied = ties.saleOf(reference);
    const Sale sale = tied != nullptr ? *tied : Sale{.orders = ties.ordersOf(reference)};
    if (sale.orders.empty()) {
        return {OrderNotFound, fill("No order is tied to the reference %1.", reference)};
    }
    if (sale.ordersIn(OrderState::Open).empty()) {
        const Orders fulfilled = sale.ordersIn(OrderState::Fulfilled);
        return fulfilled.empty()
                   ? Eligibility{NotOpen, fill("Order %1 is \"%2\", which is not an open status.",
                                               sale.orders.front()->id, sale.orders.front()->status)}
                   : Eligibility{AlreadyFulfilled,
                                 fill("Nothing to do: the shop has already fulfilled %1.", named(fulfilled))};
    }
    if (charge == nullptr) {
        return {NotPaid, fill("Paystack does not know the reference %1.", reference)};
    }
    if (!charge->holdsMoney() || charge->hasUnlistedReversal()) {
        return {NotPaid, fill("This charge pays for nothing. At Paystack it is: %1.",
                              charge->statusLabel().toLower())};
    }
    if (const Order* other = orderLivingOff(*charge, *tied, ties, shop)) {
        return {PaymentReused, fill("This payment was made for order %1, and already covers it.", other->id)};
    }
    return checkAmount(*charge, sale);
}

} // namespace chargeonce

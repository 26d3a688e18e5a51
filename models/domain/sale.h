#pragma once

#include "models/domain/charge.h"
#include "models/domain/order.h"

namespace chargeonce {

/// How sure it is that a charge was made for an order.
enum class TieStrength {
    Weak,      ///< It names an order that could be anyone's, or two orders that could both use it.
    Confirmed, ///< It names the order, and has the address or the card of the order's customer.
    Certain,   ///< The order, a stored checkout link or a reviewer names it.
};

/// Orders that share a charge, or one order alone, with every charge tied to them.
struct Sale {
    std::vector<const Order*> orders;   ///< By id.
    std::vector<const Charge*> charges; ///< One that an order names first, then the earliest paid.
    /// The charges whose tie is less than certain.
    std::vector<std::pair<const Charge*, TieStrength>> inferred;

    TieStrength strengthOf(const Charge& charge) const;
    bool isWeak(const Charge& charge) const { return strengthOf(charge) == TieStrength::Weak; }

    std::vector<const Order*> ordersIn(OrderState state) const;
    std::vector<const Order*> notCancelled() const;
    std::vector<const Charge*> paid() const;
    /// Those that still pay something toward the orders.
    std::vector<const Charge*> holding() const;

    /// What the charge paid toward the orders, without a fee that the customer bore.
    Money credited(const Charge& charge) const;
    /// The same, less what went back.
    Money stillCredited(const Charge& charge) const;
};

/// Empty if an order's amount is unknown, or they are in several currencies.
std::optional<Money> costOf(const std::vector<const Order*>& orders);

/// Equal, but for the one minor unit that a shop can lose by rounding.
bool isSameAmount(Money left, Money right);

/// Adds up one measure of those charges that are in the currency.
Money sumOf(const std::vector<const Charge*>& charges, Money (Charge::*measure)() const, Currency currency);

/// "order 12", "orders 12 and 13".
QString ordersText(const std::vector<OrderId>& ids);
QString ordersText(const std::vector<const Order*>& orders);

} // namespace chargeonce

#pragma once

#include "models/domain/evidence.h"
#include "models/domain/matcher.h"

namespace chargeonce {

/// Orders that share a charge, or one order alone, with every charge tied to them.
struct Sale {
    std::vector<const Order*> orders;   ///< By id.
    std::vector<const Charge*> charges; ///< One that an order names first, then the earliest paid.

    std::vector<const Order*> ordersIn(OrderState state) const;
    std::vector<const Order*> notCancelled() const;
    std::vector<const Charge*> paid() const;
    std::vector<const Charge*> holding() const;
};

/// Which charge belongs to which order. It points into the evidence, which must outlive it.
struct Ties {
    std::vector<Sale> sales;
    std::vector<const Charge*> untied; ///< Without other shops' charges.

    /// Null for an untied charge.
    const Sale* saleOf(const Reference& charge) const;
    const Sale* saleOf(const OrderId& order) const;
    /// The orders tied to the charge or, where there is no such charge, those that name its reference.
    std::vector<const Order*> ordersOf(const Reference& charge) const;
};

/// What tying and the rules need to know of the shop.
struct ShopTraits {
    const Matcher& matcher;
    bool hasEmails = true;
    bool hasMarkers = true;
};

/// Several shops can share a Paystack account, so a charge's naming an order's id is not enough.
bool isSameCustomer(const Order& order, const Charge& charge, const ShopTraits& shop);

Ties tie(const Evidence& evidence, const ShopTraits& shop);

/// Empty if an order's amount is unknown, or they are in several currencies.
std::optional<Money> costOf(const std::vector<const Order*>& orders);
/// Adds up one measure of those charges that are in the currency.
Money sumOf(const std::vector<const Charge*>& charges, Money (Charge::*measure)() const, Currency currency);

} // namespace chargeonce

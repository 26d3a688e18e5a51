#pragma once

#include "models/domain/payer.h"
#include "models/domain/sale.h"

#include <unordered_map>
#include <unordered_set>

namespace chargeonce {

/// A plan's charge is a renewal if its customer paid at least this long before it.
constexpr Duration shortestRenewalGap = 20h;

/// What tying and the rules need to know of the shop.
struct ShopTraits {
    const Matcher& matcher;
    bool hasMarkers = true;
    bool mayHideOrders = false; ///< A charge with no order in sight may then have one.
};

/// Which charge belongs to which order. It points into the evidence, which must outlive it.
/// Another shop's charges, and orders that were paid through another gateway, are left out.
class Ties {
public:
    Ties(const Evidence& evidence, const ShopTraits& shop);

    std::vector<Sale> sales;
    std::vector<const Charge*> untied;     ///< Should have an order, and have none.
    std::vector<const Charge*> renewals;   ///< Of subscriptions, and tied to no order.
    std::vector<const Charge*> otherSales; ///< Made at a POS or a virtual terminal, and tied to no order.

    /// Null for a charge that is tied to no order.
    const Sale* saleOf(const Reference& charge) const;
    const Sale* saleOf(const OrderId& order) const;
    /// The orders tied to the charge or, where there is no such charge, those that name its reference.
    std::vector<const Order*> ordersOf(const Reference& charge) const;
    /// Other sales than its own that the charge names in its metadata or its reference, each with that order.
    std::vector<std::pair<const Sale*, const Order*>> otherSalesNamedBy(const Charge& charge) const;

    /// Also of a renewal that has an order of its own.
    bool isRenewal(const Charge& charge) const { return m_allRenewals.contains(&charge); }
    const Payers& payers() const { return m_payers; }
    /// Whose the sale is, by its orders and by the charges that are certainly theirs, paid or not.
    Payer customerOf(const Sale& sale) const;

private:
    void findRenewals(const std::vector<const Charge*>& charges);
    /// Makes the sales, and gives the charges that no certain tie places.
    std::vector<const Charge*> tieCertain(const std::vector<Order>& orders,
                                          const std::vector<const Charge*>& charges);
    bool tieByName(const Charge& charge);
    void dropContestedTies(Sale& sale);
    void dropLaterRenewals(Sale& sale);
    void leaveUntied(const Charge& charge);
    void untie(Sale& sale, const std::vector<const Charge*>& charges);
    void indexSales();

    const Matcher* m_matcher;
    Payers m_payers;
    std::unordered_set<const Charge*> m_allRenewals;
    std::unordered_map<Reference, std::size_t> m_saleByCharge;
    std::unordered_map<OrderId, std::size_t> m_saleByOrder;
};

} // namespace chargeonce

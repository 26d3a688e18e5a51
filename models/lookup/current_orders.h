#pragma once

#include "models/shop/mirror.h"
#include "models/shop/shop.h"

namespace chargeonce {

/// Orders as the shop has them now. The mirror only tells which ids to ask for, so that the shop needs no
/// index on references or e-mail addresses.
class CurrentOrders : public OrderSource {
public:
    CurrentOrders(Shop& shop, Mirror& mirror) : m_shop(shop), m_mirror(mirror) {}

    std::vector<Order> ordersById(const std::vector<OrderId>& ids) override;
    std::vector<Order> ordersByReference(const std::vector<Reference>& references) override;
    std::vector<Order> ordersByStoredPayment(const std::vector<Reference>& references) override;
    std::vector<Order> ordersByEmail(const Email& email) override;
    std::vector<Marker> markersFor(const std::vector<Charge>& charges) override;

private:
    Shop& m_shop;
    Mirror& m_mirror;
};

} // namespace chargeonce

#include "models/lookup/current_orders.h"

#include "models/core/collections.h"

namespace chargeonce {

std::vector<Order> CurrentOrders::ordersById(const std::vector<OrderId>& ids) {
    return m_shop.ordersById(ids);
}

std::vector<Order> CurrentOrders::ordersByReference(const std::vector<Reference>& references) {
    auto orders = filtered(ordersById(pluck(m_mirror.ordersByReference(references), &Order::id)),
                           [&](const Order& order) { return contains(references, order.reference); });
    append(orders, m_shop.ordersByReference(filtered(references, [&](const Reference& reference) {
        return !contains(orders, reference, &Order::reference);
    })));
    return orders;
}

std::vector<Order> CurrentOrders::ordersByStoredPayment(const std::vector<Reference>& references) {
    if (!m_mirror.isBuilt()) {
        return m_shop.ordersByStoredPayment(references);
    }
    auto orders = filtered(ordersById(pluck(m_mirror.ordersByStoredPayment(references), &Order::id)),
                           [&](const Order& order) { return contains(references, order.storedPayment); });
    // The mirror is as old as the last scan, and the order in question is often newer.
    append(orders, m_shop.recentOrdersByStoredPayment(references));
    return distinct(std::move(orders), &Order::id);
}

std::vector<Order> CurrentOrders::ordersByEmail(const Email& email) {
    if (!m_mirror.isBuilt()) {
        return m_shop.ordersByEmail(email);
    }
    auto orders = filtered(ordersById(pluck(m_mirror.ordersByEmail(email), &Order::id)),
                           [&](const Order& order) { return order.email == email; });
    // The mirror is as old as the last scan, and the order in question is often newer.
    const auto newest = m_mirror.orders({}, {.limit = 1}).rows;
    if (m_shop.layout().orders().key.column.type == ColumnType::Integer && !newest.empty()) {
        append(orders, m_shop.newerOrdersByEmail(email, newest.front().id));
    } else if (orders.empty()) {
        orders = m_shop.ordersByEmail(email);
    }
    return distinct(std::move(orders), &Order::id);
}

std::vector<Marker> CurrentOrders::markersFor(const std::vector<Charge>& charges) {
    auto markers = m_mirror.markersFor(charges);
    append(markers, m_shop.markersFor(filtered(charges, [&](const Charge& charge) {
        return charge.tookMoney() && !isRecorded(charge, markers);
    })));
    return distinct(std::move(markers), &Marker::id);
}

} // namespace chargeonce

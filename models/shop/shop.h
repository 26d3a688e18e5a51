#pragma once

#include "models/shop/order_source.h"
#include "models/shop/shop_layout.h"

#include <map>

namespace chargeonce {

constexpr auto partPaymentsKey = "chargeonce_also_paid_by";

enum class IfLocked { Wait, Skip };

/// Reads the merchant's own tables, through the profile's mapping.
class Shop : public OrderSource {
public:
    /// Throws an `Invalid` failure that names a missing table or column.
    Shop(Connection& connection, const Profile& profile);

    Connection& connection() { return m_connection; }
    const ShopLayout& layout() const { return m_layout; }

    std::vector<Order> ordersById(const std::vector<OrderId>& ids) override;
    std::vector<Order> ordersByReference(const std::vector<Reference>& references) override;
    std::vector<Order> ordersByStoredPayment(const std::vector<Reference>& references) override;
    std::vector<Order> ordersByEmail(const Email& email) override;
    std::vector<Marker> markersFor(const std::vector<Charge>& charges) override;

    /// Those past the given id, which the primary key finds at once. Only for integer ids.
    std::vector<Order> newerOrdersByEmail(const Email& email, const OrderId& after);
    /// Looks only among the newest few hundred orders, at a cost that does not grow with the table.
    std::vector<Order> recentOrdersByStoredPayment(const std::vector<Reference>& references);
    /// The other charges that helped to pay for an order, as a fulfillment by ChargeOnce lists them in its
    /// `payment_data`: of the given orders, or else of all.
    std::map<Reference, OrderId> partPaymentsOf(const std::optional<std::vector<OrderId>>& ids);
    /// The newest orders; unless told otherwise, only those that have a reference.
    std::vector<Order> recentOrders(int limit, std::optional<OrderState> state = std::nullopt,
                                    bool needsReference = true);
    /// Why the shop may have orders, or changes to them, that this connection does not show, in whole
    /// sentences. Empty if it shows them all. The answer is up to a second old.
    QString whyIncomplete();
    /// The same, asked afresh.
    QString whyIncompleteNow();

    /// Locks the orders, in id order, until the caller's transaction ends, and gives them as they are then.
    /// With `Skip`, those that are locked elsewhere are left out.
    std::vector<Order> lockOrders(const std::vector<OrderId>& ids, IfLocked ifLocked = IfLocked::Wait);

private:
    std::vector<Order> ordersWhere(const QString& condition, const Values& values);
    std::vector<Order> storingOneOf(const std::vector<Reference>& references, const QString& condition,
                                    Values values);
    std::vector<Order> ordersByEmailAnd(const QString& condition, const Email& email);
    template <class Id>
    std::vector<Order> ordersWith(const ShopColumn& column, Id Order::* member, const std::vector<Id>& wanted,
                                  const QString& suffix = {});

    Connection& m_connection;
    ShopLayout m_layout;
    QString m_whyIncomplete;
    std::chrono::steady_clock::time_point m_whyIncompleteExpiresAt;
};

} // namespace chargeonce

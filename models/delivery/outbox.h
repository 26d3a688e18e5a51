#pragma once

#include "models/delivery/work_queue.h"
#include "models/paystack/charge.h"
#include "models/shop/order.h"

namespace chargeonce {

/// One delivery for each fulfilled order.
class Outbox {
public:
    explicit Outbox(Workspace workspace) : m_workspace(workspace) {}

    WorkQueue queue() const { return {m_workspace, "deliveries"}; }

    /// An order that was reopened and fulfilled again is sent again, with its first key and body.
    void add(const Order& order, const Charge& charge);
    /// Stops the deliveries of orders that a person has delivered.
    void markDeliveredByHand(const std::vector<OrderId>& orders);
    /// Holds the order's delivery as it is until the caller's transaction ends.
    std::optional<WorkState> lockState(const OrderId& order);

    /// Throws an `Invalid` failure if there is none.
    Delivery get(DeliveryId id);
    std::optional<Delivery> ofOrder(const OrderId& order);
    std::vector<Delivery> ofCharges(const std::vector<Reference>& references);

private:
    std::vector<Delivery> select(const QString& condition, const Values& values);

    Workspace m_workspace;
};

} // namespace chargeonce

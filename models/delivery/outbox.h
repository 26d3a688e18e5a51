#pragma once

#include "models/delivery/work_queue.h"
#include "models/domain/charge.h"
#include "models/domain/order.h"

namespace chargeonce {

/// One delivery for each fulfilled order.
class Outbox {
public:
    explicit Outbox(Workspace workspace) : m_workspace(workspace) {}

    WorkQueue queue() const { return {m_workspace, "deliveries"}; }

    struct Owed {
        const Order* order;
        const Charge* charge;
    };
    /// An order that was reopened and fulfilled again is sent again, with its first key and body.
    void add(const std::vector<Owed>& owed);
    /// Stops the deliveries of orders that a person has delivered.
    void markDeliveredByHand(const std::vector<OrderId>& orders);
    /// Holds the order's delivery as it is until the caller's transaction ends.
    std::optional<WorkState> lockState(const OrderId& order);

    /// Both throw an `Invalid` failure if one is missing.
    Delivery get(DeliveryId id);
    /// In the order asked for.
    std::vector<Delivery> get(const std::vector<DeliveryId>& ids);
    std::optional<Delivery> ofOrder(const OrderId& order);
    std::vector<Delivery> ofCharges(const std::vector<Reference>& references);

private:
    std::vector<Delivery> select(const QString& condition, const Values& values);

    Workspace m_workspace;
};

} // namespace chargeonce

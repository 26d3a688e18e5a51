#include "models/items/trail.h"

#include "models/session/session.h"

namespace chargeonce {

Trail loadTrail(Session& session, const OrderId& orderId, const Reference& reference) {
    const std::vector<Reference> references =
        reference.isEmpty() ? std::vector<Reference>() : std::vector{reference};
    Trail trail;
    Evidence& evidence = trail.evidence;
    evidence.orders = orderId.isEmpty() ? session.mirror().ordersByReference(references)
                                        : session.mirror().ordersById({orderId});
    evidence.charges = session.charges().byReference(references);
    evidence.markers = session.mirror().markersFor(evidence.charges);

    std::vector<OrderId> orderIds;
    std::ranges::transform(evidence.orders, std::back_inserter(orderIds), &Order::id);
    trail.openAlerts = session.alerts().naming(orderIds, references);
    std::erase_if(trail.openAlerts, [](const Alert& alert) { return !alert.isOpen(); });
    return trail;
}

} // namespace chargeonce

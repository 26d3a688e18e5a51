#include "models/shop/mirror_rows.h"

namespace chargeonce {
namespace {

Moment positionOf(std::optional<Moment> time, const QString& id) {
    return time ? *time
                : std::clamp(Moment(Duration(id.toLongLong())), Moment(), earliestDatedPosition - 1us);
}

} // namespace

Values toMirrorRow(const Order& order) {
    return {order.id,
            order.reference,
            order.email,
            order.total ? order.total->minor : 0,
            order.total ? order.total->currency.code() : "",
            order.status,
            static_cast<int>(order.state),
            order.createdAt,
            order.paidAt,
            positionOf(order.createdAt ? order.createdAt : order.paidAt, order.id.text()),
            order.storedPayment};
}

Values toMirrorRow(const Marker& marker) {
    return {marker.id,        marker.eventId,     marker.eventType,
            marker.reference, marker.processedAt, positionOf(marker.processedAt, marker.id)};
}

Order readMirroredOrder(const Row& row) {
    const auto currency = Currency::parse(row.view(4));
    return {.id = OrderId(row.text(0)),
            .reference = Reference(row.text(1)),
            .email = Email(row.text(2)),
            .total = currency ? std::optional(Money{row.integer(3), *currency}) : std::nullopt,
            .status = row.text(5),
            .state = static_cast<OrderState>(row.integer(6)),
            .createdAt = row.optionalMoment(7),
            .paidAt = row.optionalMoment(8),
            .storedPayment = Reference(row.text(10))};
}

Marker readMirroredMarker(const Row& row) {
    return {row.text(0), row.text(1), row.text(2), Reference(row.text(3)), row.optionalMoment(4)};
}

} // namespace chargeonce

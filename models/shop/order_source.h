#pragma once

#include "models/domain/charge.h"
#include "models/domain/markers.h"
#include "models/domain/order.h"

namespace chargeonce {

/// Somewhere to read orders and markers from, many at a time. Matches are exact.
class OrderSource {
public:
    virtual ~OrderSource() = default;

    virtual std::vector<Order> ordersById(const std::vector<OrderId>& ids) = 0;
    virtual std::vector<Order> ordersByReference(const std::vector<Reference>& references) = 0;
    /// Those whose `payment_data` holds one of the references. It may cost a read of the whole table.
    virtual std::vector<Order> ordersByStoredPayment(const std::vector<Reference>& references) = 0;
    virtual std::vector<Order> ordersByEmail(const Email& email) = 0;
    /// Markers that name one of the charges, by its reference or its id.
    virtual std::vector<Marker> markersFor(const std::vector<Charge>& charges) = 0;
};

/// What a marker about one of some charges may hold.
struct MarkerNames {
    QStringList references;
    QStringList eventIds;
};
MarkerNames markerNamesOf(const std::vector<Charge>& charges);

} // namespace chargeonce

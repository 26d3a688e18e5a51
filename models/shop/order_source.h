#pragma once

#include "models/paystack/charge.h"
#include "models/shop/order.h"

namespace chargeonce {

/// Somewhere to read orders and markers from, many at a time. Matches are exact.
class OrderSource {
public:
    virtual ~OrderSource() = default;

    virtual std::vector<Order> ordersById(const std::vector<OrderId>& ids) = 0;
    virtual std::vector<Order> ordersByReference(const std::vector<Reference>& references) = 0;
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

bool isAbout(const Marker& marker, const Charge& charge);
/// Whether the shop has noted this charge's `charge.success`.
bool isRecorded(const Charge& charge, const std::vector<Marker>& markers);

} // namespace chargeonce

#include "models/shop/order_source.h"

namespace chargeonce {

bool isAbout(const Marker& marker, const Charge& charge) {
    // Other events' ids are those of refunds, disputes and so on, and can equal a charge's by chance.
    const bool isChargeEvent = marker.eventType.isEmpty() || marker.eventType == u"charge.success";
    return marker.reference == charge.reference || marker.eventId == charge.reference.text() ||
           (isChargeEvent && marker.eventId == toText(charge.id));
}

bool isRecorded(const Charge& charge, const std::vector<Marker>& markers) {
    return std::ranges::any_of(markers, [&](const Marker& marker) {
        return (marker.eventType.isEmpty() || marker.eventType == u"charge.success") &&
               isAbout(marker, charge);
    });
}

MarkerNames markerNamesOf(const std::vector<Charge>& charges) {
    MarkerNames names;
    for (const Charge& charge : charges) {
        names.references.append(charge.reference.text());
        names.eventIds.append({toText(charge.id), charge.reference.text()});
    }
    return names;
}

} // namespace chargeonce

#include "models/domain/markers.h"

#include <algorithm>

namespace chargeonce {
namespace {

/// A shop that keeps no event type is taken to record only payments.
bool isChargeEvent(const Marker& marker) {
    return marker.eventType.isEmpty() || marker.eventType == u"charge.success";
}

} // namespace

bool isAbout(const Marker& marker, const Charge& charge) {
    // Other events' ids are those of refunds, disputes and so on, and can equal a charge's by chance.
    return marker.reference == charge.reference || marker.eventId == charge.reference.text() ||
           (isChargeEvent(marker) && marker.eventId == toText(charge.id));
}

bool isRecorded(const Charge& charge, const std::vector<Marker>& markers) {
    return std::ranges::any_of(
        markers, [&](const Marker& marker) { return isChargeEvent(marker) && isAbout(marker, charge); });
}

} // namespace chargeonce

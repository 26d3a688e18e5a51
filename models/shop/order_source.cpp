#include "models/shop/order_source.h"

namespace chargeonce {
MarkerNames markerNamesOf(const std::vector<Charge>& charges) {
    MarkerNames names;
    for (const Charge& charge : charges) {
        names.references.append(charge.reference.text());
        names.eventIds.append({toText(charge.id), charge.reference.text()});
    }
    return names;
}

} // namespace chargeonce

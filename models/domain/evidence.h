#pragma once

#include "models/domain/charge.h"
#include "models/domain/order.h"

#include <set>

namespace chargeonce {

/// Orders and charges with everything that could bear on them, from any source and in any order.
struct Evidence {
    std::vector<Order> orders;
    std::vector<Charge> charges;
    std::vector<Marker> markers;
    /// Those of their addresses and card signatures that too many people use for them to identify anyone.
    std::set<QString> sharedIdentifiers;
};

} // namespace chargeonce

#pragma once

#include "models/domain/charge.h"
#include "models/domain/order.h"

namespace chargeonce {

/// Orders and charges with everything that could bear on them, from any source and in any order.
struct Evidence {
    std::vector<Order> orders;
    std::vector<Charge> charges;
    std::vector<Marker> markers;
};

} // namespace chargeonce

#pragma once

#include "models/domain/evidence.h"
#include "models/findings/alert_store.h"

namespace chargeonce {

class Session;

inline bool isSame(const Evidence& left, const Evidence& right) {
    return left.orders == right.orders && left.charges == right.charges && left.markers == right.markers;
}

/// What our copies hold under one reference. It is no verdict: a customer's other charges are not in it.
struct Trail {
    Evidence evidence;
    std::vector<Alert> openAlerts;

    friend bool operator==(const Trail& left, const Trail& right) {
        return isSame(left.evidence, right.evidence) && left.openAlerts == right.openAlerts;
    }
};

/// Either may be empty.
Trail loadTrail(Session& session, const OrderId& orderId, const Reference& reference);

} // namespace chargeonce

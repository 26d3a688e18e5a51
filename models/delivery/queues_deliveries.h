#pragma once

#include "models/profile/profile.h"

namespace chargeonce {

/// Whether a fulfillment queues a delivery, which it can only do in the shop's own database.
inline bool queuesDeliveries(const Profile& profile) {
    return profile.isInstalled && !profile.delivery.url.isEmpty();
}

} // namespace chargeonce

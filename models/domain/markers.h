#pragma once

#include "models/domain/charge.h"
#include "models/domain/order.h"

namespace chargeonce {

bool isAbout(const Marker& marker, const Charge& charge);
/// Whether the shop has noted this charge's `charge.success`.
bool isRecorded(const Charge& charge, const std::vector<Marker>& markers);

} // namespace chargeonce

#pragma once

#include "models/fulfillment/repair.h"

namespace chargeonce {

class Session;

/// Both read Paystack and the primary database afresh, and throw a `Refused` failure if the profile or the
/// account allows no change.
RepairReport previewRerun(Session& session, const Reference& reference);
RepairReport rerunFulfillment(Session& session, const Reference& reference, const QString& reason);

} // namespace chargeonce

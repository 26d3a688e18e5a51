#pragma once

#include "models/fulfillment/eligibility.h"

namespace chargeonce {

class Session;

/// The one way in which an order becomes fulfilled. In one transaction it locks the orders that `evidence`
/// ties to the charge, checks them again as they then are, marks them paid, writes the marker if absent
/// and, where the workspace is installed and there is a `delivery.url`, queues their deliveries.
/// `json` is Paystack's record of the charge. Throws `OutcomeUnknown` if the commit's answer is lost.
Eligibility fulfillLocked(Session& session, const Charge& charge, const QByteArray& json, Evidence evidence);

} // namespace chargeonce

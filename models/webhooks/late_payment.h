#pragma once

#include "models/delivery/attempt_plan.h"
#include "models/domain/ties.h"

// A payment whose order is fulfilled already is either the order's own, as after a callback, or needs a
// person.
namespace chargeonce {

/// Gives `ifOwn` or a refusal. Where the order names a payment that our copy lacks, it first asks Paystack.
AttemptPlan planLatePayment(const Charge& charge, const Ties& ties, const AttemptResult& ifOwn);

/// As the first half of a payment has, once the second has come.
bool hasPaidForItsOrders(const Reference& payment, const Ties& ties);

} // namespace chargeonce

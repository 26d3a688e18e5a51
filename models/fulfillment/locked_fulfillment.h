#pragma once

#include "models/fulfillment/eligibility.h"
#include "models/shop/shop.h"

namespace chargeonce {

/// The one way in which an order becomes fulfilled. In one transaction it locks the orders that `evidence`
/// ties to the charge, checks them again as they then are, marks them paid and writes the marker if absent.
/// `json` is Paystack's record of the charge. Throws `OutcomeUnknown` if the commit's answer is lost.
Eligibility fulfillLocked(Shop& shop, const ShopTraits& traits, const Charge& charge, const QByteArray& json,
                          Evidence evidence);

} // namespace chargeonce

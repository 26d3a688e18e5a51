#pragma once

#include "models/checkout/checkout_store.h"
#include "models/checkout/customer_job.h"

namespace chargeonce {

/// A link to pay at, or the refusal.
using CheckoutAnswer = tl::expected<CheckoutAttempt, ServerResponse>;

/// Gives the order's link, and opens a new one only where none can serve and no earlier payment stands. An
/// order that turns out to be paid is fulfilled, if the gateway fulfills. Throws if a source fails.
CheckoutAnswer openCheckout(const JobSources& sources, const OrderId& order);

} // namespace chargeonce

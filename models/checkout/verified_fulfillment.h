#pragma once

#include "models/checkout/customer_job.h"
#include "models/domain/repair.h"
#include "models/paystack/paystack_client.h"

namespace chargeonce {

/// Fulfills with `payment`, once every charge that holds money for its orders has been read from Paystack
/// with its refunds and disputes. `fresh` are those that the caller has read so since `askedAt`, and `orders`
/// those that it knows the payment to be for. Throws if a source fails.
RepairOutcome fulfillVerified(const JobSources& sources, const VerifiedCharge& payment,
                              std::vector<Charge> fresh, Moment askedAt,
                              const std::vector<OrderId>& orders = {});

} // namespace chargeonce

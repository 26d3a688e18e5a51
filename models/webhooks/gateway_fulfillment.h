#pragma once

#include "models/fulfillment/locked_fulfillment.h"

namespace chargeonce {

/// The locked fulfillment with no person to judge, and no call to Paystack. It also refuses a charge of the
/// other mode. A charge that fails, fails alone. `orders` are looked at besides those that the charges lead
/// to, since no index leads from a charge to the order that holds it in `payment_data`.
std::vector<Result<Eligibility>> fulfillUnattended(Session& session, std::span<const ReportedCharge> charges,
                                                   IfLocked ifLocked,
                                                   const std::vector<OrderId>& orders = {});

/// A batch of one, which waits for its locks and throws its failure.
Eligibility fulfillUnattended(Session& session, const Charge& charge, const QByteArray& json,
                              const std::vector<OrderId>& orders = {});

} // namespace chargeonce

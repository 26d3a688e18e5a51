#pragma once

#include "models/fulfillment/locked_fulfillment.h"

namespace chargeonce {

/// The locked fulfillment with no person to judge, and no call to Paystack. It also refuses a charge of the
/// other mode. A charge that fails, fails alone.
std::vector<Result<Eligibility>> fulfillUnattended(Session& session, std::span<const ReportedCharge> charges,
                                                   IfLocked ifLocked);

/// A batch of one, which waits for its locks and throws its failure.
Eligibility fulfillUnattended(Session& session, const Charge& charge, const QByteArray& json);

} // namespace chargeonce

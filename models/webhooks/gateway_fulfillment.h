#pragma once

#include "models/fulfillment/locked_fulfillment.h"

namespace chargeonce {

/// What the shop, the workspace and stored webhooks hold on a charge that Paystack has just told us of. The
/// charge comes first in it, with every refund and dispute that any of them knows.
Evidence evidenceAround(Session& session, const Charge& charge);

/// The locked fulfillment with no person to judge, and no call to Paystack. It also refuses a charge of the
/// other mode or under an open dispute. A charge that fails, fails alone.
std::vector<Result<Eligibility>> fulfillUnattended(Session& session, std::span<const ReportedCharge> charges,
                                                   IfLocked ifLocked);

/// A batch of one, which waits for its locks and throws its failure.
Eligibility fulfillUnattended(Session& session, const Charge& charge, const QByteArray& json);

} // namespace chargeonce

#pragma once

#include "models/fulfillment/eligibility.h"

namespace chargeonce {

class Session;

/// What the shop, the workspace and stored webhooks hold on a charge that Paystack has just told us of. The
/// charge comes first in it, with every refund and dispute that any of them knows.
Evidence evidenceAround(Session& session, const Charge& charge);

/// The locked fulfillment with no person to judge, and no call to Paystack. It also refuses a charge of the
/// other mode or under an open dispute.
Eligibility fulfillUnattended(Session& session, const Charge& charge, const QByteArray& json);

} // namespace chargeonce

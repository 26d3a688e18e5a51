#pragma once

#include "models/paystack/webhook_event.h"

namespace chargeonce {

/// Pure: adds the refunds and disputes that webhooks told of and the charge does not list yet. Refund events
/// may carry no id and come in any order, so where they leave doubt the money counts as gone.
void addNoticedReturns(Charge& charge, const std::vector<ReturnNotice>& notices);

} // namespace chargeonce

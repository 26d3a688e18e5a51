#pragma once

#include "models/core/ids.h"

namespace chargeonce {

/// The reference in Paystack's `data` object, or in a whole webhook or verify reply, even one that was
/// encoded twice. Empty for anything else.
Reference referenceInPaymentData(const QByteArray& content);

} // namespace chargeonce

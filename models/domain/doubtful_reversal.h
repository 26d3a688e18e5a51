#pragma once

#include "models/domain/charge.h"

namespace chargeonce {

/// Paystack calls the charge reversed, yet says that each of its refunds failed. Findings count the money as
/// held, but no change may rest on its being there.
inline bool hasDoubtfulReversal(const Charge& charge) {
    return charge.status == u"reversed" && charge.returned().minor == 0 && charge.holdsMoney();
}

inline QString doubtfulReversalText(const Charge& charge) {
    return fill("Paystack has %1 as reversed, but its refund as failed, so the money may be gone. Ask "
                "Paystack's support which is right.",
                charge.reference);
}

} // namespace chargeonce

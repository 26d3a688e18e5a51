#pragma once

#include "models/domain/repair.h"
#include "models/domain/ties.h"

namespace chargeonce {

struct Eligibility {
    RepairOutcome outcome = RepairOutcome::NotPaid; ///< `Fulfilled` if the orders in `due` may be.
    QString explanation;
    std::vector<Order> due;
};

/// Pure: whether the money still held under this reference pays for its open orders, and for nothing else.
/// `charge` is null if Paystack does not know the reference.
Eligibility checkEligibility(const Reference& reference, const Charge* charge, const Evidence& evidence,
                             const ShopTraits& shop);
/// The same for many references in turn, with the evidence tied once.
Eligibility checkEligibility(const Reference& reference, const Charge* charge, const Ties& ties,
                             const ShopTraits& shop);

} // namespace chargeonce

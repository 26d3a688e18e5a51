#pragma once

#include "models/domain/repair.h"
#include "models/domain/ties.h"

namespace chargeonce {

/// Who answers for a fulfillment. The gateway and a bulk run are unattended.
enum class Oversight { Unattended, Person };

struct Eligibility {
    RepairOutcome outcome = RepairOutcome::NotPaid; ///< `Fulfilled` if the orders in `due` may be.
    QString explanation;
    std::vector<Order> due;
    std::vector<Reference> needed; ///< The charges that pay for them.
    /// What only a person may accept.
    bool restsOnWeakTie = false;
    Reference disputed; ///< A charge that the orders need.
};

/// Pure: whether the money still held under this reference pays for its open orders, and for nothing else.
/// `charge` is null if Paystack does not know the reference.
Eligibility checkEligibility(const Reference& reference, const Charge* charge, const Ties& ties,
                             Oversight oversight);

} // namespace chargeonce

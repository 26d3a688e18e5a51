#include "models/domain/spare_charges.h"

#include "models/core/collections.h"

namespace chargeonce {

std::vector<const Charge*> spareCharges(const Sale& sale) {
    std::vector<const Charge*> holding = sale.holding();
    std::ranges::reverse(holding);
    const auto wanted = sale.notCancelled();
    if (wanted.empty()) {
        return holding;
    }
    const auto cost = costOf(wanted);
    if (!cost || holding.empty()) {
        return {};
    }
    Money slack = sumOf(holding, &Charge::stillCredited, cost->currency) - *cost;
    holding.pop_back(); // The one that is kept, whatever the others hold.
    std::vector<const Charge*> spare;
    for (const Charge* charge : holding) {
        if (const Money share = sumOf({charge}, &Charge::stillCredited, cost->currency); share <= slack) {
            slack = slack - share;
            spare.push_back(charge);
        }
    }
    return spare;
}

const Charge* firstInDoubt(const std::vector<const Charge*>& charges) {
    const auto found = std::ranges::find_if(charges, [](const Charge* charge) {
        return charge->hasUnlistedReversal() || std::ranges::any_of(charge->disputes, &Dispute::isOpen);
    });
    return found == charges.end() ? nullptr : *found;
}

} // namespace chargeonce

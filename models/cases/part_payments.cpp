#include "models/cases/part_payments.h"

#include "models/core/collections.h"
#include "models/session/session.h"
#include "models/workspace/hand_ties.h"

namespace chargeonce {

bool adoptPartPayments(Session& session, const std::optional<std::vector<OrderId>>& orders) {
    const auto parts = session.shop().partPaymentsOf(orders);
    if (parts.empty()) {
        return false;
    }
    HandTieStore store(session.workspace());
    const auto known = store.all();
    std::vector<Reference> added;
    Transaction transaction(session.workspace().connection());
    for (const auto& [reference, order] : parts) {
        if (!contains(known, reference, &HandTie::reference) && store.add({std::nullopt, reference, order})) {
            added.push_back(reference);
        }
    }
    session.charges().revise(pluck(session.charges().byReference(added), &Charge::id));
    transaction.commit();
    return !added.empty();
}

} // namespace chargeonce

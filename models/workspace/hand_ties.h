#pragma once

#include "models/domain/charge.h"
#include "models/workspace/workspace.h"

namespace chargeonce {

/// A reviewer's word that a stray payment pays for an order. One that is known only from an export may lack
/// its id or its reference.
struct HandTie {
    std::optional<TransactionId> transaction;
    Reference reference;
    OrderId order;

    bool isOf(const Charge& charge) const {
        return transaction == charge.id || (!reference.isEmpty() && reference == charge.reference);
    }
};

/// People make these one at a time, so they are few enough to read whole.
class HandTieStore {
public:
    explicit HandTieStore(Workspace workspace) : m_workspace(workspace) {}

    std::vector<HandTie> all();
    /// Both are false if someone else got there first.
    bool add(const HandTie& tie);
    bool remove(const HandTie& tie);

private:
    Workspace m_workspace;
};

} // namespace chargeonce

#pragma once

#include "models/workspace/related_charges.h"

#include <unordered_set>

namespace chargeonce {

/// Finds the addresses and cards that identify nobody. It remembers its answer for each busy one, so that a
/// guest address is counted once however many batches it turns up in.
class SharedIdentifiers {
public:
    /// Adds to `found` those of the payers' addresses and cards that are shared.
    void check(Workspace workspace, Payer payers);
    const std::set<QString>& found() const { return m_shared; }

private:
    std::unordered_set<QString> m_busy;
    std::set<QString> m_shared;
};

} // namespace chargeonce

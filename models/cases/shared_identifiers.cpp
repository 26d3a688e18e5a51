#include "models/cases/shared_identifiers.h"

#include "models/core/collections.h"

namespace chargeonce {

void SharedIdentifiers::check(Workspace workspace, Payer payers) {
    std::erase_if(payers.addresses, [this](const Email& address) { return m_busy.contains(address.text()); });
    std::erase_if(payers.cards, [this](const QString& card) { return m_busy.contains(card); });
    if (payers.isUnknown()) {
        return;
    }
    RelatedCharges related(workspace);
    const auto counts = related.countsAbove(mostCardsOfOneAddress, payers);
    for (const auto& [identifier, count] : counts) {
        m_busy.insert(identifier);
        if (count > mostChargesOfOnePayer) {
            m_shared.insert(identifier);
        }
    }
    const auto doubtful = filtered(payers.addresses, [&](const Email& address) {
        return counts.contains(address.text()) && !m_shared.contains(address.text());
    });
    if (!doubtful.empty()) {
        for (const Email& address : related.withMoreCardsThan(mostCardsOfOneAddress, doubtful)) {
            m_shared.insert(address.text());
        }
    }
}

} // namespace chargeonce

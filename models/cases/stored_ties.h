#pragma once

#include "models/workspace/hand_ties.h"

#include <unordered_map>

namespace chargeonce {

class Session;

/// The ties that are our own records: reviewers' ties by hand, and the checkout links that were handed out.
/// Someone with a workspace of their own also gets those of a workspace that is installed in the shop's
/// database, if their login may read it.
class StoredTies {
public:
    StoredTies(Session& session, Workspace own);

    const std::vector<HandTie>& byHand() const { return m_byHand; }
    bool hasCheckouts() const;
    /// The order of each of these references that is a checkout link's.
    std::unordered_map<Reference, OrderId> checkoutOrdersOf(const std::vector<Reference>& references) const;
    std::vector<Reference> checkoutLinksOf(const std::vector<OrderId>& orders) const;

private:
    std::unordered_map<Reference, OrderId> linksWhere(const char* column, const QStringList& wanted) const;

    std::vector<Workspace> m_workspaces;
    std::vector<HandTie> m_byHand;
};

} // namespace chargeonce

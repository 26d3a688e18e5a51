#pragma once

#include "models/domain/evidence.h"
#include "models/shop/recheck_queue.h"
#include "models/workspace/charge_store.h"
#include "models/workspace/hand_ties.h"

#include <span>
#include <unordered_set>

namespace chargeonce {

/// Starting from some records, collects every order and charge that could change what the rules say of
/// them. It reads in batches, so a scan and a single lookup take the same few queries for each step.
class Gatherer {
public:
    Gatherer(OrderSource& orders, ChargeStore charges, const Matcher& matcher)
        : m_orders(orders), m_charges(charges), m_matcher(matcher),
          m_handTies(HandTieStore(charges.workspace()).all()) {}

    void add(const Subjects& subjects);
    void add(std::vector<Order> orders);
    void add(std::vector<Charge> charges);

    /// Follows the links of everything added so far. Charges get their ties by hand here. Markers are left to
    /// the caller.
    Evidence& gather();
    /// The same without look-alike charges, which bear on possible duplicates and on no order.
    Evidence& gatherTied();

    /// Every name that was looked for, whether or not a record has it.
    std::vector<OrderId> soughtOrders() const { return {m_soughtOrders.begin(), m_soughtOrders.end()}; }
    std::vector<Reference> soughtReferences() const {
        return {m_soughtReferences.begin(), m_soughtReferences.end()};
    }

private:
    void seek(const OrderId& id);
    void seek(const Reference& reference);
    void fetchCharges(std::vector<TransactionId> ids);
    void seekTiedByHand();
    void addTwinsOf(std::span<const Charge> charges);

    OrderSource& m_orders;
    ChargeStore m_charges;
    const Matcher& m_matcher;
    std::vector<HandTie> m_handTies;
    Evidence m_evidence;
    Subjects m_pending;
    std::size_t m_searchedForTwins = 0;
    std::unordered_set<OrderId> m_soughtOrders;
    std::unordered_set<Reference> m_soughtReferences;
    std::unordered_set<OrderId> m_haveOrders;
    std::unordered_set<Reference> m_haveReferences;
    std::unordered_set<TransactionId> m_haveCharges;
};

} // namespace chargeonce

#pragma once

#include "models/cases/shared_identifiers.h"
#include "models/cases/stored_ties.h"
#include "models/shop/order_source.h"
#include "models/shop/recheck_queue.h"
#include "models/workspace/charge_store.h"

namespace chargeonce {

/// `CaseLoader`'s way through the records: it follows references, names and look-alikes until nothing else
/// could bear on what it started from.
class Gatherer {
public:
    struct Sources {
        OrderSource& orders;
        OrderSource* storedPayments; ///< Has an index on `payment_data`. May be null.
        ChargeStore charges;
        const StoredTies& ties;
        SharedIdentifiers& shared;
    };

    Gatherer(Sources sources, const Matcher& matcher) : m_sources(sources), m_matcher(matcher) {}

    void add(const Subjects& subjects);
    void add(std::vector<Order> orders);
    void add(std::vector<Charge> charges);

    /// Follows the links of everything added so far. Charges get their stored ties here.
    Evidence& gather();
    /// The same without look-alike charges, which bear on possible duplicates and on no order.
    Evidence& gatherTied();

    Subjects sought() const;

private:
    void seek(const OrderId& id);
    void seek(const Reference& reference);
    void fetchCharges(std::vector<TransactionId> ids);
    void followLinks();
    void followReferences(const std::vector<Reference>& references);
    void followOrders(const std::vector<OrderId>& ids);
    void addCheckoutTies();
    void findSharedIdentifiers();
    std::vector<TransactionId> lookAlikesOf(const std::vector<const Charge*>& payments) const;
    std::vector<TransactionId> twinsOf(std::vector<const Charge*> payments, Duration window) const;
    Payer payersOf(const std::vector<const Charge*>& charges) const;

    Sources m_sources;
    const Matcher& m_matcher;
    Evidence m_evidence;
    Subjects m_pending;
    // How many of the records each step has seen.
    std::size_t m_searchedForLookAlikes = 0;
    std::size_t m_searchedForCheckouts = 0;
    std::size_t m_identifiedCharges = 0;
    std::size_t m_identifiedOrders = 0;
    std::unordered_set<OrderId> m_soughtOrders;
    std::unordered_set<Reference> m_soughtReferences;
    std::unordered_set<OrderId> m_haveOrders;
    std::unordered_set<Reference> m_haveReferences;
    std::unordered_map<Reference, OrderId> m_namedByOrders;
    std::unordered_set<TransactionId> m_haveCharges;
    std::unordered_set<OrderId> m_followedOrders;
    /// The names that each charge gives, by its place in the evidence.
    std::vector<std::vector<OrderId>> m_names;
};

} // namespace chargeonce

#include "models/cases/gatherer.h"

#include "models/core/collections.h"
#include "models/domain/rules.h"

#include <span>

namespace chargeonce {
namespace {

/// Twins are sought for charges this close in time together, so that a regular's whole history is not read.
constexpr Duration twinSearchSpan = 1h;

} // namespace

void Gatherer::seek(const OrderId& id) {
    if (!id.isEmpty() && m_soughtOrders.insert(id).second) {
        m_pending.orders.push_back(id);
    }
}

void Gatherer::seek(const Reference& reference) {
    if (!reference.isEmpty() && m_soughtReferences.insert(reference).second) {
        m_pending.references.push_back(reference);
    }
}

void Gatherer::add(const Subjects& subjects) {
    std::ranges::for_each(subjects.orders, [this](const OrderId& id) { seek(id); });
    std::ranges::for_each(subjects.references, [this](const Reference& reference) { seek(reference); });
    fetchCharges(subjects.transactions);
}

void Gatherer::add(std::vector<Order> orders) {
    for (Order& order : orders) {
        if (m_haveOrders.insert(order.id).second) {
            m_soughtOrders.insert(order.id);
            m_pending.orders.push_back(order.id);
            for (const Reference& reference : {order.reference, order.storedPayment}) {
                m_namedByOrders.emplace(reference, order.id);
                seek(reference);
            }
            m_evidence.orders.push_back(std::move(order));
        }
    }
}

void Gatherer::add(std::vector<Charge> charges) {
    const std::vector<HandTie>& byHand = m_sources.ties.byHand();
    for (Charge& charge : charges) {
        if (m_haveCharges.insert(charge.id).second) {
            const auto tie =
                std::ranges::find_if(byHand, [&](const HandTie& each) { return each.isOf(charge); });
            charge.tiedByHand = tie == byHand.end() ? OrderId() : tie->order;
            m_haveReferences.insert(charge.reference);
            seek(charge.reference);
            seek(charge.tiedByHand);
            for (const OrderId& named : m_names.emplace_back(m_matcher.namedOrders(charge))) {
                seek(named);
            }
            m_evidence.charges.push_back(std::move(charge));
        }
    }
}

Subjects Gatherer::sought() const {
    return {{m_soughtOrders.begin(), m_soughtOrders.end()},
            {m_soughtReferences.begin(), m_soughtReferences.end()}};
}

void Gatherer::fetchCharges(std::vector<TransactionId> ids) {
    std::erase_if(ids, [this](TransactionId id) { return m_haveCharges.contains(id); });
    add(m_sources.charges.byId(ids));
}

void Gatherer::followReferences(const std::vector<Reference>& references) {
    add(m_sources.orders.ordersByReference(references));
    if (m_sources.storedPayments != nullptr) {
        for (const Order& order : m_sources.storedPayments->ordersByStoredPayment(references)) {
            seek(order.id);
        }
    }
    add(m_sources.charges.byReference(
        filtered(references, [this](const Reference& each) { return !m_haveReferences.contains(each); })));
}

void Gatherer::followOrders(const std::vector<OrderId>& ids) {
    const auto missing = filtered(ids, [this](const OrderId& id) { return !m_haveOrders.contains(id); });
    add(missing.empty() ? std::vector<Order>() : m_sources.orders.ordersById(missing));
    const auto found = filtered(ids, [this](const OrderId& id) {
        return m_haveOrders.contains(id) && m_followedOrders.insert(id).second;
    });
    if (found.empty()) {
        return;
    }
    std::vector<TransactionId> charges = m_sources.charges.naming(found);
    for (const HandTie& tie : m_sources.ties.byHand()) {
        if (m_haveOrders.contains(tie.order)) {
            seek(tie.reference);
            if (tie.reference.isEmpty() && tie.transaction) {
                charges.push_back(*tie.transaction);
            }
        }
    }
    fetchCharges(std::move(charges));
}

/// A checkout link's charge names its order in its metadata, so the way back from the order needs no query.
void Gatherer::addCheckoutTies() {
    const auto added = std::span(m_evidence.charges)
                           .subspan(std::exchange(m_searchedForCheckouts, m_evidence.charges.size()));
    std::vector<Reference> references;
    for (const Charge& charge : added) {
        // A link adds nothing to a charge that its order names already.
        const auto naming = m_namedByOrders.find(charge.reference);
        if (naming == m_namedByOrders.end() ||
            (!charge.metadataOrderId.isEmpty() && charge.metadataOrderId != naming->second)) {
            references.push_back(charge.reference);
        }
    }
    const auto links = m_sources.ties.checkoutOrdersOf(references);
    for (Charge& charge : added) {
        if (const auto link = links.find(charge.reference); link != links.end()) {
            charge.checkoutOrder = link->second;
            seek(link->second);
        }
    }
}

void Gatherer::followLinks() {
    while (!m_pending.orders.empty() || !m_pending.references.empty()) {
        if (const auto references = std::exchange(m_pending.references, {}); !references.empty()) {
            followReferences(references);
        }
        addCheckoutTies();
        followOrders(std::exchange(m_pending.orders, {}));
    }
    addCheckoutTies();
}

Payer Gatherer::payersOf(const std::vector<const Charge*>& charges) const {
    const Payers payers(m_matcher, m_sources.shared.found());
    Payer all;
    for (const Charge* charge : charges) {
        all.add(payers.of(*charge));
    }
    return all;
}

void Gatherer::findSharedIdentifiers() {
    const auto& [orders, charges] = std::tie(m_evidence.orders, m_evidence.charges);
    Payer added =
        payersOf(pluck(std::span(charges).subspan(std::exchange(m_identifiedCharges, charges.size())),
                       [](const Charge& charge) { return &charge; }));
    append(added.addresses,
           pluck(std::span(orders).subspan(std::exchange(m_identifiedOrders, orders.size())), &Order::email));
    added.addresses = filtered(distinct(std::move(added.addresses)), [this](const Email& address) {
        return m_matcher.identifiesCustomer(address);
    });
    m_sources.shared.check(m_sources.charges.workspace(), std::move(added));
    m_evidence.sharedIdentifiers = m_sources.shared.found();
}

std::vector<TransactionId> Gatherer::twinsOf(std::vector<const Charge*> payments, Duration window) const {
    std::ranges::sort(payments, {}, &Charge::createdAt);
    std::vector<TransactionId> twins;
    for (auto next = payments.begin(); next != payments.end();) {
        const Moment from = (*next)->createdAt;
        const auto end = std::ranges::lower_bound(
            next, payments.end(), from + std::max(twinSearchSpan, window), {}, &Charge::createdAt);
        const std::vector<const Charge*> near(std::exchange(next, end), end);
        if (const Payer payers = payersOf(near); !payers.isUnknown()) {
            const auto amounts =
                distinct(pluck(near, [](const Charge* charge) { return charge->amount.minor; }));
            append(twins,
                   RelatedCharges(m_sources.charges.workspace())
                       .alike(payers, amounts, {from - window, near.back()->createdAt + window + 1us}));
        }
    }
    return twins;
}

std::vector<TransactionId> Gatherer::lookAlikesOf(const std::vector<const Charge*>& payments) const {
    RelatedCharges related(m_sources.charges.workspace());
    const Payer payers = payersOf(payments);
    if (payers.isUnknown()) {
        return {};
    }
    const auto onPlans =
        filtered(payments, [](const Charge* each) { return each->hasPlan || each->hasInvoiceAction; });
    std::vector<TransactionId> ids = twinsOf(payments, duplicateWindow);
    append(ids, twinsOf(onPlans, shortestRenewalGap));
    // Whether a plan's charge is a renewal depends on its customer's first payment, whichever we meet first.
    append(ids, related.planChargesOf(payers.addresses));
    if (const auto undecided = filtered(onPlans, std::not_fn(&Charge::hasInvoiceAction));
        !undecided.empty()) {
        append(ids, related.firstPaymentsOf(payersOf(undecided).addresses));
    }
    std::vector<OrderId> orderless;
    for (const Charge* payment : payments) {
        append(orderless, filtered(m_names[payment - m_evidence.charges.data()], [this](const OrderId& name) {
                   return !m_haveOrders.contains(name) && looksLikeOrderId(name);
               }));
    }
    if (!orderless.empty()) {
        append(ids, related.naming(payers, orderless));
    }
    return ids;
}

Evidence& Gatherer::gather() {
    for (followLinks(); m_searchedForLookAlikes < m_evidence.charges.size(); followLinks()) {
        findSharedIdentifiers();
        const auto added = std::span(m_evidence.charges)
                               .subspan(std::exchange(m_searchedForLookAlikes, m_evidence.charges.size()));
        fetchCharges(lookAlikesOf(filtered(pluck(added, [](const Charge& charge) { return &charge; }),
                                           std::mem_fn(&Charge::tookMoney))));
    }
    findSharedIdentifiers();
    return m_evidence;
}

Evidence& Gatherer::gatherTied() {
    followLinks();
    // Who paid matters only to a tie that is less than certain.
    if (!std::ranges::all_of(m_evidence.charges, [this](const Charge& charge) {
            return m_namedByOrders.contains(charge.reference) || !charge.checkoutOrder.isEmpty();
        })) {
        findSharedIdentifiers();
    }
    return m_evidence;
}

} // namespace chargeonce

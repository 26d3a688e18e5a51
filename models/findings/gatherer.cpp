#include "models/findings/gatherer.h"

#include "models/core/collections.h"
#include "models/domain/rules.h"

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
            seek(order.id);
            seek(order.reference);
            m_evidence.orders.push_back(std::move(order));
        }
    }
}

void Gatherer::add(std::vector<Charge> charges) {
    for (Charge& charge : charges) {
        if (m_haveCharges.insert(charge.id).second) {
            const auto tie =
                std::ranges::find_if(m_handTies, [&](const HandTie& each) { return each.isOf(charge); });
            charge.tiedByHand = tie == m_handTies.end() ? OrderId() : tie->order;
            m_haveReferences.insert(charge.reference);
            seek(charge.reference);
            for (const OrderId& named : m_matcher.namedOrders(charge)) {
                seek(named);
            }
            m_evidence.charges.push_back(std::move(charge));
        }
    }
}

void Gatherer::fetchCharges(std::vector<TransactionId> ids) {
    std::erase_if(ids, [this](TransactionId id) { return m_haveCharges.contains(id); });
    add(m_charges.byId(ids));
}

void Gatherer::seekTiedByHand() {
    std::vector<TransactionId> ids;
    for (const HandTie& tie : m_handTies) {
        if (!m_soughtOrders.contains(tie.order)) {
            continue;
        }
        seek(tie.reference);
        if (tie.reference.isEmpty() && tie.transaction) {
            ids.push_back(*tie.transaction);
        }
    }
    fetchCharges(std::move(ids));
}

void Gatherer::addTwinsOf(std::span<const Charge> charges) {
    std::vector<const Charge*> holding;
    for (const Charge& charge : charges) {
        if (charge.holdsMoney()) {
            holding.push_back(&charge);
        }
    }
    std::ranges::sort(holding, {}, &Charge::createdAt);
    std::vector<TransactionId> twins;
    for (auto next = holding.begin(); next != holding.end();) {
        const Moment from = (*next)->createdAt;
        Moment to = from;
        std::vector<Email> emails;
        QStringList signatures;
        for (; next != holding.end() && (*next)->createdAt < from + twinSearchSpan; ++next) {
            to = (*next)->createdAt;
            if (m_matcher.identifiesCustomer((*next)->email)) {
                emails.push_back((*next)->email);
            }
            signatures.append((*next)->cardSignature);
        }
        append(twins,
               m_charges.madeBy(emails, signatures, {from - duplicateWindow, to + duplicateWindow + 1us}));
    }
    fetchCharges(std::move(twins));
}

Evidence& Gatherer::gather() {
    while (m_searchedForTwins < gatherTied().charges.size()) {
        const std::size_t searched = std::exchange(m_searchedForTwins, m_evidence.charges.size());
        addTwinsOf(std::span(m_evidence.charges).subspan(searched));
    }
    return m_evidence;
}

Evidence& Gatherer::gatherTied() {
    while (!m_pending.orders.empty() || !m_pending.references.empty()) {
        const auto references = std::exchange(m_pending.references, {});
        if (!references.empty()) {
            add(m_orders.ordersByReference(references));
            add(m_charges.byReference(filtered(
                references, [this](const Reference& each) { return !m_haveReferences.contains(each); })));
        }
        const auto ids = std::exchange(m_pending.orders, {});
        if (!ids.empty()) {
            add(m_orders.ordersById(
                filtered(ids, [this](const OrderId& id) { return !m_haveOrders.contains(id); })));
            fetchCharges(m_charges.naming(ids));
            seekTiedByHand();
        }
    }
    return m_evidence;
}

} // namespace chargeonce

#include "app/sandbox/charge_ledger.h"

#include "app/sandbox/paystack_json.h"

namespace chargeonce {
namespace {

/// Paystack's timestamps stop at milliseconds.
void truncate(Moment& moment) {
    moment = std::chrono::floor<std::chrono::milliseconds>(moment);
}

} // namespace

template <class Id>
void ChargeLedger::assign(Id& id) {
    if (id == Id{}) {
        id = Id{++m_lastId};
    }
}

const Charge& ChargeLedger::put(Charge charge) {
    if (const auto known = m_byReference.find(charge.reference); known != m_byReference.end()) {
        const TransactionId knownId = known->second.second;
        charge.id = charge.id == TransactionId{} ? knownId : charge.id;
        m_byId.erase(knownId);
        m_charges.erase(known->second);
    }
    assign(charge.id);
    truncate(charge.createdAt);
    if (charge.paidAt) {
        truncate(*charge.paidAt);
    }
    for (Refund& refund : charge.refunds) {
        assign(refund.id);
        refund.transaction = charge.id;
        truncate(refund.createdAt);
    }
    for (Dispute& dispute : charge.disputes) {
        assign(dispute.id);
        dispute.transaction = charge.id;
        truncate(dispute.createdAt);
    }
    const Position position{charge.createdAt, charge.id};
    m_byReference[charge.reference] = position;
    m_byId[charge.id] = position;
    m_byCustomer.emplace(charge.email, charge.reference);
    m_customers[paystack_json::customerId(charge.email)] = charge.email;
    return m_charges[position] = std::move(charge);
}

ChargeLedger::Charges ChargeLedger::chargesOf(const Email& customer) const {
    Charges charges;
    for (auto [entry, end] = m_byCustomer.equal_range(customer); entry != end; ++entry) {
        if (const Charge* charge = find(entry->second); charge->email == customer) {
            charges.emplace(m_byReference.at(charge->reference), *charge);
        }
    }
    return charges;
}

const Charge* ChargeLedger::find(const Reference& reference) const {
    const auto found = m_byReference.find(reference);
    return found == m_byReference.end() ? nullptr : &m_charges.at(found->second);
}

const Charge* ChargeLedger::find(TransactionId id) const {
    const auto found = m_byId.find(id);
    return found == m_byId.end() ? nullptr : &m_charges.at(found->second);
}

std::vector<const Charge*> ChargeLedger::withReturns() const {
    std::vector<const Charge*> found;
    for (const auto& [position, charge] : m_charges) {
        if (!charge.refunds.empty() || !charge.disputes.empty()) {
            found.push_back(&charge);
        }
    }
    return found;
}

QString ChargeLedger::merchantNoteOf(RefundId id) const {
    const auto found = m_merchantNotes.find(id);
    return found == m_merchantNotes.end() ? QString() : found->second;
}

QString ChargeLedger::addCheckoutLink(const QString& accessCode, const Reference& reference) {
    return m_byCheckoutLink.emplace("https://checkout.example/" + accessCode, reference).first->first;
}

const Charge* ChargeLedger::findByCheckoutLink(const QString& url) const {
    const auto found = m_byCheckoutLink.find(url);
    return found == m_byCheckoutLink.end() ? nullptr : find(found->second);
}

std::optional<Email> ChargeLedger::customerWithId(const QByteArray& id) const {
    const auto found = m_customers.find(id);
    return found == m_customers.end() ? std::nullopt : std::optional(found->second);
}

} // namespace chargeonce

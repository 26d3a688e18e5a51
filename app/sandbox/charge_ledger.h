#pragma once

#include "app/sandbox/payout_book.h"
#include "models/domain/charge.h"

#include <map>
#include <unordered_map>

namespace chargeonce {

/// The simulated Paystack's records. Not thread-safe.
class ChargeLedger {
public:
    using Position = std::pair<Moment, TransactionId>;
    using Charges = std::map<Position, Charge, std::greater<>>;

    /// Replaces the charge with the same reference, if any. Ids left at zero are given out here.
    const Charge& put(Charge charge);

    const Charge* find(const Reference& reference) const;
    const Charge* find(TransactionId id) const;
    /// Newest first.
    const Charges& charges() const { return m_charges; }
    /// Those that have refunds or disputes, newest first.
    std::vector<const Charge*> withReturns() const;

    std::optional<Email> customerWithId(const QByteArray& id) const;
    Charges chargesOf(const Email& customer) const;

    void setMerchantNote(RefundId id, const QString& note) { m_merchantNotes[id] = note; }
    QString merchantNoteOf(RefundId id) const;

    /// Gives the checkout link's URL.
    QString addCheckoutLink(const QString& accessCode, const Reference& reference);
    const Charge* findByCheckoutLink(const QString& url) const;

    PayoutBook& payouts() { return m_payouts; }

private:
    template <class Id>
    void assign(Id& id);

    Charges m_charges;
    PayoutBook m_payouts;
    std::unordered_map<Reference, Position> m_byReference;
    std::unordered_map<TransactionId, Position> m_byId;
    std::map<QByteArray, Email> m_customers;
    std::unordered_multimap<Email, Reference> m_byCustomer;
    std::map<RefundId, QString> m_merchantNotes;
    std::map<QString, Reference> m_byCheckoutLink;
    std::uint64_t m_lastId = 5'000'000'000; // Past 32 bits, as Paystack's are.
};

} // namespace chargeonce

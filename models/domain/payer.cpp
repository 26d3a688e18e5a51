#include "models/domain/payer.h"

#include "models/core/collections.h"

namespace chargeonce {
namespace {

template <class T>
bool overlap(const std::vector<T>& left, const std::vector<T>& right) {
    return std::ranges::find_first_of(left, right) != left.end();
}

} // namespace

void Payer::add(Payer more) {
    append(addresses, std::move(more.addresses));
    append(cards, std::move(more.cards));
}

bool Payer::matches(const Payer& other) const {
    return overlap(addresses, other.addresses) || overlap(cards, other.cards);
}

bool Payer::contradicts(const Payer& other) const {
    const bool canCompare =
        (!addresses.empty() && !other.addresses.empty()) || (!cards.empty() && !other.cards.empty());
    return canCompare && !matches(other);
}

bool Payers::identifies(const Email& address) const {
    return m_matcher->identifiesCustomer(address) && !m_shared.contains(address.text());
}

QString Payers::addressOf(const Charge& charge) const {
    return identifies(charge.email) ? charge.email.text() : QString();
}

QString Payers::cardOf(const Charge& charge) const {
    return m_shared.contains(charge.cardSignature) ? QString() : charge.cardSignature;
}

Payer Payers::of(const Charge& charge) const {
    Payer payer;
    if (identifies(charge.email)) {
        payer.addresses.push_back(charge.email);
    }
    if (const QString card = cardOf(charge); !card.isEmpty()) {
        payer.cards.push_back(card);
    }
    return payer;
}

Payer Payers::of(const Order& order) const {
    return identifies(order.email) ? Payer{{order.email}} : Payer();
}

} // namespace chargeonce

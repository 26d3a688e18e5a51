#pragma once

#include "models/domain/evidence.h"
#include "models/domain/matcher.h"

namespace chargeonce {

/// An address that is used with more cards than this identifies nobody.
constexpr std::int64_t mostCardsOfOneAddress = 20;
/// Nor does an address or a card with more charges than this: bank transfers show no card.
constexpr std::int64_t mostChargesOfOnePayer = 2000;

/// What is known of who made a charge, or of whose an order is.
struct Payer {
    std::vector<Email> addresses;
    std::vector<QString> cards;

    bool isUnknown() const { return addresses.empty() && cards.empty(); }
    void add(Payer more);
    /// They have an address or a card in common.
    bool matches(const Payer& other) const;
    /// They can be compared, and do not match.
    bool contradicts(const Payer& other) const;
};

/// Tells payers apart, leaving out the addresses and cards that identify nobody.
class Payers {
public:
    Payers(const Matcher& matcher, std::set<QString> sharedIdentifiers)
        : m_matcher(&matcher), m_shared(std::move(sharedIdentifiers)) {}

    /// Both are empty if they identify nobody.
    QString addressOf(const Charge& charge) const;
    QString cardOf(const Charge& charge) const;
    Payer of(const Charge& charge) const;
    Payer of(const Order& order) const;

private:
    bool identifies(const Email& address) const;

    const Matcher* m_matcher;
    std::set<QString> m_shared;
};

} // namespace chargeonce

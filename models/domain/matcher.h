#pragma once

#include "models/domain/charge.h"
#include "models/domain/matching_settings.h"

#include <QRegularExpression>

namespace chargeonce {

/// The profile's say in which charge belongs to which order and customer.
class Matcher {
public:
    explicit Matcher(const MatchingSettings& settings);

    /// The orders that the charge's metadata and reference name, best claim first.
    std::vector<OrderId> namedOrders(const Charge& charge) const;
    /// False for an empty address, a placeholder, or one of Paystack's own.
    bool identifiesCustomer(const Email& email) const;
    bool belongsToAnotherShop(const Reference& reference) const;

    /// Changes whenever `namedOrders` could answer differently.
    const QString& signature() const { return m_signature; }

private:
    std::vector<QRegularExpression> m_patterns;
    std::vector<QRegularExpression> m_ignored;
    std::vector<Email> m_placeholders;
    QString m_signature;
};

/// A pattern reads "PAY" out of PAY_1700000000, and metadata can say "undefined" or 0. Where no order has
/// such a name, it does not show that two charges are for one order.
bool looksLikeOrderId(const OrderId& name);

} // namespace chargeonce

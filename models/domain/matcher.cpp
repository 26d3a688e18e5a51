#include "models/domain/matcher.h"

#include "models/core/collections.h"

namespace chargeonce {
namespace {

QRegularExpression compilePattern(const QString& pattern) {
    const auto placeholder = [](const char* name) { return QRegularExpression::escape(name); };
    return QRegularExpression(
        QRegularExpression::anchoredPattern(QRegularExpression::escape(pattern)
                                                .replace(placeholder("{id}"), "(.+)")
                                                .replace(placeholder("{n}"), "[0-9]+")
                                                .replace(placeholder("{time}"), "[0-9]{10,13}")));
}

} // namespace

Matcher::Matcher(const MatchingSettings& settings)
    : m_patterns(pluck(settings.referencePatterns, compilePattern)),
      m_ignored(pluck(settings.ignoredReferences,
                      [](const QString& wildcard) {
                          return QRegularExpression::fromWildcard(wildcard, Qt::CaseSensitive);
                      })),
      m_placeholders(pluck(settings.placeholderEmails, normalEmail)),
      m_signature(settings.referencePatterns.join(' ')) {}

std::vector<OrderId> Matcher::namedOrders(const Charge& charge) const {
    std::vector<OrderId> ids;
    const auto add = [&ids](const OrderId& id) {
        if (!id.isEmpty() && !contains(ids, id)) {
            ids.push_back(id);
        }
    };
    add(charge.metadataOrderId);
    for (const QRegularExpression& pattern : m_patterns) {
        add(OrderId(pattern.match(charge.reference.text()).captured(1)));
    }
    return ids;
}

bool looksLikeOrderId(const OrderId& name) {
    return std::ranges::any_of(name.text(), [](QChar letter) { return letter >= u'1' && letter <= u'9'; });
}

bool Matcher::identifiesCustomer(const Email& email) const {
    return !email.isEmpty() && !email.text().endsWith(u"@paystack.com") && !contains(m_placeholders, email);
}

bool Matcher::belongsToAnotherShop(const Reference& reference) const {
    return !reference.isEmpty() && std::ranges::any_of(m_ignored, [&](const QRegularExpression& wildcard) {
        return wildcard.match(reference.text()).hasMatch();
    });
}

} // namespace chargeonce

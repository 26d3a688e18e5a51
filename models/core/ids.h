#pragma once

#include "models/core/text.h"

#include <QHashFunctions>

#include <compare>
#include <cstdint>
#include <functional>

namespace chargeonce {

/// Text that names one kind of thing, compared exactly.
template <class Tag>
class TextId {
public:
    TextId() = default;
    explicit TextId(QString text) : m_text(std::move(text)) {}

    const QString& text() const { return m_text; }
    bool isEmpty() const { return m_text.isEmpty(); }

    friend bool operator==(const TextId&, const TextId&) = default;
    friend std::strong_ordering operator<=>(const TextId& left, const TextId& right) {
        return left.m_text.compare(right.m_text) <=> 0;
    }
    friend QString toText(const TextId& id) { return id.m_text; }

private:
    QString m_text;
};

using OrderId = TextId<struct OrderIdTag>;
using Reference = TextId<struct ReferenceTag>;
/// Always made by `normalEmail`.
using Email = TextId<struct EmailTag>;

inline Email normalEmail(const QString& written) {
    return Email(written.trimmed().toLower());
}

enum class TransactionId : std::uint64_t {};

inline QString toText(TransactionId id) {
    return QString::number(static_cast<std::uint64_t>(id));
}

} // namespace chargeonce

template <class Tag>
struct std::hash<chargeonce::TextId<Tag>> {
    std::size_t operator()(const chargeonce::TextId<Tag>& id) const noexcept { return qHash(id.text()); }
};

#pragma once

#include "models/core/ids.h"
#include "models/core/moment.h"

#include <variant>

namespace chargeonce {

/// A statement's parameter. A QByteArray is a blob; a list goes with `column IN ?`.
class Value {
public:
    using Integers = std::vector<std::int64_t>;
    using Content = std::variant<std::monostate, std::int64_t, QString, QByteArray, Integers, QStringList>;

    Value(std::nullopt_t /*null*/) {}
    Value(std::integral auto number) : m_content(static_cast<std::int64_t>(number)) {}
    Value(QString text) : m_content(std::move(text)) {}
    Value(const char* text) : m_content(toText(text)) {}
    Value(QByteArray blob) : m_content(std::move(blob)) {}
    Value(Moment moment) : Value(moment.time_since_epoch().count()) {}
    /// Ids past 2^63 are stored as the negative number with the same bits.
    Value(TransactionId id) : Value(static_cast<std::uint64_t>(id)) {}
    template <class Tag>
    Value(const TextId<Tag>& id) : m_content(id.text()) {}
    template <class T>
    Value(const std::optional<T>& maybe) : Value(maybe ? Value(*maybe) : Value(std::nullopt)) {}

    Value(Integers numbers) : m_content(std::move(numbers)) {}
    Value(QStringList texts) : m_content(std::move(texts)) {}
    template <class Tag>
    Value(const std::vector<TextId<Tag>>& ids) : m_content(toTexts(ids)) {}
    Value(const std::vector<TransactionId>& ids) : m_content(Integers()) {
        for (const TransactionId id : ids) {
            std::get<Integers>(m_content).push_back(static_cast<std::int64_t>(id));
        }
    }

    const Content& content() const { return m_content; }
    bool isList() const {
        return std::holds_alternative<Integers>(m_content) || std::holds_alternative<QStringList>(m_content);
    }

private:
    Content m_content;
};

using Values = std::vector<Value>;

/// One row of a result, valid only inside the callback that receives it.
class Row {
public:
    virtual ~Row() = default;

    virtual int size() const = 0;
    virtual bool isNull(int column) const = 0;
    /// The cell as the database prints it; empty for NULL.
    virtual std::string_view view(int column) const = 0;
    virtual std::int64_t integer(int column) const;
    virtual QByteArray blob(int column) const;

    QString text(int column) const { return toText(view(column)); }
    /// These read what a `Value` of the same type wrote.
    Moment moment(int column) const { return Moment(Duration(integer(column))); }
    std::optional<Moment> optionalMoment(int column) const;
    std::optional<std::int64_t> optionalInteger(int column) const;
};

} // namespace chargeonce

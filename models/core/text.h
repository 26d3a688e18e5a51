#pragma once

#include <QString>
#include <QStringList>

#include <concepts>
#include <string_view>

namespace chargeonce {

inline QString toText(const QString& text) {
    return text;
}
inline QString toText(const char* text) {
    return QString::fromUtf8(text);
}
inline QString toText(std::string_view utf8) {
    return QString::fromUtf8(utf8.data(), static_cast<qsizetype>(utf8.size()));
}
QString toText(std::integral auto number) {
    return QString::number(number);
}

/// Fills %1, %2, ... in one pass, so that a "%2" inside a customer's text stays text.
template <class... Values>
QString fill(const QString& pattern, const Values&... values) {
    return pattern.arg(toText(values)...);
}

template <class Range>
QStringList toTexts(const Range& values) {
    QStringList texts;
    for (const auto& value : values) {
        texts.append(toText(value));
    }
    return texts;
}

/// "1 order", "1,250 orders".
QString counted(std::int64_t count, const QString& noun);

} // namespace chargeonce

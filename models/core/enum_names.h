#pragma once

#include <QString>

#include <algorithm>
#include <array>
#include <optional>

namespace chargeonce {

/// An enum lists these in a `namesOf(Enum)` beside it.
template <class Enum>
struct EnumName {
    Enum value;
    const char* code;  ///< Stored, and printed with --json.
    const char* label; ///< Shown to people.
};

template <class Enum>
EnumName<Enum> nameOf(Enum value) {
    const auto names = namesOf(value);
    return *std::ranges::find(names, value, &EnumName<Enum>::value);
}

template <class Enum>
QString codeOf(Enum value) {
    return nameOf(value).code;
}

template <class Enum>
QString labelOf(Enum value) {
    return nameOf(value).label;
}

template <class Enum>
std::optional<Enum> fromCode(const QString& code) {
    for (const auto& name : namesOf(Enum{})) {
        if (code == QLatin1String(name.code)) {
            return name.value;
        }
    }
    return std::nullopt;
}

} // namespace chargeonce

#pragma once

#include "models/core/enum_names.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/tabs.h"

namespace chargeonce {

// Choices between "all" and the values of an enum.

template <class Enum>
QStringList labelsWithAll(const QString& allLabel) {
    QStringList labels{allLabel};
    for (const auto& name : namesOf(Enum{})) {
        labels.append(name.label);
    }
    return labels;
}

template <class Enum>
std::optional<Enum> valueAt(int position) {
    if (position <= 0) {
        return std::nullopt;
    }
    return namesOf(Enum{}).at(static_cast<std::size_t>(position - 1)).value;
}

template <class Enum>
int positionOf(std::optional<Enum> value) {
    const auto names = namesOf(Enum{});
    return value
               ? static_cast<int>(std::ranges::find(names, *value, &EnumName<Enum>::value) - names.begin()) +
                     1
               : 0;
}

} // namespace chargeonce

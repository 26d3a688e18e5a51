#pragma once

#include "models/core/enum_names.h"

namespace chargeonce {

/// What a state means to the reader. It is always shown with a word and an icon too.
enum class Tone { Neutral, Info, Good, Warning, Danger };

constexpr auto namesOf(Tone /*tag*/) {
    return std::to_array<EnumName<Tone>>({{Tone::Neutral, "neutral", "Note"},
                                          {Tone::Info, "info", "Information"},
                                          {Tone::Good, "good", "Success"},
                                          {Tone::Warning, "warning", "Warning"},
                                          {Tone::Danger, "danger", "Problem"}});
}

} // namespace chargeonce

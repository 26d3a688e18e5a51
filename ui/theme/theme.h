#pragma once

#include "models/items/tone.h"

#include <QColor>
#include <QFont>

namespace chargeonce {

enum class Appearance { System, Light, Dark };

constexpr auto namesOf(Appearance /*tag*/) {
    return std::to_array<EnumName<Appearance>>({{Appearance::System, "system", "Follow the desktop"},
                                                {Appearance::Light, "light", "Light"},
                                                {Appearance::Dark, "dark", "Dark"}});
}

enum class Color {
    Canvas,  ///< Behind cards, and the sidebar.
    Surface, ///< Pages, cards and fields.
    Hover,
    Selection,
    Border,
    StrongBorder,
    Text,
    Muted,
    Accent, ///< Links, focus and the current page.
    AccentFill,
    AccentHover,
    OnAccent,
};

enum class TextStyle { Body, Strong, Muted, Caption, Heading, Title, Figure, Mono };

/// The one home of colours, type and spacing. resources/theme.qss refers to the colours by name.
namespace theme {

constexpr int tightGap = 4;
constexpr int gap = 8;
constexpr int wideGap = 12;
constexpr int padding = 16;
constexpr int pageMargin = 24;
constexpr int radius = 6;
constexpr int iconSize = 16;
constexpr int rowHeight = 36;

/// Styles the whole application; call it again to switch.
void apply(Appearance appearance);
/// The person's override, kept between starts.
Appearance savedAppearance();
void saveAppearance(Appearance appearance);

QColor color(Color role);
/// A tone's colour for text and icons, and the wash behind them.
QColor ink(Tone tone);
QColor wash(Tone tone);
QFont font(TextStyle style);

} // namespace theme
} // namespace chargeonce

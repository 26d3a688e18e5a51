#pragma once

#include "ui/theme/theme.h"

#include <QIcon>

namespace chargeonce::theme {

/// A drawing from resources/icons, by its file's name. It follows a change of appearance.
QIcon icon(const QString& name, Color role = Color::Muted);
QIcon icon(const QString& name, Tone tone);
/// The shape that tells a tone apart without its colour.
QIcon icon(Tone tone);
/// The product's mark, in its own colours.
QIcon logo();

} // namespace chargeonce::theme

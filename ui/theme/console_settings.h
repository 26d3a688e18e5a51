#pragma once

#include <QSettings>

namespace chargeonce {

/// How the person likes the console to look. Losing it loses nothing else.
QSettings consoleSettings();

} // namespace chargeonce

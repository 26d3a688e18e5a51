#include "ui/theme/console_settings.h"

#include "models/core/failure.h"
#include "models/core/platform.h"

namespace chargeonce {

QSettings consoleSettings() {
    const QString path = configFolder() + "/console.ini";
    // The console works without a folder to write to; it only forgets.
    std::ignore = attempt([&] { createPrivateFile(path); });
    return {path, QSettings::IniFormat};
}

} // namespace chargeonce

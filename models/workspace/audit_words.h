#pragma once

#include <QString>

namespace chargeonce {

/// "Webhook replayed" for "replay". An action of a later release gets its own code, as words.
QString actionTitle(const QString& action);
/// "No effect" for "no_effect".
QString codeAsWords(const QString& code);

} // namespace chargeonce

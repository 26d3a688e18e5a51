#pragma once

#include "models/findings/finding.h"
#include "models/keys/key_record.h"

namespace chargeonce {

class Session;

/// Raises `stuck_key` and `retry_storm`, and closes those whose cause is gone. Gives what it could not check,
/// in sentences; the alerts about that stay as they are.
QStringList checkKeys(Session& session, Moment now = currentTime());

/// The keys that an alert with `NextAction::ShowKeys` is about.
KeyFilter keyFilterOf(const Finding& finding);

} // namespace chargeonce

#pragma once

#include "models/core/failure.h"
#include "models/domain/finding.h"
#include "models/keys/key_record.h"

namespace chargeonce {

class Session;

struct KeyCheck {
    QStringList notChecked;         ///< Sentences. The alerts about these stay as they were.
    std::optional<Failure> failure; ///< Why the key store could not be read.
};

/// Raises `stuck_key` and `retry_storm`, and closes those whose cause is gone.
KeyCheck checkKeys(Session& session, Moment now = currentTime());

/// The keys that an alert with `NextAction::ShowKeys` is about.
KeyFilter keyFilterOf(const Finding& finding);

} // namespace chargeonce

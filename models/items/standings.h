#pragma once

#include "models/domain/repair.h"
#include "models/domain/verdict.h"
#include "models/findings/alert_store.h"
#include "models/items/table_row.h"
#include "models/keys/key_record.h"
#include "models/lookup/verification.h"
#include "models/session/health.h"
#include "models/webhooks/inbox_record.h"

namespace chargeonce {

Tone toneOf(Severity severity);
Tone toneOf(AlertState state);
Tone toneOf(OrderState state);
Tone toneOf(KeyState state);
Tone toneOf(const Verdict& verdict);
Tone toneOf(Agreement agreement);
Tone toneOf(RepairOutcome outcome);
Tone toneOf(WorkState state);

template <class Enum>
    requires std::is_enum_v<Enum>
Standing standingOf(Enum value) {
    return {labelOf(value), toneOf(value)};
}

Standing standingOf(const Charge& charge);
Standing standingOf(const InboxEvent& event);
Standing deliveryStanding(WorkState state);
/// An attempt's outcome in words.
QString outcomeText(const QString& outcome);
/// "3 s ago", "Failing", "Not read yet", ...
Standing standingOf(const SourceHealth& source, Moment now);

} // namespace chargeonce

#pragma once

#include "models/core/enum_names.h"
#include "models/core/ids.h"

namespace chargeonce {

enum class Trouble { DoubleClick, LostWebhook, CrashAfterMarker, WarehouseDown, RetryStorm };
constexpr auto namesOf(Trouble /*tag*/) {
    using enum Trouble;
    return std::to_array<EnumName<Trouble>>(
        {{DoubleClick, "double_click", "Double click"},
         {LostWebhook, "lost_webhook", "Lost webhook"},
         {CrashAfterMarker, "crash_after_marker", "Crash after the marker"},
         {WarehouseDown, "warehouse_down", "Warehouse down"},
         {RetryStorm, "retry_storm", "Retry storm"}});
}

struct Incident {
    Trouble trouble;
    Email email;
    bool isProtected;
};

/// Sentences for the person who is watching.
QString whatToWatch(const Incident& incident);
QString whatProtectionChanges(bool isProtected);

} // namespace chargeonce

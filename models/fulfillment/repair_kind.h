#pragma once

#include "models/core/enum_names.h"

namespace chargeonce {

enum class RepairKind { Rerun, Replay };

constexpr auto namesOf(RepairKind /*tag*/) {
    return std::to_array<EnumName<RepairKind>>({{RepairKind::Rerun, "rerun", "Re-run fulfillment"},
                                                {RepairKind::Replay, "replay", "Replay webhook"}});
}

} // namespace chargeonce

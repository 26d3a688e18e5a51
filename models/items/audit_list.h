#pragma once

#include "models/items/paged_table_model.h"
#include "models/workspace/audit_log.h"

namespace chargeonce {

/// A row's record is its `AuditEntry`. The columns from `auditColumnsOnScreen` on are for exports.
std::vector<TableColumn> auditColumns();
constexpr int auditColumnsOnScreen = 4;
PageReader auditReader(const AuditFilter& filter);

/// An entry without an outcome is "Unknown".
Standing standingOf(const AuditEntry& entry);

} // namespace chargeonce

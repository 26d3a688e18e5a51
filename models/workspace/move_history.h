#pragma once

#include "models/workspace/audit_log.h"

// How `install` carries one workspace's rows into another, inside the caller's transaction.
namespace chargeonce {

/// Replaces the target's table, ids and all, and gives the number of rows.
std::int64_t copyTable(const QString& name, const Workspace& from, const Workspace& to);

/// Adds the rows that the target lacks, and gives them. `alertNote` follows the number of an alert.
std::vector<AuditEntry> mergeAudit(const Workspace& from, const Workspace& to, const QString& alertNote);

/// For a target that is already in use. Its alerts and runs stand. What it lacks and no sync could bring back
/// joins it: audit rows, reviewers' work, owed deliveries, keys, checkout links and webhooks.
std::int64_t mergeHistory(const Workspace& from, const Workspace& to);

} // namespace chargeonce

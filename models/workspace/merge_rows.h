#pragma once

#include "models/workspace/workspace.h"

// How rows go from one workspace to another, inside the caller's transaction.
namespace chargeonce {

/// A hash of each row that a workspace's history tables hold, sorted. With those of the last merge, the next
/// carries only what has changed since, and does not bring back a key or a tie that the target has dropped.
using RowDigests = std::vector<std::uint64_t>;

RowDigests digestHistory(const Workspace& workspace);

/// Replaces the target's table, ids and all, and gives the number of rows.
std::int64_t copyTable(const QString& name, const Workspace& from, const Workspace& to);

/// Merges the history tables, leaving out the rows among `mergedBefore`. Gives the number of rows written.
std::int64_t mergeRows(const Workspace& from, const Workspace& to, const RowDigests& mergedBefore);

} // namespace chargeonce

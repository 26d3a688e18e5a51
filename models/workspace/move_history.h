#pragma once

#include "models/core/progress.h"
#include "models/workspace/charge_store.h"

#include <functional>

// How one workspace's history joins another. The source is left as it is, and the target remembers it,
// because a process that has the source open goes on writing there.
namespace chargeonce {

/// Makes a target that was just created a copy of `from`, ids and all. Gives the number of rows.
std::int64_t copyHistory(const Workspace& from, const Workspace& to, const Progress& progress);

/// For a target that is in use, given as the store of its charges. It gains the charges and the rows of
/// `historyTables` that it lacks. Gives the number of rows.
std::int64_t mergeHistory(const Workspace& from, ChargeStore to);

bool hasMerged(const Workspace& workspace, const QString& file);

/// Opens each file on this machine that was copied or merged into `workspace`.
void visitMergedFiles(const Workspace& workspace, const ConnectionOptions& options,
                      const std::function<void(const Workspace&)>& visit);

/// Merges again from each file on this machine that has changed since it was copied or merged into `to`.
std::int64_t mergeLateWrites(const ChargeStore& to, const ConnectionOptions& options);

} // namespace chargeonce

#pragma once

#include "models/workspace/charge_store.h"

// How a shop's default workspace takes over the files that held its history before.
namespace chargeonce {

/// Before a default workspace is opened. If there is none yet, it becomes a link to an earlier one. That file
/// is never renamed, so a process that has it open, or a profile that names it, goes on sharing it.
void linkEarlierWorkspace(const Profile& profile, ConnectionOptions options);

/// Once a default workspace is open, merges every other earlier one into it.
void mergeEarlierWorkspaces(const Profile& profile, const ChargeStore& target, ConnectionOptions options);

/// The shop whose default workspace this is, for people; empty if it is nobody's.
QString shopOf(const Workspace& workspace);

} // namespace chargeonce

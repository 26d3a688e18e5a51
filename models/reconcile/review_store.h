#pragma once

#include "models/reconcile/reconciliation.h"

// What reviewers have said, as the workspace keeps it.
namespace chargeonce {

void storeExplanation(const Workspace& workspace, const ReviewRow& row, const Remark& remark);
void applyExplanations(const Workspace& workspace, ReviewRows& rows);

/// Equal for two reviews whose rows would be frozen alike. It holds only within this process.
std::size_t digestOf(const Reconciliation& review);
/// Stores the review's `signOff`, and freezes its rows.
void storeSignOff(const Workspace& workspace, const Reconciliation& review);
/// The latest of each period, newest period first.
std::vector<SignOff> storedSignOffs(const Workspace& workspace);
/// The latest sign-off of the review's days, with what has changed since.
std::optional<SignOff> compareWithSignOff(const Workspace& workspace, const Reconciliation& review);

} // namespace chargeonce

#pragma once

namespace chargeonce {

class Session;
struct AuditEntry;

/// Gives an outcome to each repair that a crash cut off, from what its orders now show, and raises the
/// delivery alert that it owed.
void settleInterruptedRepairs(Session& session);
/// The same for one that is known to be cut off. It leaves other actions alone.
void settleInterruptedRepair(Session& session, const AuditEntry& entry);

} // namespace chargeonce

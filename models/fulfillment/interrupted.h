#pragma once

namespace chargeonce {

class Session;

/// Gives an outcome to each repair that a crash cut off, from what its orders now show, and raises the
/// delivery alert that it owed.
void settleInterruptedRepairs(Session& session);

} // namespace chargeonce

#pragma once

namespace chargeonce {

class Session;

/// Throws an `Invalid` failure if Paystack knows almost none of the shop's recent fulfilled references.
/// It runs before a sync, so that another account's charges never reach the workspace, and before a change.
void requireRightAccount(Session& session);

} // namespace chargeonce

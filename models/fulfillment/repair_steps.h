#pragma once

#include "models/domain/eligibility.h"
#include "models/lookup/fresh_case.h"
#include "models/workspace/audit_log.h"

namespace chargeonce {

constexpr auto fulfillAction = "fulfill";
constexpr auto replayAction = "replay";
constexpr auto workbenchAction = "workbench";
constexpr auto resendAction = "resend_event"; ///< Of an event that is no payment.

/// What a re-run and a replay both start from.
struct RepairPlan {
    FreshCase found;
    Eligibility eligibility;
    RepairReport report;
    Oversight oversight = Oversight::Unattended;

    bool canGoAhead() const { return eligibility.outcome == RepairOutcome::Fulfilled; }
    /// A plan that changes nothing may be of any age.
    bool isFreshEnough() const { return !canGoAhead() || found.freshness.holds(); }
};

/// Throws for a shop on which no change is safe.
void requireRepairable(Session& session);
RepairPlan planFor(Session& session, FreshCase records, Oversight oversight);
/// Both of those for a person, from Paystack and the primary database as they are now.
RepairPlan planRepair(Session& session, const Reference& reference);

/// Throws a `Refused` failure if the repair rests on a weak tie, and the person did not type its reference.
void requireTypedReference(const RepairPlan& plan, const QString& typed);

/// What settling a repair after a crash needs.
AuditIntent repairIntent(const char* action, const QString& subject, const QString& reason,
                         const std::vector<Order>& orders);

/// Stores the intent, runs `act` if the plan allows and is fresh, reads the orders back and stores the
/// outcome. `act` sets the report's outcome and summary.
RepairReport carryOut(Session& session, RepairPlan plan, const char* action, const QString& reason,
                      const std::function<void(RepairPlan&)>& act);

/// "order 12: pending", for the audit log.
QString statesText(const std::vector<Order>& orders);
bool areFulfilled(const std::vector<Order>& due, const std::vector<Order>& now);
/// Raises "marked paid, deliver by hand", unless the shop acts on the status alone.
void raiseUnconfirmedDelivery(Session& session, const Reference& reference, const std::vector<Order>& orders,
                              bool isSurelyOurs = true);

} // namespace chargeonce

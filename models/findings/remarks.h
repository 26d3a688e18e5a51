#pragma once

#include "models/domain/evidence.h"
#include "models/findings/alert_store.h"
#include "models/workspace/audit_log.h"

namespace chargeonce {

class Session;

/// The subject of an alert's audit rows.
QString auditSubjectOf(AlertId id);

/// A dismissal, a reopening or a note, with the charges of its alert.
struct AlertRemark {
    AuditEntry entry;
    std::vector<Reference> references;
};

/// Those made on any alert about one of the charges, closed alerts too. Oldest first.
std::vector<AlertRemark> remarksOn(Session& session, const Evidence& evidence);
std::vector<AlertRemark> allRemarks(Session& session);

/// The alert is dismissed, and is of a kind that a refund would settle.
bool blocksRefund(const Alert& alert);
/// Why the charge may not be refunded until an alert is reopened; empty if nothing is dismissed.
QString dismissalOf(Session& session, const Reference& charge);

/// Has each finding that someone dismissed say so, in place of what is owed and of its next step.
void applyDismissals(Session& session, std::vector<Finding>& findings);

} // namespace chargeonce

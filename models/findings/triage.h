#pragma once

#include "models/domain/evidence.h"
#include "models/findings/alert_store.h"
#include "models/workspace/audit_log.h"

namespace chargeonce {

class Session;

struct AlertDetail {
    Alert alert;
    Evidence evidence; ///< Charges in the order of the finding's references, then other attempts.
    /// Notes (action "note", with the text as their reason), triage and repairs, oldest first.
    std::vector<AuditEntry> history;
};

/// Reads only local data.
AlertDetail loadAlertDetail(Session& session, AlertId id);

/// Each of these leaves an audit row.
void acknowledgeAlert(Session& session, AlertId id);
void dismissAlert(Session& session, AlertId id, const QString& reason);
void reopenAlert(Session& session, AlertId id);
void addAlertNote(Session& session, AlertId id, const QString& note);
/// Closes a `delivery_unconfirmed` alert.
void confirmDelivery(Session& session, AlertId id, const QString& reason);

} // namespace chargeonce

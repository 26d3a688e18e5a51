#pragma once

#include "models/findings/alert_store.h"

// How whoever watches an operational alert's cause keeps the alerts of that kind in line with it.
namespace chargeonce {

class Session;

using AlertsByAnchor = std::map<QString, Alert>;

/// Read these before the cause: an alert that another process raises meanwhile is then not ours to close.
AlertsByAnchor unclosedAlerts(Session& session, FindingKind kind);
/// Raises the findings and closes the other stored alerts. It writes only what differs, so that a quiet
/// check wakes no page.
void settleAlerts(Session& session, AlertsByAnchor stored, const std::vector<Finding>& findings);

} // namespace chargeonce

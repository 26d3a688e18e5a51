#include "models/findings/operational_alerts.h"

#include "models/core/collections.h"
#include "models/session/session.h"

namespace chargeonce {

AlertsByAnchor unclosedAlerts(Session& session, FindingKind kind) {
    using enum AlertState;
    AlertsByAnchor alerts;
    for (Alert& alert :
         session.alerts()
             .list({.states = {New, Acknowledged, Dismissed}, .kind = kind}, {.limit = 100'000})
             .rows) {
        const QString anchor = alert.finding.anchor;
        alerts[anchor] = std::move(alert);
    }
    return alerts;
}

void settleAlerts(Session& session, AlertsByAnchor stored, const std::vector<Finding>& findings) {
    std::vector<Finding> changed;
    for (const Finding& finding : findings) {
        if (const auto held = stored.extract(finding.anchor); !held || held.mapped().finding != finding) {
            changed.push_back(finding);
        }
    }
    session.alerts().raise(changed);
    session.alerts().close(pluck(stored, [](const auto& gone) { return gone.second.id; }));
}

} // namespace chargeonce

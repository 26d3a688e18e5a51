#include "models/paystack/sync_alert.h"

#include "models/findings/operational_alerts.h"
#include "models/session/session.h"
#include "models/workspace/sync_state.h"

namespace chargeonce {

void checkSync(Session& session, const std::optional<Failure>& trouble, Moment now) {
    const AlertsByAnchor stored = unclosedAlerts(session, FindingKind::SyncStalled);
    SyncState state(session.workspace());
    const auto charges = state.coverage();
    if (charges.empty()) {
        return;
    }
    // New charges alone are not enough: without their refunds, money would look owed that is not.
    const Moment copiedTo = std::min(charges.back().to, state.returnsCoverage().value_or(charges.back()).to);
    if (now - copiedTo <= longestSyncGap) {
        settleAlerts(session, stored, {});
    } else if (trouble) {
        settleAlerts(
            session, stored,
            {{.kind = FindingKind::SyncStalled,
              .anchor = "paystack",
              .severity = Severity::High,
              .span = {copiedTo, copiedTo},
              .advice = {fill("Paystack has not been copied since %1.",
                              localText(copiedTo, session.profile().timezone)),
                         trouble->message(),
                         "Until it is, new double charges, refunds and disputes go unseen. This alert "
                         "closes once a sync gets through."}}});
    }
}

} // namespace chargeonce

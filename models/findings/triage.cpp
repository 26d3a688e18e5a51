#include "models/findings/triage.h"

#include "models/core/collections.h"
#include "models/delivery/outbox.h"
#include "models/findings/remarks.h"
#include "models/session/session.h"

namespace chargeonce {
namespace {

Alert findAlert(Session& session, AlertId id) {
    if (auto alert = session.alerts().find(id)) {
        return std::move(*alert);
    }
    throw Failure(FailureKind::Invalid,
                  fill("There is no %1. Scan lists the open ones.", auditSubjectOf(id)));
}

/// The change and its audit row commit together. With no `state`, the alert stays as it is.
void record(Session& session, AlertId id, const char* action, const QString& reason,
            std::optional<AlertState> state) {
    const Actor actor = session.actor();
    Transaction transaction(session.workspace().connection());
    const Alert alert = findAlert(session, id);
    if (state && alert.state == AlertState::Closed) {
        throw Failure(FailureKind::Refused, "This alert has been resolved in the meantime.");
    }
    if (state == AlertState::Closed) {
        Outbox(session.workspace()).markDeliveredByHand(alert.finding.orderIds);
        session.alerts().close({id});
    } else if (state) {
        session.alerts().setState(id, *state);
        // Other alerts about its charges offer a refund, or stop offering one.
        session.charges().revise(pluck(session.charges().byReference(alert.finding.references), &Charge::id));
    }
    const AuditId entry =
        session.audit().begin(actor, {action, auditSubjectOf(id), reason.trimmed(),
                                      fill("%1: %2", labelOf(alert.state), alert.finding.advice.verdict)});
    session.audit().finish(entry, {"done", labelOf(state.value_or(alert.state))});
    transaction.commit();
}

} // namespace

AlertDetail loadAlertDetail(Session& session, AlertId id) {
    AlertDetail detail{findAlert(session, id)};
    const Finding& finding = detail.alert.finding;
    Evidence& evidence = detail.evidence;
    evidence.orders = session.mirror().ordersById(finding.orderIds);
    evidence.charges = session.charges().byReference(finding.references);
    append(evidence.charges, filtered(session.charges().byId(session.charges().naming(finding.orderIds)),
                                      [&](const Charge& charge) {
                                          return !contains(finding.references, charge.reference) &&
                                                 charge.email == finding.customer;
                                      }));
    std::ranges::stable_sort(evidence.charges, {}, [&](const Charge& charge) {
        return std::ranges::find(finding.references, charge.reference);
    });
    evidence.markers = session.mirror().markersFor(evidence.charges);
    detail.history = session.audit().about(toTexts(finding.references) << auditSubjectOf(id));
    for (const AlertRemark& remark : remarksOn(session, evidence)) {
        if (!contains(detail.history, remark.entry.id, &AuditEntry::id)) {
            detail.history.push_back(remark.entry);
        }
    }
    std::ranges::stable_sort(detail.history, {}, &AuditEntry::at);
    return detail;
}

void acknowledgeAlert(Session& session, AlertId id) {
    record(session, id, "acknowledge", "", AlertState::Acknowledged);
}

void dismissAlert(Session& session, AlertId id, const QString& reason) {
    requireReason(reason);
    record(session, id, "dismiss", reason, AlertState::Dismissed);
}

void reopenAlert(Session& session, AlertId id) {
    record(session, id, "reopen", "", AlertState::New);
}

void addAlertNote(Session& session, AlertId id, const QString& note) {
    if (note.trimmed().isEmpty()) {
        throw Failure(FailureKind::Invalid, "The note is empty.");
    }
    record(session, id, "note", note, std::nullopt);
}

void confirmDelivery(Session& session, AlertId id, const QString& reason) {
    requireReason(reason);
    if (findAlert(session, id).finding.kind != FindingKind::DeliveryUnconfirmed) {
        throw Failure(FailureKind::Refused,
                      "This alert is not about a delivery. It closes itself once its cause is gone.");
    }
    record(session, id, "confirm_delivery", reason, AlertState::Closed);
}

} // namespace chargeonce

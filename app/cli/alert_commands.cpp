#include "app/cli/commands.h"
#include "app/cli/records.h"
#include "models/findings/triage.h"

namespace chargeonce::cli {
namespace {

AlertId alertId(const Invocation& call) {
    const qint64 number = call.arguments().first().toLongLong();
    if (number < 1) {
        rejectUsage(fill("\"%1\" is no alert id. `scan` lists the ids in its first column.",
                         call.arguments().first()));
    }
    return AlertId{number};
}

QString title(const Alert& alert) {
    return fill("Alert %1 (%2): %3", idText(alert.id), labelOf(alert.finding.kind), labelOf(alert.state));
}

/// Makes a change, and reports the alert as it is read back.
void change(Invocation& call, Report& report, const std::function<void(Session&, AlertId)>& apply) {
    const AlertId id = alertId(call);
    apply(call.session(), id);
    const Alert alert = call.session().alerts().find(id).value();
    report.json = {{"alert", toJson(alert)}};
    report.text.line(title(alert));
}

} // namespace

void runAlertShow(Invocation& call, Report& report) {
    const AlertId id = alertId(call);
    const AlertDetail detail = loadAlertDetail(call.session(), id);
    report.json = {{"alert", toJson(detail.alert)},
                   {"charges", toJson(detail.evidence.charges)},
                   {"orders", toJson(detail.evidence.orders)},
                   {"history", toJson(detail.history)}};
    report.text.line(title(detail.alert));
    printAdvice(detail.alert.finding.advice, report.text);
    printCharges(detail.evidence.charges, call.zone(), report.text);
    printOrders(detail.evidence.orders, call.zone(), report.text);
    printAuditEntries(detail.history, call.zone(), report.text);
}

void runAlertAcknowledge(Invocation& call, Report& report) {
    change(call, report, acknowledgeAlert);
}

void runAlertDismiss(Invocation& call, Report& report) {
    change(call, report,
           [reason = call.reason()](Session& session, AlertId id) { dismissAlert(session, id, reason); });
}

void runAlertReopen(Invocation& call, Report& report) {
    change(call, report, reopenAlert);
}

void runAlertNote(Invocation& call, Report& report) {
    change(call, report, [&](Session& session, AlertId id) {
        addAlertNote(session, id, call.arguments().mid(1).join(' '));
    });
    report.text.line("The note was added.");
}

void runAlertConfirmDelivery(Invocation& call, Report& report) {
    change(call, report,
           [reason = call.reason()](Session& session, AlertId id) { confirmDelivery(session, id, reason); });
}

} // namespace chargeonce::cli

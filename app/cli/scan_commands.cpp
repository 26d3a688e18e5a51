#include "app/cli/commands.h"
#include "app/cli/records.h"
#include "models/findings/scan.h"
#include "models/paystack/sync.h"
#include "models/workspace/install.h"

#include <map>
#include <ranges>

namespace chargeonce::cli {
namespace {

QString headline(const ScanReport& scanned) {
    const bool isWhole = !scanned.paystackFailure && scanned.notChecked.isEmpty();
    if (!scanned.alerts.empty()) {
        return counted(std::ssize(scanned.alerts), "open finding") +
               (isWhole ? "." : " in what could be checked.");
    }
    if (scanned.paystackFailure) {
        return "Cannot tell: Paystack could not be read.";
    }
    return isWhole ? "No open findings in the period checked."
                   : "No open findings so far, but some things were not checked.";
}

QString firstFew(const QStringList& names) {
    constexpr qsizetype shown = 2;
    return names.mid(0, shown).join(", ") +
           (names.size() > shown ? fill(" +%1", names.size() - shown) : QString());
}

void printAlerts(const std::vector<Alert>& alerts, Printout& text) {
    std::vector<QStringList> rows;
    std::map<Currency, Money> owed;
    for (const Alert& alert : alerts) {
        const Finding& finding = alert.finding;
        rows.push_back({idText(alert.id), labelOf(finding.severity), labelOf(finding.kind),
                        amountText(finding.amount), finding.customer.text(),
                        firstFew(toTexts(finding.orderIds)), firstFew(toTexts(finding.references))});
        if (const Currency currency = finding.amount.currency; finding.owedMinor > 0) {
            owed[currency] = Money{owed[currency].minor, currency} + Money{finding.owedMinor, currency};
        }
    }
    if (!owed.empty()) {
        text.line(fill("Owed to customers: %1.", toTexts(owed | std::views::values).join(" and ")));
    }
    using enum Printout::Align;
    text.table({{"Alert", Right},
                {"Severity"},
                {"Finding"},
                {"Amount", Right},
                {"Customer"},
                {"Orders"},
                {"References"}},
               rows);
    // These name no order or reference, so their rows say nothing of what they are about.
    for (const Alert& alert : alerts) {
        if (alert.finding.advice.action == NextAction::ShowKeys) {
            text.line(fill("Alert %1: %2", idText(alert.id), alert.finding.advice.verdict));
        }
    }
    if (!alerts.empty()) {
        text.line("`alert show ID` gives an alert's likely cause and next step.");
    }
}

} // namespace

void runScan(Invocation& call, Report& report) {
    const ScanRequest request{.period = call.period(), .offline = call.has("offline")};
    const ScanReport scanned = scan(call.session(), request, call.progress());
    report.json = {{"findings", toJson(scanned.alerts)},
                   {"not_checked", QJsonArray::fromStringList(scanned.notChecked + scanned.notes)},
                   {"gaps", QJsonArray::fromStringList(scanned.notChecked)},
                   {"outside_period", qint64{scanned.outsidePeriod}},
                   {"coverage", scanned.coverage}};
    report.text.line(headline(scanned));
    printAlerts(scanned.alerts, report.text);
    if (scanned.outsidePeriod > 0) {
        report.text.line(fill("Outside this period: %1.", counted(scanned.outsidePeriod, "open finding")));
    }
    report.text.line(scanned.coverage);
    report.listNotChecked(scanned.notChecked, scanned.notes);
    report.needsAttentionIf(!scanned.alerts.empty());
    report.notKnownIf(!scanned.notChecked.isEmpty());
    if (scanned.paystackFailure || scanned.keyStoreFailure) {
        report.failure = scanned.paystackFailure ? scanned.paystackFailure : scanned.keyStoreFailure;
        report.status = ExitStatus::NotKnown;
    }
}

void runSync(Invocation& call, Report& report) {
    Period period = call.period().value_or(defaultSyncPeriod(currentTime()));
    period.to = std::min(period.to, currentTime());
    const SyncReport synced = syncPeriod(call.session(), period, call.progress());
    report.json = {{"from", toJson(period.from)},
                   {"to", toJson(period.to)},
                   {"charges", qint64{synced.charges}},
                   {"refunds", qint64{synced.refunds}},
                   {"disputes", qint64{synced.disputes}}};
    report.text.line(fill("Synced %1 to %2. Read %3, %4 and %5 from Paystack.",
                          dayText(period.from, call.zone()), dayText(period.to - 1us, call.zone()),
                          counted(synced.charges, "charge"), counted(synced.refunds, "refund"),
                          counted(synced.disputes, "dispute")));
}

void runInstall(Invocation& call, Report& report) {
    const QString place = call.session().profile().shopUrl.place();
    const InstallReport installed = install(call.session(), call.progress());
    call.reloadProfile();
    report.json = {{"was_installed", installed.wasInstalled},
                   {"moved_rows", qint64{installed.movedRows}},
                   {"previous_workspace", toJson(installed.previousWorkspace)}};
    report.text.line(fill(installed.wasInstalled
                              ? "ChargeOnce's tables in %1 are up to date."
                              : "Installed ChargeOnce's tables in %1. The profile now uses them.",
                          place));
    if (!installed.previousWorkspace.isEmpty()) {
        report.text.line(fill("Copied %1 of history from %2, which is left in place.",
                              counted(installed.movedRows, "row"), installed.previousWorkspace));
    }
}

} // namespace chargeonce::cli

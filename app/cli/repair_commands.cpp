#include "app/cli/commands.h"
#include "app/cli/records.h"
#include "models/findings/scan.h"
#include "models/fulfillment/rerun.h"
#include "models/replay/replay.h"

namespace chargeonce::cli {
namespace {

/// Prints a repair or its preview, and gives its JSON.
QJsonObject tell(const RepairReport& repair, Invocation& call, Report& report) {
    const bool isPreview = !call.has("yes");
    // A script must never take a preview for the deed.
    const bool wouldAct = isPreview && repair.outcome == RepairOutcome::Fulfilled;
    Printout& text = report.text;
    text.gap();
    text.line(fill("%1: %2", repair.reference, wouldAct ? "Can go ahead" : labelOf(repair.outcome)));
    text.line(repair.summary);
    printOrders(repair.orders, call.zone(), text);
    text.list(wouldAct ? "It will:" : "Steps:", repair.steps);
    text.list("Note:", repair.warnings);
    report.needsAttentionIf(!isDone(repair.outcome));
    return {{"reference", repair.reference.text()},
            {"outcome", wouldAct ? "would_fulfill" : codeOf(repair.outcome)},
            {"preview", isPreview},
            {"summary", repair.summary},
            {"steps", QJsonArray::fromStringList(repair.steps)},
            {"warnings", QJsonArray::fromStringList(repair.warnings)},
            {"charge", toJson(repair.charge)},
            {"orders", toJson(repair.orders)}};
}

/// The references in the period for which the rules advise a replay.
std::vector<Reference> lostWebhooks(Invocation& call, Report& report) {
    const ScanRequest request{.period = call.period()};
    const ScanReport scanned = scan(call.session(), request, call.progress());
    if (scanned.paystackFailure) {
        throw Failure(*scanned.paystackFailure);
    }
    std::vector<Reference> references;
    QStringList needFulfill;
    for (const Alert& alert : scanned.alerts) {
        const Advice& advice = alert.finding.advice;
        if (advice.action == NextAction::Replay) {
            references.push_back(advice.reference);
        } else if (advice.action == NextAction::Fulfill) {
            needFulfill.append(advice.reference.text());
        }
    }
    report.text.line(fill("Found %1 to replay in this period.", counted(std::ssize(references), "webhook")));
    report.text.list("A replay would not help these; use `fulfill`:", needFulfill);
    report.text.list("Not checked:", scanned.notChecked);
    report.json = {{"need_fulfill", QJsonArray::fromStringList(needFulfill)},
                   {"not_checked", QJsonArray::fromStringList(scanned.notChecked)}};
    return references;
}

} // namespace

void announceMode(Invocation& call, Printout& text) {
    if (call.session().profile().paystack.mode == Mode::Live) {
        text.line(fill("LIVE MODE: real orders in %1.", call.session().profile().shopUrl.place()));
    }
}

void explainPreview(const Invocation& call, Printout& text) {
    if (!call.has("yes")) {
        text.gap();
        text.line("This was a preview, and nothing was changed. Only --yes makes a change.");
    }
}

void runFulfill(Invocation& call, Report& report) {
    const QString reason = call.reason();
    const Reference reference(call.arguments().first().trimmed());
    if (reference.isEmpty()) {
        rejectUsage("The reference is empty. Name the charge whose order is to be fulfilled.");
    }
    announceMode(call, report.text);
    report.json = tell(call.has("yes") ? rerunFulfillment(call.session(), reference, reason)
                                       : previewRerun(call.session(), reference),
                       call, report);
    explainPreview(call, report.text);
}

void runReplay(Invocation& call, Report& report) {
    const QString reason = call.reason();
    if (call.arguments().isEmpty() ? !call.has("from") : call.has("from") || call.has("to")) {
        rejectUsage("`replay` takes either references, or a period that starts at --from.");
    }
    announceMode(call, report.text);
    const std::vector<Reference> references =
        call.has("from") ? lostWebhooks(call, report) : call.references();
    QJsonArray results;
    const auto finished = attempt([&] {
        for (const Reference& reference : references) {
            call.progress()(fill("Webhook %1 of %2", results.size() + 1, references.size()));
            results.append(tell(call.has("yes") ? replayWebhook(call.session(), reference, reason)
                                                : previewReplay(call.session(), reference),
                                call, report));
        }
    });
    const QStringList left = toTexts(references).mid(results.size());
    report.json["results"] = results;
    report.json["unfinished"] = QJsonArray::fromStringList(left);
    report.text.list("Stopped at the first of these; the rest were not tried:", left);
    explainPreview(call, report.text);
    if (!finished) {
        report.fail(finished.error());
    }
}

} // namespace chargeonce::cli

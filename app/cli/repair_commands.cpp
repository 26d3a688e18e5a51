#include "app/cli/commands.h"
#include "app/cli/records.h"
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
    text.list(wouldAct ? "It will:" : "Steps taken:", repair.steps);
    text.list("Note:", repair.warnings);
    if (wouldAct && repair.needsTypedReference) {
        text.list("With --yes, also give:", {"--confirm-reference, with the reference again"});
    }
    report.needsAttentionIf(!isDone(repair.outcome));
    return {{"reference", repair.reference.text()},
            {"outcome", wouldAct ? "would_fulfill" : codeOf(repair.outcome)},
            {"preview", isPreview},
            {"summary", repair.summary},
            {"needs_reference", repair.needsTypedReference},
            {"steps", QJsonArray::fromStringList(repair.steps)},
            {"warnings", QJsonArray::fromStringList(repair.warnings)},
            {"charge", toJson(repair.charge)},
            {"orders", toJson(repair.orders)}};
}

/// One reference is repaired on the spot, and told in full; anything more makes a run.
std::optional<Reference> singleReference(const Invocation& call) {
    const bool choosesMore = std::ranges::any_of(std::array{"from", "to", "alerts", "event", "out"},
                                                 [&](const char* option) { return call.has(option); });
    if (choosesMore || call.arguments().size() != 1 || call.arguments().first() == u"-") {
        return std::nullopt;
    }
    const std::vector<Reference> references = call.references();
    return references.size() == 1 ? std::optional(references.front()) : std::nullopt;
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
    const auto reference = singleReference(call);
    if (!reference) {
        repairInBulk(RepairKind::Rerun, call, report);
        return;
    }
    announceMode(call, report.text);
    report.json = tell(call.has("yes") ? rerunFulfillment(call.session(), *reference, reason,
                                                          call.value("confirm-reference"))
                                       : previewRerun(call.session(), *reference),
                       call, report);
    explainPreview(call, report.text);
}

void runReplay(Invocation& call, Report& report) {
    const QString reason = call.reason();
    const auto reference = singleReference(call);
    if (!reference) {
        repairInBulk(RepairKind::Replay, call, report);
        return;
    }
    announceMode(call, report.text);
    report.json = {{"results", QJsonArray()}, {"unfinished", QJsonArray{reference->text()}}};
    const RepairReport repair = call.has("yes")
                                    ? replayWebhook(call.session(), *reference, reason, call.has("sign"),
                                                    call.value("confirm-reference"))
                                    : previewReplay(call.session(), *reference, call.has("sign"));
    report.json = {{"results", QJsonArray{tell(repair, call, report)}}, {"unfinished", QJsonArray()}};
    explainPreview(call, report.text);
}

} // namespace chargeonce::cli

#include "app/cli/commands.h"
#include "models/core/collections.h"
#include "models/core/platform_process.h"
#include "models/files/file_format.h"
#include "models/files/table_export.h"
#include "models/findings/scan.h"
#include "models/replay/endpoint_health.h"
#include "models/replay/run_rows.h"
#include "models/replay/run_store.h"
#include "models/replay/runner.h"

#include <QJsonArray>

#include <ranges>

namespace chargeonce::cli {
namespace {

constexpr std::size_t mostShownPerGroup = 20;

std::optional<Period> periodOf(Invocation& call) {
    const bool hasTime = (call.value("from") + call.value("to")).contains(':');
    return hasTime ? readPeriod(call.value("from"), call.value("to"), call.zone()) : call.period();
}

RepairSelection selectionOf(Invocation& call) {
    const bool hasPeriod = call.has("from") || call.has("to");
    if (call.arguments().isEmpty() ? !call.has("from") && !call.has("alerts")
                                   : hasPeriod || call.has("alerts")) {
        rejectUsage("Choose either references, a period that starts at --from, or --alerts KIND.");
    }
    if (call.has("event") && (!call.has("from") || call.has("alerts") || call.value("event").isEmpty())) {
        rejectUsage("--event takes a type such as refund.processed, and goes with --from alone.");
    }
    if (!call.arguments().isEmpty()) {
        return {.references = call.references(maxRunItems)};
    }
    return {.alertKind = call.has("alerts")
                             ? std::optional(chosen<FindingKind>("alerts", call.value("alerts")))
                             : std::nullopt,
            .period = periodOf(call),
            .eventName = call.has("event") ? call.value("event") : paymentEvent};
}

RunId runIdOf(const Invocation& call) {
    const std::int64_t number = call.arguments().first().toLongLong();
    if (number < 1) {
        rejectUsage("Name a run by its number. `run list` shows them.");
    }
    return RunId{number};
}

void checkOutFile(const Invocation& call) {
    if (call.has("out")) {
        formatToWrite(call.value("out"), tableFormats);
    }
}

QJsonObject toJson(const ItemCounts& counts) {
    QJsonObject json;
    for (const auto& name : namesOf(ItemState{})) {
        json[name.code] = qint64{counts.contains(name.value) ? counts.at(name.value) : 0};
    }
    return json;
}

QJsonObject toJson(const Run& run) {
    return {{"id", toText(run.id)},
            {"kind", run.settings.kind == RepairKind::Replay ? "replay" : "fulfill"},
            {"state", codeOf(run.state)},
            {"note", run.note},
            {"selection", run.selection},
            {"reason", run.reason},
            {"os_user", run.osUser},
            {"created_at", isoText(run.createdAt)},
            {"counts", toJson(run.counts)}};
}

void printGroups(const std::vector<RunItem>& items, Tense tense, Printout& text) {
    for (const auto& [state, count] : countsOf(items)) {
        const auto isOwn = [wanted = state](const RunItem& item) { return item.state == wanted; };
        std::vector<QStringList> rows;
        for (const RunItem& item : items | std::views::filter(isOwn) | std::views::take(mostShownPerGroup)) {
            rows.push_back({item.subject(), item.summary});
        }
        text.gap();
        text.line(fill("%1: %2", standingOf(state, tense).label, groupedText(count)));
        text.table({{}, {}}, rows, 2);
        if (std::ssize(rows) < count) {
            text.line(
                fill("and %1 more; --json and --out list them all", groupedText(count - std::ssize(rows))),
                2);
        }
    }
}

void tellItems(const std::vector<RunItem>& items, Tense tense, Invocation& call, Report& report) {
    const bool isPreview = tense == Tense::Preview;
    QJsonArray results;
    QJsonArray needFulfill;
    QJsonArray unfinished;
    for (const RunItem& item : items) {
        const bool isLeft =
            !isPreview && (item.state == ItemState::Waiting || item.state == ItemState::Started);
        results.append(QJsonObject{{"reference", item.reference.text()},
                                   {"event", item.eventName},
                                   {"event_id", item.event.text()},
                                   {"group", codeOf(item.state)},
                                   {"outcome", isLeft ? codeOf(item.state) : item.outcome},
                                   {"preview", isPreview},
                                   {"summary", item.summary}});
        if (item.outcome == QLatin1String(markerExists)) {
            needFulfill.append(item.reference.text());
        } else if (isLeft) {
            unfinished.append(item.subject());
        }
    }
    const ItemCounts counts = countsOf(items);
    report.json["results"] = results;
    report.json["counts"] = toJson(counts);
    report.json["need_fulfill"] = needFulfill;
    report.json["unfinished"] = unfinished;
    printGroups(items, tense, report.text);
    if (counts.contains(ItemState::Unknown)) {
        report.status = ExitStatus::NotKnown;
    }
    report.needsAttentionIf(counts.contains(ItemState::Refused) || counts.contains(ItemState::NoEffect) ||
                            !unfinished.isEmpty());
    if (call.has("out")) {
        exportRows({call.value("out"), "Items", runItemColumns(), call.zone()},
                   pluck(items, [tense](const RunItem& item) { return runItemRow(item, tense); }));
    }
}

void tellRun(const Run& run, Invocation& call, Report& report) {
    report.json["run"] = toJson(run);
    report.text.gap();
    report.text.line(fill("Run %1, %2: %3.", run.id, labelOf(run.state).toLower(), countsText(run.counts)));
    report.text.line(run.note);
    if (!run.isOver() && run.state != RunState::Running) {
        report.text.line(fill("`run resume %1` carries on with what is left.", run.id));
    }
    tellItems(RunStore(call.session().workspace()).allItems(run.id), Tense::Result, call, report);
}

/// Ctrl+C pauses it.
void carryOutAndTell(RunId id, Invocation& call, Report& report) {
    platform::holdStopSignals();
    std::stop_source pause;
    std::jthread listener([&](const std::stop_token& closing) {
        while (!closing.stop_requested()) {
            if (platform::awaitStopSignal(100ms)) {
                pause.request_stop();
            }
        }
    });
    const Run run = carryOutRun(call.session().setup(), id, pause.get_token(), call.progress());
    tellRun(run, call, report);
    if (run.state == RunState::Stopped && run.count(ItemState::NoEffect) == 0) {
        report.status = ExitStatus::NotKnown;
    }
}

} // namespace

void repairInBulk(RepairKind kind, Invocation& call, Report& report) {
    const QString reason = call.reason();
    const RepairSelection selection = selectionOf(call);
    checkOutFile(call);
    announceMode(call, report.text);
    QStringList notChecked;
    if (selection.alertKind) {
        const ScanReport scanned = scan(call.session(), {.period = selection.period}, call.progress());
        if (scanned.paystackFailure) {
            throw Failure(*scanned.paystackFailure);
        }
        notChecked = scanned.notChecked;
    }
    const RunSettings settings{kind, call.has("sign"), call.value("rate").toInt()};
    const RunPreview preview = previewRun(call.session(), selection, settings, call.progress());
    notChecked += preview.notChecked;
    report.json = {{"notes", QJsonArray::fromStringList(preview.notes)},
                   {"not_checked", QJsonArray::fromStringList(notChecked)}};
    report.text.line(fill("%1: %2.", preview.selection, counted(std::ssize(preview.items), "item")));
    report.text.list("Note:", preview.notes);
    report.text.list("Not checked:", notChecked);
    if (call.has("yes") && !preview.items.empty()) {
        carryOutAndTell(createRun(call.session(), preview, reason), call, report);
    } else {
        tellItems(preview.items, Tense::Preview, call, report);
        explainPreview(call, report.text);
    }
}

void runRunList(Invocation& call, Report& report) {
    QJsonArray runs;
    std::vector<QStringList> rows;
    for (const Run& run : RunStore(call.session().workspace()).list({.limit = call.limit()}).rows) {
        runs.append(toJson(run));
        rows.push_back({toText(run.id), localText(run.createdAt, call.zone()), labelOf(run.settings.kind),
                        labelOf(run.state), countsText(run.counts)});
    }
    report.json = {{"runs", runs}};
    report.text.table({{"Run"}, {"Made"}, {"Action"}, {"State"}, {"Items"}}, rows);
    report.text.line(rows.empty() ? "No run has been made in this workspace." : "");
}

void runRunShow(Invocation& call, Report& report) {
    checkOutFile(call);
    const RunId id = runIdOf(call);
    tellRun(RunStore(call.session().workspace()).get(id), call, report);
}

void runRunResume(Invocation& call, Report& report) {
    checkOutFile(call);
    const RunId id = runIdOf(call);
    announceMode(call, report.text);
    carryOutAndTell(id, call, report);
}

void runRunPause(Invocation& call, Report& report) {
    const RunId id = runIdOf(call);
    pauseRun(call.session(), id);
    report.json = {{"state", codeOf(RunState::Paused)}};
    report.text.line(fill("Run %1 is paused. Webhooks that have left are still judged.", id));
}

void runRunCancel(Invocation& call, Report& report) {
    const RunId id = runIdOf(call);
    cancelRun(call.session(), id);
    report.json = {{"state", codeOf(RunState::Cancelled)}};
    report.text.line(fill("Run %1 is cancelled. What it has repaired stays repaired.", id));
}

void runOutages(Invocation& call, Report& report) {
    const EndpointRecord record = readEndpointRecord(call.session(), periodOf(call));
    QJsonArray outages;
    std::vector<QStringList> rows;
    for (const Outage& outage : record.outages) {
        const QString from = periodBoundText(outage.window.from, call.zone());
        const QString to = periodBoundText(outage.window.to, call.zone());
        outages.append(QJsonObject{{"from", isoText(outage.window.from)},
                                   {"to", isoText(outage.window.to)},
                                   {"events", qint64{outage.events}},
                                   {"payments", qint64{outage.payments}},
                                   {"answers", outage.answers}});
        rows.push_back(
            {groupedText(outage.events), outage.answers, fill(R"(--from "%1" --to "%2")", from, to)});
    }
    const auto undelivered = std::ssize(record.undelivered.events);
    report.json = {{"outages", outages},
                   {"undelivered", qint64{undelivered}},
                   {"complete", record.undelivered.isComplete}};
    report.text.line(fill("Paystack's record since %1 has %2%3 that the shop did not accept.",
                          dayText(record.period.from, call.zone()),
                          record.undelivered.isComplete ? "" : "more than ",
                          counted(undelivered, "webhook")));
    if (!record.caveat.isEmpty()) {
        report.json["caveat"] = record.caveat;
        report.text.line(record.caveat);
    }
    report.text.gap();
    report.text.table({{"Failed"}, {"Replies"}, {"Window, for `replay`"}}, rows);
    report.needsAttentionIf(undelivered > 0);
}

} // namespace chargeonce::cli

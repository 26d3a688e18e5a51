#include "models/replay/run_rows.h"

#include "models/core/collections.h"
#include "models/items/memory_reader.h"
#include "models/replay/run_store.h"

namespace chargeonce {

Standing standingOf(ItemState state, Tense tense) {
    using enum ItemState;
    if (state == Waiting && tense == Tense::Preview) {
        return {"Will be tried", Tone::Info};
    }
    static const std::map<ItemState, Tone> tones{{Waiting, Tone::Neutral},     {Started, Tone::Info},
                                                 {Repaired, Tone::Good},       {Accepted, Tone::Good},
                                                 {AlreadyDone, Tone::Neutral}, {NoEffect, Tone::Danger},
                                                 {Refused, Tone::Warning},     {Unknown, Tone::Danger}};
    return {labelOf(state), tones.at(state)};
}

Standing standingOf(RunState state) {
    using enum RunState;
    // Finished says nothing of how the items went, so it is not green.
    static const std::map<RunState, Tone> tones{{Running, Tone::Info},      {Paused, Tone::Warning},
                                                {Stopped, Tone::Danger},    {Interrupted, Tone::Danger},
                                                {Cancelled, Tone::Neutral}, {Finished, Tone::Neutral}};
    return {labelOf(state), tones.at(state)};
}

std::vector<TableColumn> runItemColumns() {
    return {{"Reference", 170, ColumnStyle::Code},
            {"Order", 80},
            {"Amount", 110, ColumnStyle::Figure},
            {"Result", 140},
            {"Why", 0, ColumnStyle::Muted}};
}

TableRow runItemRow(const RunItem& item, Tense tense) {
    return {toText(item.number),
            {{item.subject()},
             {item.orders},
             {orBlank(item.amount)},
             {standingOf(item.state, tense)},
             {item.summary}},
            item};
}

PageReader runItemReader(RunId id, std::optional<ItemState> state) {
    return [id, state](Session& session, const PageRequest& request) {
        return toRows(RunStore(session.workspace()).items(id, state, request),
                      [](const RunItem& item) { return runItemRow(item, Tense::Result); });
    };
}

PageReader previewReader(const std::vector<RunItem>& items, std::optional<ItemState> state) {
    return readerOver(filtered(items, [state](const RunItem& item) { return !state || item.state == state; }),
                      [](const RunItem& item) { return runItemRow(item, Tense::Preview); });
}

std::vector<TableColumn> runColumns() {
    return {{"Run", 0, ColumnStyle::Strong, "Started"}, {"State", 140}};
}

PageReader runReader() {
    return [](Session& session, const PageRequest& request) {
        return toRows(RunStore(session.workspace()).list(request), [](const Run& run) {
            const char* verb = run.settings.kind == RepairKind::Replay ? "Replay" : "Re-run";
            return TableRow{
                toText(run.id),
                {{fill("%1 · %2", run.id, verb), TimeSince{run.createdAt}}, {standingOf(run.state)}}};
        });
    };
}

std::vector<TableColumn> sentWebhookColumns() {
    return {{"Made", 170, ColumnStyle::Muted},
            {"Event", 0, ColumnStyle::Code},
            {"About", 120, ColumnStyle::Code},
            {"Last reply", 130},
            {"Tries", 70, ColumnStyle::Figure}};
}

PageReader sentWebhookReader(const std::vector<SentWebhook>& events) {
    return readerOver(events, [](const SentWebhook& event) {
        const Tone tone = event.isDelivered() ? Tone::Good : event.isFailing() ? Tone::Danger : Tone::Neutral;
        return TableRow{event.id.text(),
                        {{event.createdAt},
                         {event.name},
                         {toText(event.row)},
                         {Standing{event.answerText(), tone}},
                         {toText(event.tries)}}};
    });
}

} // namespace chargeonce

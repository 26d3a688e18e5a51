#include "models/replay/run_store.h"

#include "models/core/every_row.h"

namespace chargeonce {
namespace {

constexpr auto runColumns =
    "kind, selection, reason, signs_here, per_second, os_user, created_at, state, note, owner, beat_at";
constexpr auto itemColumns = "number, reference, event_id, event_name, order_ids, amount, currency, state, "
                             "outcome, summary, changed_at";

std::int64_t numberOf(RunId id) {
    return static_cast<std::int64_t>(id);
}

Run readRun(const Row& row) {
    Run run{.id = RunId{row.integer(11)},
            .settings = {fromCode<RepairKind>(row.text(0)).value(), row.integer(3) != 0,
                         static_cast<int>(row.integer(4))},
            .selection = row.text(1),
            .reason = row.text(2),
            .osUser = row.text(5),
            .createdAt = row.moment(6),
            .state = fromCode<RunState>(row.text(7)).value(),
            .note = row.text(8)};
    if (run.state == RunState::Running &&
        (row.view(9).empty() || currentTime() - row.moment(10) > runLeaseLength)) {
        run.state = RunState::Interrupted;
    }
    return run;
}

RunItem readItem(const Row& row) {
    const auto currency = Currency::parse(row.view(6));
    return {.number = row.integer(0),
            .reference = Reference(row.text(1)),
            .event = PaystackEventId(row.text(2)),
            .eventName = row.text(3),
            .orders = row.text(4),
            .amount = currency ? std::optional(Money{row.integer(5), *currency}) : std::nullopt,
            .state = fromCode<ItemState>(row.text(7)).value(),
            .outcome = row.text(8),
            .summary = row.text(9),
            .changedAt = row.moment(10)};
}

} // namespace

RunId RunStore::add(const Run& run, const std::vector<RunItem>& items) {
    Connection& connection = m_workspace.connection();
    Transaction transaction(connection);
    RunId id{};
    connection.execute(
        m_workspace.sql(fill("INSERT INTO @runs (%1) VALUES (?, ?, ?, ?, ?, ?, ?, ?, '', '', 0) RETURNING id",
                             runColumns)),
        {codeOf(run.settings.kind), run.selection, run.reason, run.settings.signsHere, run.settings.perSecond,
         run.osUser, run.createdAt, codeOf(RunState::Paused)},
        [&](const Row& row) { id = RunId{row.integer(0)}; });
    const auto toRow = [&](const RunItem& item) {
        return Values{numberOf(id),
                      item.number,
                      item.reference,
                      item.event,
                      item.eventName,
                      item.orders,
                      item.amount ? item.amount->minor : 0,
                      item.amount ? item.amount->currency.code() : QString(""),
                      codeOf(item.state),
                      item.outcome,
                      item.summary,
                      run.createdAt};
    };
    connection.insertRows(m_workspace.sql(fill("INSERT INTO @run_items (run_id, %1)", itemColumns)),
                          pluck(items, toRow));
    transaction.commit();
    return id;
}

void RunStore::addCounts(std::vector<Run>& runs) {
    m_workspace.connection().query(
        m_workspace.sql(
            "SELECT run_id, state, count(*) FROM @run_items WHERE run_id IN ? GROUP BY run_id, state"),
        {pluck(runs, [](const Run& run) { return numberOf(run.id); })}, [&](const Row& row) {
            std::ranges::find(runs, RunId{row.integer(0)}, &Run::id)
                ->counts[fromCode<ItemState>(row.text(1)).value()] = row.integer(2);
        });
}

Run RunStore::get(RunId id) {
    auto runs = m_workspace.connection().rows(
        m_workspace.sql(fill("SELECT %1, id FROM @runs WHERE id = ?", runColumns)), {numberOf(id)}, readRun);
    if (runs.empty()) {
        throw Failure(FailureKind::Invalid,
                      fill("There is no run %1. `run list` shows those there are.", id));
    }
    addCounts(runs);
    return runs.front();
}

Page<Run> RunStore::list(const PageRequest& request) {
    auto page = m_workspace.connection().page(
        {fill("%1, id", runColumns), m_workspace.sql("@runs"), "created_at", "id"}, request, readRun);
    addCounts(page.rows);
    return page;
}

Page<RunItem> RunStore::items(RunId id, std::optional<ItemState> state, const PageRequest& request) {
    // Cursors run downward, so an item's is its negated number.
    Values values{numberOf(id), request.after ? -request.after->sortKey : 0};
    if (state) {
        values.emplace_back(codeOf(*state));
    }
    Page<RunItem> page{m_workspace.connection().rows(
        m_workspace.sql(
            fill("SELECT %1 FROM @run_items WHERE run_id = ? AND number > ? %2 ORDER BY number LIMIT %3",
                 itemColumns, state ? "AND state = ?" : "", request.limit + 1)),
        values, readItem)};
    if (std::ssize(page.rows) > request.limit) {
        page.rows.pop_back();
        page.next = PageCursor{-page.rows.back().number};
    }
    return page;
}

std::vector<RunItem> RunStore::allItems(RunId id, std::optional<ItemState> state) {
    return everyRow([&](const PageRequest& request) { return items(id, state, request); });
}

void RunStore::update(RunId id, const RunItem& item) {
    m_workspace.connection().execute(
        m_workspace.sql("UPDATE @run_items SET state = ?, outcome = ?, summary = ?, changed_at = ? "
                        "WHERE run_id = ? AND number = ?"),
        {codeOf(item.state), item.outcome, item.summary, currentTime(), numberOf(id), item.number});
}

bool RunStore::setState(RunId id, RunState state) {
    return m_workspace.connection().execute(
               m_workspace.sql(
                   "UPDATE @runs SET state = ?, note = '' WHERE id = ? AND state <> ? AND state <> ?"),
               {codeOf(state), numberOf(id), codeOf(RunState::Cancelled), codeOf(RunState::Finished)}) == 1;
}

} // namespace chargeonce

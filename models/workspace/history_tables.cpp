#include "models/workspace/history_tables.h"

#include "models/core/text.h"

namespace chargeonce {
namespace {

/// A key is taken over by its own outcome, by an answer in place of none, or once it has expired.
constexpr auto keyIsFurther =
    "(held.token = excluded.token AND held.state = 'pending' AND excluded.state <> 'pending') OR "
    "(held.state = 'failed' AND excluded.state = 'completed') OR "
    "(held.state <> 'pending' AND held.expires_at <= {now} AND "
    "(excluded.state = 'pending' OR held.expires_at < excluded.expires_at))";

constexpr auto workIsFurther =
    "held.state <> 'done' AND (excluded.state = 'done' OR excluded.tries > held.tries "
    "OR (excluded.tries = held.tries AND held.state = 'waiting'))";

/// What a person did last stands, in whichever workspace, unless the evidence differs. An alert that was
/// raised after the other's was resolved is open again.
constexpr auto alertIsFurther =
    "CASE WHEN held.closed_at IS NOT NULL THEN excluded.closed_at IS NULL AND excluded.raised_at > "
    "held.closed_at "
    "ELSE held.order_ids = excluded.order_ids AND held.charge_references = excluded.charge_references AND "
    "held.amount = excluded.amount AND held.state <> excluded.state AND coalesce((SELECT excluded.state = "
    "CASE "
    "entry.action WHEN 'acknowledge' THEN 'acknowledged' WHEN 'dismiss' THEN 'dismissed' WHEN 'reopen' THEN "
    "'new' "
    "ELSE 'closed' END FROM @audit AS entry WHERE entry.subject = 'alert ' || held.id AND entry.action IN "
    "('acknowledge', 'dismiss', 'reopen', 'confirm_delivery') AND entry.begun_at >= excluded.raised_at "
    "ORDER BY entry.begun_at DESC LIMIT 1), held.state = 'new' AND excluded.state <> 'closed') END";

constexpr auto runIsFurther =
    "held.state NOT IN ('cancelled', 'finished') AND excluded.beat_at >= held.beat_at";

HistoryTable childOf(const char* parent, const char* name, const QStringList& key,
                     const char* replacesIf = "") {
    return {
        .name = name, .key = key, .replacesIf = replacesIf, .parent = parent, .parentColumn = key.first()};
}

HistoryTable attemptsOf(const char* queue) {
    HistoryTable table =
        childOf(queue, "attempts", {"item_id", "queue", "number"}, "held.finished_at IS NULL");
    table.only = fill("queue = '%1'", queue);
    return table;
}

} // namespace

std::span<const HistoryTable> historyTables() {
    static const std::vector<HistoryTable> tables{
        {.name = "keys",
         .key = {"key_text", "method", "path"},
         .replacesIf = keyIsFurther,
         .followsDeletes = true},
        {"key_counts",
         {"epoch_minute", "route"},
         "excluded.hits + excluded.misses > held.hits + held.misses"},
        {"key_repeats", {"epoch_minute", "route", "key_text"}, "excluded.repeats > held.repeats"},
        {"checkouts",
         {"order_id", "number"},
         "held.url = '' AND (excluded.url <> '' OR excluded.is_lost > held.is_lost)"},

        {.name = "webhook_events", .key = {"marker_id"}, .replacesIf = workIsFurther, .hasChildren = true},
        childOf("webhook_events", "webhook_bodies", {"event_id"}),
        childOf("webhook_events", "webhook_returns", {"event_id"}),
        attemptsOf("webhook_events"),
        {.name = "deliveries", .key = {"order_id"}, .replacesIf = workIsFurther, .hasChildren = true},
        attemptsOf("deliveries"),

        {.name = "runs",
         .key = {"created_at", "os_user", "kind"},
         .replacesIf = runIsFurther,
         .hasChildren = true},
        childOf("runs", "run_items", {"run_id", "number"}, "excluded.changed_at > held.changed_at"),

        // The audit names alerts by their ids, and then decides whose triage stands.
        {.name = "alerts", .key = {"anchor", "kind"}, .hasChildren = true},
        {.name = "audit", .key = {"begun_at", "os_user", "action", "subject", "reason"}, .hasChildren = true},
        childOf("audit", "audit_outcomes", {"audit_id"}),
        {.name = "alerts", .key = {"anchor", "kind"}, .replacesIf = alertIsFurther, .hasChildren = true},
        childOf("alerts", "alert_subjects", {"alert_id", "subject"}),

        {.name = "hand_ties", .key = {"charge_id", "reference"}, .followsDeletes = true},
        {"explanations", {"row_key"}, "excluded.made_at > held.made_at"},
        {.name = "sign_offs", .key = {"first_day", "last_day", "made_at", "os_user"}, .hasChildren = true},
        childOf("sign_offs", "sign_off_rows", {"sign_off_id", "part"}),
    };
    return tables;
}

} // namespace chargeonce

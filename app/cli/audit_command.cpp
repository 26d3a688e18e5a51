#include "app/cli/commands.h"
#include "app/cli/records.h"
#include "models/files/table_export.h"
#include "models/items/audit_list.h"

namespace chargeonce::cli {
namespace {

void printEntry(const AuditEntry& entry, const QTimeZone& zone, Printout& text) {
    text.gap();
    text.line(fill("%1  %2 %3: %4", localText(entry.at, zone), entry.intent.action, entry.intent.subject,
                   entry.result ? entry.result->outcome : "OUTCOME UNKNOWN"));
    const Actor& actor = entry.actor;
    std::vector<QStringList> rows{
        {"Who", actor.databaseLogin.isEmpty()
                    ? actor.osUser
                    : fill("%1, logged in as %2", actor.osUser, actor.databaseLogin)},
        {"Why", entry.intent.reason},
        {"Before", entry.intent.before},
        {"After", entry.result
                      ? entry.result->after
                      : "Still running, or cut off. A repair or a refund is settled by the next scan."}};
    std::erase_if(rows, [](const QStringList& row) { return row.back().isEmpty(); });
    text.table({{}, {}}, rows, 2);
}

} // namespace

void runAudit(Invocation& call, Report& report) {
    AuditFilter filter{call.value("search"), call.value("action"), call.period(), call.has("unknown")};
    if (filter.period && !call.has("from")) {
        filter.period->from = {};
    }
    if (call.has("out")) {
        if (call.has("limit")) {
            rejectUsage("--out writes every row that matches, so it takes no --limit.");
        }
        const std::int64_t rows =
            exportList(call.session(), {call.value("out"), "Audit", auditColumns(), call.zone()},
                       auditReader(filter), call.progress());
        report.json = {{"file", call.value("out")}, {"rows", qint64{rows}}};
        report.text.line(fill("Wrote %1 to %2.", counted(rows, "row"), call.value("out")));
        return;
    }
    const PageRequest request{.limit = call.limit()};
    const Page<AuditEntry> page = call.session().audit().list(filter, request);
    report.json = {{"entries", toJson(page.rows)}, {"has_more", page.next.has_value()}};
    if (page.rows.empty()) {
        report.text.line(call.session().audit().revision() > 0 ? "No audit entry matches."
                                                               : "The audit log is empty.");
    }
    for (const AuditEntry& entry : page.rows) {
        printEntry(entry, call.zone(), report.text);
    }
    report.text.gap();
    printIfMore(page.next.has_value(), report.text);
}

} // namespace chargeonce::cli

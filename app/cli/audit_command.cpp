#include "app/cli/commands.h"
#include "app/cli/records.h"

namespace chargeonce::cli {

void runAudit(Invocation& call, Report& report) {
    const PageRequest request{.limit = call.limit()};
    const Page<AuditEntry> page = call.session().audit().list({call.value("search")}, request);
    report.json = {{"entries", toJson(page.rows)}, {"has_more", page.next.has_value()}};
    if (page.rows.empty()) {
        report.text.line(call.has("search") ? "No audit entry matches." : "The audit log is empty.");
    }
    printAuditEntries(page.rows, call.zone(), report.text);
    printIfMore(page.next.has_value(), report.text);
}

} // namespace chargeonce::cli

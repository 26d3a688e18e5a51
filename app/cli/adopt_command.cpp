#include "app/cli/commands.h"
#include "app/cli/records.h"
#include "models/workspace/adopt_file.h"

namespace chargeonce::cli {

void runAdopt(Invocation& call, Report& report) {
    const QString reason = call.reason();
    const WorkspaceContents found = previewAdoption(call.session(), call.arguments().first());
    report.json = {{"outcome", "preview"},
                   {"file", found.file},
                   {"shop", toJson(found.shop)},
                   {"keys", qint64{found.keys}},
                   {"webhooks", qint64{found.webhooks}},
                   {"alerts", qint64{found.alerts}},
                   {"audit_rows", qint64{found.auditRows}}};
    announceMode(call, report.text);
    report.text.line(fill("%1 holds %2, %3, %4 and %5.", found.file, counted(found.keys, "key"),
                          counted(found.webhooks, "webhook"), counted(found.alerts, "alert"),
                          counted(found.auditRows, "audit row")));
    report.text.line(found.shop.isEmpty() ? "It does not say which shop it served."
                                          : fill("It served %1.", found.shop));
    if (!call.has("yes")) {
        report.text.line(
            "Adopt it only if that was this shop, because its history cannot be taken out again.");
        explainPreview(call, report.text);
        return;
    }
    const std::int64_t rows = adoptFile(call.session(), found.file, reason);
    report.json["outcome"] = "adopted";
    report.json["moved_rows"] = qint64{rows};
    report.text.line(fill("Added %1 of history. The file is left in place.", counted(rows, "row")));
}

} // namespace chargeonce::cli

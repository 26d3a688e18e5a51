#include "models/items/audit_list.h"

#include "models/domain/refund_ruling.h"
#include "models/items/standings.h"
#include "models/workspace/audit_words.h"

namespace chargeonce {
namespace {

TableRow auditRow(const AuditEntry& entry) {
    return {toText(static_cast<std::int64_t>(entry.id)),
            {{actionTitle(entry.intent.action), entry.intent.subject},
             {standingOf(entry)},
             {entry.actor.osUser, entry.actor.databaseLogin},
             {entry.at},
             {entry.intent.reason},
             {entry.intent.before},
             {entry.result ? entry.result->after : QString()},
             {orBlank(entry.finishedAt)}}};
}

} // namespace

std::vector<TableColumn> auditColumns() {
    using enum ColumnStyle;
    return {{"Action", 0, Strong, "Subject"},
            {"Outcome", 210},
            {"User", 110, Plain, "Database login"},
            {"When", 120, Muted},
            {"Reason"},
            {"Before"},
            {"After"},
            {"Finished"}};
}

PageReader auditReader(const AuditFilter& filter) {
    return [filter](Session& session, const PageRequest& request) {
        return toRows(session.audit().list(filter, request), auditRow);
    };
}

Standing standingOf(const AuditEntry& entry) {
    if (!entry.result) {
        return {"Unknown", Tone::Warning};
    }
    const QString& code = entry.result->outcome;
    if (const auto refund = fromCode<RefundOutcome>(code)) {
        return {labelOf(*refund), isDone(*refund) ? Tone::Good : Tone::Danger};
    }
    if (const auto repair = fromCode<RepairOutcome>(code)) {
        return standingOf(*repair);
    }
    return {codeAsWords(code), code == u"failed" ? Tone::Danger : Tone::Neutral};
}

} // namespace chargeonce

#include "models/workspace/audit_log.h"

#include "models/workspace/id_lists.h"

namespace chargeonce {
namespace {

constexpr auto columns =
    "id, begun_at, os_user, database_login, action, subject, reason, state_before, outcome, state_after, "
    "finished_at, refund_reference, fulfilled_before";
constexpr auto tables = "@audit LEFT JOIN @audit_outcomes ON audit_id = id";

AuditEntry readEntry(const Row& row) {
    return {.id = AuditId{row.integer(0)},
            .at = row.moment(1),
            .actor = {row.text(2), row.text(3)},
            .intent = {row.text(4), row.text(5), row.text(6), row.text(7), row.text(11),
                       decodeIds<OrderId>(row.text(12))},
            .result = row.isNull(8) ? std::nullopt : std::optional(AuditOutcome{row.text(8), row.text(9)}),
            .finishedAt = row.isNull(10) ? std::nullopt : std::optional(row.moment(10))};
}

std::vector<AuditEntry> select(const Workspace& workspace, const char* condition, const Values& values) {
    return workspace.connection().rows(
        workspace.sql(fill("SELECT %1 FROM %2 WHERE %3 ORDER BY begun_at, id", columns, tables, condition)),
        values, readEntry);
}

} // namespace

AuditId AuditLog::begin(const Actor& actor, const AuditIntent& intent, Moment at) {
    AuditId id{};
    m_workspace.connection().execute(
        m_workspace.sql("INSERT INTO @audit (begun_at, os_user, database_login, action, subject, reason, "
                        "state_before, refund_reference, fulfilled_before) VALUES (?, ?, ?, ?, ?, ?, ?, ?, "
                        "?) RETURNING id"),
        {at, actor.osUser, actor.databaseLogin, intent.action, intent.subject, intent.reason, intent.before,
         intent.refundReference, encodeIds(intent.fulfilledBefore)},
        [&](const Row& row) { id = AuditId{row.integer(0)}; });
    return id;
}

void AuditLog::finish(AuditId id, const AuditOutcome& outcome, Moment at) {
    m_workspace.connection().execute(
        m_workspace.sql("INSERT INTO @audit_outcomes (audit_id, finished_at, outcome, state_after) "
                        "VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING"),
        {static_cast<std::int64_t>(id), at, outcome.outcome, outcome.after});
}

Page<AuditEntry> AuditLog::list(const AuditFilter& filter, const PageRequest& request) {
    Connection::Listing listing{columns, m_workspace.sql(tables), "begun_at", "id"};
    m_workspace.addSearch(listing,
                          {"subject", "reason", "action", "os_user", "database_login", "state_before",
                           "coalesce(outcome, 'unknown')", "coalesce(state_after, '')"},
                          filter.search);
    if (!filter.action.isEmpty()) {
        listing.where("action = ?", {filter.action});
    }
    if (filter.period) {
        listing.where("begun_at >= ? AND begun_at < ?", {filter.period->from, filter.period->to});
    }
    if (filter.unknownOnly) {
        listing.where("outcome IS NULL");
    }
    return m_workspace.connection().page(listing, request, readEntry);
}

std::int64_t AuditLog::revision() {
    return m_workspace.connection()
        .integer(
            m_workspace.sql("SELECT (SELECT count(*) FROM @audit) + (SELECT count(*) FROM @audit_outcomes)"))
        .value_or(0);
}

std::vector<AuditEntry> AuditLog::about(const QStringList& subjects) {
    return select(m_workspace, "subject IN ?", {subjects});
}

std::vector<AuditEntry> AuditLog::unfinished(Moment begunBefore) {
    return select(m_workspace, "outcome IS NULL AND begun_at < ?", {begunBefore});
}

void requireReason(const QString& reason) {
    if (reason.trimmed().isEmpty()) {
        throw Failure(FailureKind::Invalid, "Give a reason: it goes in the audit log.");
    }
}

} // namespace chargeonce

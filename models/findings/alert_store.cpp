#include "models/findings/alert_store.h"

#include "models/core/collections.h"
#include "models/workspace/id_lists.h"
#include "models/workspace/upsert.h"

namespace chargeonce {
namespace {

constexpr auto revisionCounter = "alerts";
constexpr auto writtenColumns =
    "kind, anchor, severity, amount, currency, owed, order_ids, charge_references, customer, starts_at, "
    "ends_at, "
    "verdict, cause, next_step, action, action_reference, state, raised_at, closed_at, urgency";
constexpr int idColumn = 20;

template <class Enum>
Enum decode(const QString& code) {
    if (const auto value = fromCode<Enum>(code)) {
        return *value;
    }
    throw Failure(FailureKind::Invalid,
                  fill("The workspace holds an alert with \"%1\", which this release does "
                       "not know. Upgrade ChargeOnce.",
                       code));
}

Alert readAlert(const Row& row) {
    return {.id = AlertId{row.integer(idColumn)},
            .finding = {.kind = decode<FindingKind>(row.text(0)),
                        .anchor = row.text(1),
                        .severity = decode<Severity>(row.text(2)),
                        .amount = {row.integer(3), Currency::parse(row.view(4)).value_or(Currency())},
                        .owedMinor = row.integer(5),
                        .orderIds = decodeIds<OrderId>(row.text(6)),
                        .references = decodeIds<Reference>(row.text(7)),
                        .customer = Email(row.text(8)),
                        .span = {row.moment(9), row.moment(10)},
                        .advice = {row.text(11), row.text(12), row.text(13), decode<NextAction>(row.text(14)),
                                   Reference(row.text(15))}},
            .state = decode<AlertState>(row.text(16)),
            .raisedAt = row.moment(17),
            .closedAt = row.optionalMoment(18)};
}

/// Sorts by severity, then amount, in one column.
std::int64_t urgencyOf(const Finding& finding) {
    constexpr std::int64_t step = std::int64_t{1} << 56;
    return static_cast<std::int64_t>(finding.severity) * step +
           std::clamp<std::int64_t>(finding.amount.minor, 0, step - 1);
}

Values toRow(const Finding& finding, AlertState state, Moment raisedAt) {
    const Advice& advice = finding.advice;
    return {codeOf(finding.kind),
            finding.anchor,
            codeOf(finding.severity),
            finding.amount.minor,
            finding.amount.currency.code(),
            finding.owedMinor,
            encodeIds(finding.orderIds),
            encodeIds(finding.references),
            finding.customer,
            finding.span.from,
            finding.span.to,
            advice.verdict,
            advice.cause,
            advice.nextStep,
            codeOf(advice.action),
            advice.reference,
            codeOf(state),
            raisedAt,
            std::nullopt,
            urgencyOf(finding)};
}

QStringList subjectsOf(const std::vector<OrderId>& orderIds, const std::vector<Reference>& references) {
    QStringList subjects;
    for (const OrderId& id : orderIds) {
        subjects.append("order " + id.text());
    }
    for (const Reference& reference : references) {
        subjects.append("reference " + reference.text());
    }
    return subjects;
}

QString selection(const Workspace& workspace, const QString& condition) {
    return workspace.sql(fill("SELECT %1, id FROM @alerts WHERE %2", writtenColumns, condition));
}

void writeSubjects(const Workspace& workspace, const QStringList& anchors) {
    Connection& connection = workspace.connection();
    Value::Integers ids;
    std::vector<Values> rows;
    for (const Alert& alert :
         connection.rows(selection(workspace, "anchor IN ? AND closed_at IS NULL"), {anchors}, readAlert)) {
        ids.push_back(static_cast<std::int64_t>(alert.id));
        for (const QString& subject : subjectsOf(alert.finding.orderIds, alert.finding.references)) {
            rows.push_back({subject, ids.back()});
        }
    }
    connection.execute(workspace.sql("DELETE FROM @alert_subjects WHERE alert_id IN ?"), {ids});
    connection.insertRows(workspace.sql("INSERT INTO @alert_subjects (subject, alert_id)"), rows,
                          "ON CONFLICT DO NOTHING");
}

void addTo(std::vector<Money>& totals, Money amount) {
    const auto total = std::ranges::find(totals, amount.currency, &Money::currency);
    if (total != totals.end()) {
        *total = *total + amount;
    } else if (amount.minor != 0) {
        totals.push_back(amount);
    }
}

} // namespace

bool hasNewEvidence(const Finding& now, const Finding& before) {
    const auto adds = [](const auto& ids, const auto& old) {
        return !std::ranges::includes(distinct(old), distinct(ids));
    };
    const bool hasLaterEvent = !isOperational(now.kind) && now.span.to > before.span.to;
    return hasLaterEvent || now.amount.currency != before.amount.currency ||
           now.amount.minor > before.amount.minor || adds(now.references, before.references) ||
           adds(now.orderIds, before.orderIds);
}

Page<Alert> AlertStore::list(const AlertFilter& filter, const PageRequest& request) {
    Connection::Listing listing{fill("%1, id", writtenColumns), m_workspace.sql("@alerts"),
                                request.sorting.by == SortBy::Amount ? "amount" : "urgency", "id"};
    listing.where("state IN ?", {toTexts(pluck(filter.states, codeOf<AlertState>))});
    if (filter.kind) {
        listing.where("kind = ?", {codeOf(*filter.kind)});
    }
    if (filter.severity) {
        listing.where("severity = ?", {codeOf(*filter.severity)});
    }
    if (filter.owedOnly) {
        listing.where("owed > 0");
    }
    m_workspace.addSearch(listing, {"order_ids", "charge_references", "customer"}, filter.search);
    return m_workspace.connection().page(listing, request, readAlert);
}

std::optional<Alert> AlertStore::find(AlertId id) {
    const auto found = m_workspace.connection().rows(selection(m_workspace, "id = ?"),
                                                     {static_cast<std::int64_t>(id)}, readAlert);
    return found.empty() ? std::nullopt : std::optional(found.front());
}

std::vector<Alert> AlertStore::naming(const std::vector<OrderId>& orderIds,
                                      const std::vector<Reference>& references) {
    return m_workspace.connection().rows(
        selection(m_workspace, "id IN (SELECT alert_id FROM @alert_subjects WHERE subject IN ?)"),
        {subjectsOf(orderIds, references)}, readAlert);
}

std::vector<Alert> AlertStore::anchoredAt(const QStringList& anchors) {
    return m_workspace.connection().rows(selection(m_workspace, "anchor IN ?"), {anchors}, readAlert);
}

AlertTotals AlertStore::totals() {
    AlertTotals totals;
    m_workspace.connection().query(
        m_workspace.sql(
            "SELECT kind, currency, count(*), sum(amount), sum(owed), count(nullif(owed, 0)) FROM @alerts "
            "WHERE state IN ? GROUP BY kind, currency ORDER BY currency"),
        {toTexts(pluck(AlertFilter().states, codeOf<AlertState>))}, [&](const Row& row) {
            const auto kind = decode<FindingKind>(row.text(0));
            const Currency currency = Currency::parse(row.view(1)).value_or(Currency());
            totals.open += row.integer(2);
            totals.byKind[kind] += row.integer(2);
            totals.owedAlerts += row.integer(5);
            addTo(totals.owed, {row.integer(4), currency});
            if (kind == FindingKind::PaidNotFulfilled) {
                addTo(totals.paidNotFulfilled, {row.integer(3), currency});
            }
        });
    return totals;
}

std::int64_t AlertStore::revision() {
    return m_workspace.currentNumber(revisionCounter);
}

void AlertStore::raise(const std::vector<Finding>& findings) {
    if (findings.empty()) {
        return;
    }
    Transaction transaction(m_workspace.connection());
    m_workspace.nextNumber(revisionCounter);
    const QStringList anchors = toTexts(pluck(findings, &Finding::anchor));
    using Identity = std::pair<FindingKind, QString>;
    const auto identityOf = [](const Finding& finding) { return Identity(finding.kind, finding.anchor); };
    std::map<Identity, Alert> stored;
    for (Alert& alert : m_workspace.connection().rows(
             selection(m_workspace, "anchor IN ? AND closed_at IS NULL"), {anchors}, readAlert)) {
        const Identity identity = identityOf(alert.finding);
        stored[identity] = std::move(alert);
    }
    std::vector<Values> rows;
    for (const Finding& finding : distinct(findings, identityOf)) {
        const auto old = stored.find(identityOf(finding));
        const bool isNews = old == stored.end() || hasNewEvidence(finding, old->second.finding);
        rows.push_back(isNews ? toRow(finding, AlertState::New, currentTime())
                              : toRow(finding, old->second.state, old->second.raisedAt));
    }
    upsert(m_workspace, "alerts", "anchor, kind", writtenColumns, rows);
    writeSubjects(m_workspace, anchors);
    transaction.commit();
}

void AlertStore::close(const std::vector<AlertId>& ids) {
    if (ids.empty()) {
        return;
    }
    Connection& connection = m_workspace.connection();
    const auto numbers = pluck(ids, [](AlertId id) { return static_cast<std::int64_t>(id); });
    Transaction transaction(connection);
    m_workspace.nextNumber(revisionCounter);
    connection.execute(
        m_workspace.sql("UPDATE @alerts SET state = ?, closed_at = ? WHERE id IN ? AND closed_at IS NULL"),
        {codeOf(AlertState::Closed), currentTime(), numbers});
    connection.execute(m_workspace.sql("DELETE FROM @alert_subjects WHERE alert_id IN ?"), {numbers});
    transaction.commit();
}

void AlertStore::setState(AlertId id, AlertState state) {
    Transaction transaction(m_workspace.connection());
    m_workspace.nextNumber(revisionCounter);
    m_workspace.connection().execute(
        m_workspace.sql("UPDATE @alerts SET state = ? WHERE id = ? AND closed_at IS NULL"),
        {codeOf(state), static_cast<std::int64_t>(id)});
    transaction.commit();
}

} // namespace chargeonce

#include "app/cli/records.h"

namespace chargeonce::cli {
namespace {

using enum Printout::Align;

bool isKnown(const std::optional<Money>& amount) {
    return amount && amount->currency != Currency();
}

QString timeText(const std::optional<Moment>& moment, const QTimeZone& zone) {
    return moment ? localText(*moment, zone) : QString();
}

} // namespace

QJsonValue toJson(Moment moment) {
    return isoText(moment);
}

QJsonValue toJson(const QString& text) {
    return text.isEmpty() ? QJsonValue() : text;
}

QJsonObject withAmount(QJsonObject object, const std::optional<Money>& amount) {
    object["amount_minor"] = isKnown(amount) ? QJsonValue(qint64{amount->minor}) : QJsonValue();
    object["currency"] = isKnown(amount) ? amount->currency.code() : QJsonValue();
    return object;
}

QString amountText(const std::optional<Money>& amount) {
    return isKnown(amount) ? toText(*amount) : QString();
}

QString idText(AlertId id) {
    return toText(static_cast<std::int64_t>(id));
}

QJsonObject toJson(const Charge& charge) {
    return withAmount({{"id", toText(charge.id)},
                       {"reference", toJson(charge.reference)},
                       {"status", charge.status},
                       {"held_minor", qint64{charge.held().minor}},
                       {"email", toJson(charge.email)},
                       {"method", toJson(charge.paymentMethod())},
                       {"created_at", toJson(charge.createdAt)},
                       {"paid_at", toJson(charge.paidAt)}},
                      charge.amount);
}

QJsonObject toJson(const Order& order) {
    return withAmount({{"id", order.id.text()},
                       {"reference", toJson(order.reference)},
                       {"email", toJson(order.email)},
                       {"status", order.status},
                       {"state", codeOf(order.state)},
                       {"created_at", toJson(order.createdAt)},
                       {"paid_at", toJson(order.paidAt)}},
                      order.total);
}

QJsonObject toJson(const Finding& finding) {
    return withAmount({{"kind", codeOf(finding.kind)},
                       {"severity", codeOf(finding.severity)},
                       {"order_ids", toJson(finding.orderIds)},
                       {"references", toJson(finding.references)},
                       {"customer", toJson(finding.customer)},
                       {"owed_minor", qint64{finding.owedMinor}},
                       {"verdict", finding.advice.verdict},
                       {"cause", toJson(finding.advice.cause)},
                       {"next_step", toJson(finding.advice.nextStep)},
                       {"action", codeOf(finding.advice.action)},
                       {"action_reference", toJson(finding.advice.reference)}},
                      finding.amount);
}

QJsonObject toJson(const Alert& alert) {
    QJsonObject object = toJson(alert.finding);
    object["id"] = idText(alert.id);
    object["state"] = codeOf(alert.state);
    object["raised_at"] = toJson(alert.raisedAt);
    return object;
}

QJsonObject toJson(const AuditEntry& entry) {
    return {{"id", toText(static_cast<std::int64_t>(entry.id))},
            {"at", toJson(entry.at)},
            {"os_user", entry.actor.osUser},
            {"database_login", toJson(entry.actor.databaseLogin)},
            {"action", entry.intent.action},
            {"subject", entry.intent.subject},
            {"reason", toJson(entry.intent.reason)},
            {"finished_at", toJson(entry.finishedAt)},
            {"before", toJson(entry.intent.before)},
            {"outcome", entry.result ? toJson(entry.result->outcome) : QJsonValue()},
            {"after", entry.result ? toJson(entry.result->after) : QJsonValue()}};
}

void printAdvice(const Advice& advice, Printout& text) {
    text.gap();
    text.line(advice.verdict);
    text.line(advice.cause.isEmpty() ? QString() : "Likely cause: " + advice.cause, 2);
    text.line(advice.nextStep.isEmpty() ? QString() : "Next step: " + advice.nextStep, 2);
    text.gap();
}

void printCharges(const std::vector<Charge>& charges, const QTimeZone& zone, Printout& text) {
    std::vector<QStringList> rows;
    rows.reserve(charges.size());
    for (const Charge& charge : charges) {
        rows.push_back({charge.reference.text(), charge.statusLabel(), toText(charge.amount),
                        toText(charge.held()), charge.paymentMethod(), localText(charge.happenedAt(), zone)});
    }
    text.table({{"Charge"}, {"Status"}, {"Amount", Right}, {"Held", Right}, {"Method"}, {"When"}}, rows);
}

void printOrders(const std::vector<Order>& orders, const QTimeZone& zone, Printout& text) {
    std::vector<QStringList> rows;
    rows.reserve(orders.size());
    for (const Order& order : orders) {
        rows.push_back({order.id.text(), order.status, amountText(order.total), order.email.text(),
                        timeText(order.createdAt, zone), timeText(order.paidAt, zone)});
    }
    text.table({{"Order"}, {"Status"}, {"Total", Right}, {"Customer"}, {"Placed"}, {"Paid"}}, rows);
}

void printAuditEntries(const std::vector<AuditEntry>& entries, const QTimeZone& zone, Printout& text) {
    std::vector<QStringList> rows;
    rows.reserve(entries.size());
    for (const AuditEntry& entry : entries) {
        rows.push_back({localText(entry.at, zone), entry.actor.osUser, entry.actor.databaseLogin,
                        entry.intent.action, entry.intent.subject,
                        entry.result ? entry.result->outcome : "unknown", entry.intent.reason});
    }
    text.table({{"When"}, {"User"}, {"Login"}, {"Action"}, {"Subject"}, {"Outcome"}, {"Reason"}}, rows);
}

void printIfMore(bool hasMore, Printout& text) {
    if (hasMore) {
        text.line("Older rows were left out. Raise --limit, or narrow the list with --search.");
    }
}

} // namespace chargeonce::cli

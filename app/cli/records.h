#pragma once

#include "app/cli/terminal.h"
#include "models/domain/charge.h"
#include "models/domain/order.h"
#include "models/findings/alert_store.h"
#include "models/workspace/audit_log.h"

#include <QJsonArray>
#include <QJsonObject>

// The records that several commands print. In JSON every id is a string, since many readers would round
// a 64-bit number, and what is not known is null.
namespace chargeonce::cli {

QJsonValue toJson(Moment moment);
QJsonValue toJson(const QString& text);
template <class Tag>
QJsonValue toJson(const TextId<Tag>& id) {
    return toJson(id.text());
}
QJsonObject toJson(const Charge& charge);
QJsonObject toJson(const Order& order);
QJsonObject toJson(const Finding& finding);
QJsonObject toJson(const Alert& alert);
QJsonObject toJson(const AuditEntry& entry);

template <class Record>
QJsonValue toJson(const std::optional<Record>& record) {
    return record ? QJsonValue(toJson(*record)) : QJsonValue();
}
template <class Record>
QJsonArray toJson(const std::vector<Record>& records) {
    QJsonArray array;
    for (const Record& record : records) {
        array.append(toJson(record));
    }
    return array;
}

/// Adds "amount_minor" and "currency".
QJsonObject withAmount(QJsonObject object, const std::optional<Money>& amount);
/// Empty where there is no amount.
QString amountText(const std::optional<Money>& amount);
QString idText(AlertId id);

void printAdvice(const Advice& advice, Printout& text);
void printCharges(const std::vector<Charge>& charges, const QTimeZone& zone, Printout& text);
void printOrders(const std::vector<Order>& orders, const QTimeZone& zone, Printout& text);
void printAuditEntries(const std::vector<AuditEntry>& entries, const QTimeZone& zone, Printout& text);
/// Says so if a list was cut short by --limit.
void printIfMore(bool hasMore, Printout& text);

} // namespace chargeonce::cli

#include "models/files/review_json.h"

#include "models/reconcile/reconciliation.h"

#include <QJsonArray>

namespace chargeonce {
namespace {

QJsonValue whole(std::int64_t number) {
    return qint64{number};
}

QJsonValue minorOrNull(const std::optional<Money>& money) {
    return money ? whole(money->minor) : QJsonValue();
}

template <class Range, class Describe>
QJsonArray arrayOf(const Range& records, const Describe& describe) {
    QJsonArray array;
    for (const auto& record : records) {
        array.append(describe(record));
    }
    return array;
}

QJsonObject moneyJson(const CurrencyTotals& totals) {
    return {{"currency", totals.currency.code()},
            {"charges", whole(totals.charges)},
            {"gross_minor", whole(totals.gross.minor)},
            {"fees_minor", whole(totals.fees.minor)},
            {"split_shares_minor", whole(totals.splitShares.minor)},
            {"refunds_minor", whole(totals.refunds.minor)},
            {"lost_disputes_minor", whole(totals.lostDisputes.minor)},
            {"net_minor", whole(totals.net.minor)},
            {"fulfilled_orders", whole(totals.fulfilledOrders)},
            {"fulfilled_minor", whole(totals.fulfilled.minor)}};
}

QJsonObject totalsJson(const Reconciliation& review, const CurrencyTotals& totals) {
    QJsonObject json = moneyJson(totals);
    for (const auto& [name, amount] : {std::pair("fees_minor", totals.fees),
                                       {"refunds_minor", totals.refunds},
                                       {"lost_disputes_minor", totals.lostDisputes}}) {
        if (review.isUnlisted(amount)) {
            json[name] = QJsonValue();
        }
    }
    json["settled_minor"] = minorOrNull(totals.settled);
    json["to_settle_minor"] = minorOrNull(totals.toSettle);
    json["left_over_minor"] = whole(totals.leftOver().minor);
    json["bridge"] = arrayOf(totals.bridge, [](const BridgeStep& step) {
        return QJsonObject{{"line", codeOf(step.line)},
                           {"count", whole(step.count)},
                           {"amount_minor", whole(step.amount.minor)}};
    });
    return json;
}

QJsonObject groupJson(const GroupTotal& total) {
    return {{"group", codeOf(total.group)},
            {"currency", total.amount.currency.code()},
            {"count", whole(total.count)},
            {"amount_minor", whole(total.amount.minor)},
            {"explained", whole(total.explained)}};
}

QJsonObject signOffJson(const SignOff& signOff) {
    return {{"by", signOff.remark.by.osUser},
            {"at", isoText(signOff.remark.at)},
            {"reason", signOff.remark.text},
            {"totals", arrayOf(signOff.totals, moneyJson)},
            {"changed_rows", whole(signOff.changeCount)},
            {"changes", arrayOf(signOff.changes, [](const RowChange& change) {
                 return QJsonObject{
                     {"subject", change.subject}, {"before", change.before}, {"after", change.after}};
             })}};
}

} // namespace

QJsonObject toJson(const Reconciliation& review) {
    const auto sourceJson = [](const ReviewSource& source) {
        return QJsonObject{{"name", source.name}, {"freshness", source.freshness}};
    };
    return {{"shop", review.shopName},
            {"mode", codeOf(review.mode)},
            {"from", review.request.firstDay.toString(Qt::ISODate)},
            {"to", review.request.lastDay.toString(Qt::ISODate)},
            {"timezone", QString::fromUtf8(review.zone.id())},
            {"file_timezone",
             review.fileZone ? QJsonValue(QString::fromUtf8(review.fileZone->id())) : QJsonValue()},
            {"made_at", isoText(review.madeAt)},
            {"verdict", review.verdict()},
            {"sources", arrayOf(review.sources, sourceJson)},
            {"not_checked", QJsonArray::fromStringList(review.notChecked + review.notes)},
            {"gaps", QJsonArray::fromStringList(review.notChecked)},
            {"totals", arrayOf(review.totals, std::bind_front(totalsJson, std::cref(review)))},
            {"groups", arrayOf(review.groups, groupJson)},
            {"settlement_coverage", codeOf(review.settlements.coverage)},
            {"sign_off", review.signOff ? signOffJson(*review.signOff) : QJsonValue()}};
}

} // namespace chargeonce

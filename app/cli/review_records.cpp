#include "app/cli/review_records.h"

#include "app/cli/records.h"
#include "models/core/collections.h"
#include "models/files/review_json.h"
#include "models/items/table_row.h"

namespace chargeonce::cli {
namespace {

using enum Printout::Align;

QJsonObject remarkJson(const Remark& remark) {
    return {{"reason", remark.text}, {"by", remark.by.osUser}, {"at", toJson(remark.at)}};
}

QString noteOn(const ReviewRow& row) {
    const QString note = row.explanation ? "Explained: " + row.explanation->text : row.note;
    return (QStringList{note} + toTexts(pluck(row.alertRemarks, &Remark::text))).join(' ');
}

QJsonObject rowJson(const ReviewRow& row) {
    QJsonArray remarks;
    for (const Remark& remark : row.alertRemarks) {
        remarks.append(remarkJson(remark));
    }
    return withAmount(
        {{"group", codeOf(row.group)},
         {"kind", row.isCharge ? "charge" : "order"},
         {"at", toJson(row.at)},
         {"transaction_id", row.transaction ? QJsonValue(toText(*row.transaction)) : QJsonValue()},
         {"reference", toJson(row.reference)},
         {"order_ids", QJsonArray::fromStringList(toTexts(row.orderIds))},
         {"email", toJson(row.email)},
         {"note", toJson(row.note)},
         {"tied_by_hand", row.isTiedByHand},
         {"remarks", remarks},
         {"explanation", row.explanation ? QJsonValue(remarkJson(*row.explanation)) : QJsonValue()}},
        row.amount);
}

void printTotals(const Reconciliation& review, const CurrencyTotals& totals, Printout& text) {
    const auto less = [&](Money amount) {
        return review.isUnlisted(amount) ? "not checked" : toText(Money{-amount.minor, amount.currency});
    };
    std::vector<QStringList> rows{
        {labelOf(Measure::FulfilledOrders), groupedText(totals.fulfilledOrders), toText(totals.fulfilled)}};
    for (const BridgeStep& step : totals.bridge) {
        rows.push_back({"  " + labelOf(step.line), groupedText(step.count), toText(step.amount)});
    }
    rows.push_back({labelOf(Measure::Gross), groupedText(totals.charges), toText(totals.gross)});
    for (const Measure measure : totals.deductions()) {
        rows.push_back({"  " + labelOf(measure), "", less(totals.amountOf(measure))});
    }
    rows.push_back({labelOf(Measure::Net), "", toText(totals.net)});
    if (totals.settled && totals.toSettle) {
        rows.push_back({"Settled", "", toText(*totals.settled)});
        rows.push_back({"Still to settle", "", toText(*totals.toSettle)});
    }
    text.table({{totals.currency.code()}, {"Count", Right}, {"Amount", Right}}, rows);
}

void printRows(const Reconciliation& review, const Page<ReviewRow>& page, Printout& text) {
    std::vector<QStringList> rows;
    rows.reserve(page.rows.size());
    for (const ReviewRow& row : page.rows) {
        rows.push_back(
            {localText(row.at, review.zone), labelOf(row.group), amountText(row.amount),
             row.reference.isEmpty() && row.transaction ? toText(*row.transaction) : row.reference.text(),
             toTexts(row.orderIds).mid(0, 3).join(", "), noteOn(row)});
    }
    text.table({{"When"}, {"Group"}, {"Amount", Right}, {"Reference"}, {"Orders"}, {"Note"}}, rows);
    printIfMore(page.next.has_value(), text);
}

void printSignOff(const Reconciliation& review, Printout& text) {
    const SignOff& signOff = *review.signOff;
    text.gap();
    text.line(fill("Signed off by %1 on %2: %3", signOff.remark.by.osUser,
                   localText(signOff.remark.at, review.zone), signOff.remark.text));
    if (signOff.changeCount == 0) {
        text.line(review.unchangedText());
        return;
    }
    for (const CurrencyTotals& totals : signOff.totals) {
        text.line(fill("Then: %1 gross, %2 net.", totals.gross, totals.net));
    }
    text.line(fill("Changed since: %1.", counted(signOff.changeCount, "row")));
    std::vector<QStringList> rows;
    rows.reserve(signOff.changes.size());
    for (const RowChange& change : signOff.changes) {
        rows.push_back({change.subject, change.before.isEmpty() ? "Not there" : change.before,
                        change.after.isEmpty() ? "Gone" : change.after});
    }
    text.table({{"Row"}, {"At sign-off"}, {"Now"}}, rows);
}

} // namespace

void tellReview(const Reconciliation& review, const Page<ReviewRow>& rows, Report& report) {
    Printout& text = report.text;
    text.line(fill("%1 to %2: %3", dayText(review.period.from, review.zone),
                   dayText(review.period.to - 1us, review.zone), review.verdict()));
    for (const CurrencyTotals& totals : review.totals) {
        printTotals(review, totals, text);
    }
    std::vector<QStringList> groups;
    groups.reserve(review.groups.size());
    for (const GroupTotal& total : review.groups) {
        groups.push_back({labelOf(total.group), groupedText(total.count), amountText(total.amount)});
    }
    text.table({{"Group"}, {"Count", Right}, {"Amount", Right}}, groups);
    printRows(review, rows, text);
    QStringList payoutProblems;
    for (const Payout& payout : review.settlements.payouts) {
        payoutProblems += payout.problems;
    }
    text.list("Payouts that do not add up:", payoutProblems);
    if (review.signOff) {
        printSignOff(review, text);
    }
    text.gap();
    for (const ReviewSource& source : review.sources) {
        text.line(fill("%1: %2", source.name, source.freshness));
    }
    text.line(review.settlements.isNotChecked() ? QString() : review.settlements.note);
    report.listNotChecked(review.notChecked, review.notes);

    QJsonArray listed;
    for (const ReviewRow& row : rows.rows) {
        listed.append(rowJson(row));
    }
    report.json = chargeonce::toJson(review);
    report.json["rows"] = listed;
    report.json["has_more"] = rows.next.has_value();
    report.json["payout_problems"] = QJsonArray::fromStringList(payoutProblems);
}

} // namespace chargeonce::cli

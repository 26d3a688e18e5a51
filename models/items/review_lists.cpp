#include "models/items/review_lists.h"

#include "models/items/memory_reader.h"

namespace chargeonce {
namespace {

CellValue unlessEmpty(const QString& text) {
    return text.isEmpty() ? CellValue() : CellValue(text);
}

} // namespace

Tone toneOf(Group group) {
    if (isException(group)) {
        return group == Group::PossibleDuplicate || group == Group::RefundedButFulfilled ? Tone::Warning
                                                                                         : Tone::Danger;
    }
    if (group == Group::Matched) {
        return Tone::Good;
    }
    return group == Group::NotChecked ? Tone::Warning : Tone::Neutral;
}

Standing standingOf(const ReviewRow& row) {
    return {labelOf(row.group), row.explanation ? Tone::Neutral : toneOf(row.group)};
}

Standing standingOf(const Payout& payout) {
    if (!payout.addsUp()) {
        return {"Does not add up", Tone::Danger};
    }
    if (payout.settlement.hasFailed()) {
        return {"Failed", Tone::Danger};
    }
    return payout.settlement.isPaid() ? Standing{"Paid", Tone::Good} : Standing{"On its way", Tone::Info};
}

QString subjectOf(const ReviewRow& row) {
    if (!row.isCharge && !row.orderIds.empty()) {
        return fill("Order %1", row.orderIds.front());
    }
    return row.reference.isEmpty() && row.transaction ? fill("Transaction %1", *row.transaction)
                                                      : row.reference.text();
}

std::vector<TableColumn> reviewColumns() {
    return {{"Payment or order", 0, ColumnStyle::Strong, "Customer"},
            {"Group", 196},
            {"Paid", 122, ColumnStyle::Muted, "Order"},
            {"Amount", 128, ColumnStyle::Figure, "Review"}};
}

PageReader reviewReader(const Reconciliation& review, const RowFilter& filter) {
    return [review, filter](Session& /*session*/, const PageRequest& request) {
        return toRows(review.rows(filter, request), [](const ReviewRow& row) {
            const QString orders = row.isCharge && !row.orderIds.empty()
                                       ? "Order " + toTexts(row.orderIds).join(", ")
                                       : QString();
            const char* byHand = row.isTiedByHand ? "Tied by hand" : "";
            return TableRow{row.key,
                            {{subjectOf(row), unlessEmpty(row.email.text())},
                             {standingOf(row)},
                             {row.at, unlessEmpty(orders)},
                             {row.share.currency == Currency() ? CellValue() : CellValue(row.share),
                              unlessEmpty(row.explanation ? "Explained" : byHand)}}};
        });
    };
}

std::vector<TableColumn> payoutColumns() {
    return {{"Date", 0, ColumnStyle::Strong, "Settlement"},
            {"Status", 150},
            {"Charges", 84, ColumnStyle::Figure},
            {"Deductions", 116, ColumnStyle::Figure},
            {"Paid out", 136, ColumnStyle::Figure}};
}

PageReader payoutReader(const std::vector<Payout>& payouts, const QTimeZone& zone) {
    return readerOver(payouts, [zone](const Payout& payout) {
        const Settlement& settlement = payout.settlement;
        return TableRow{toText(settlement.id),
                        {{dayText(settlement.settledAt, zone), toText(settlement.id)},
                         {standingOf(payout)},
                         {groupedText(payout.transactions)},
                         {payout.deductions().minor == 0 ? CellValue() : CellValue(payout.deductions())},
                         {settlement.hasTotals ? CellValue(settlement.paidOut) : CellValue()}}};
    });
}

std::vector<TableColumn> settledChargeColumns() {
    return {{"Reference", 0, ColumnStyle::Code},
            {"Fee", 104, ColumnStyle::Figure},
            {"Amount", 124, ColumnStyle::Figure}};
}

PageReader settledChargeReader(const Settlement& settlement) {
    return [settlement](Session& session, const PageRequest& request) {
        return toRows(listPayoutCharges(session, settlement, request), [](const SettledCharge& charge) {
            return TableRow{toText(charge.id), {{charge.reference.text()}, {charge.fees}, {charge.amount}}};
        });
    };
}

std::vector<TableColumn> standingColumns() {
    return {{"Reference", 0, ColumnStyle::Code},
            {"Paid", 122, ColumnStyle::Muted},
            {"Payout", 96, ColumnStyle::Muted},
            {"Fee", 104, ColumnStyle::Figure},
            {"Net", 128, ColumnStyle::Figure}};
}

PageReader standingReader(Period period, Currency currency, SettlementStanding standing) {
    return [=](Session& session, const PageRequest& request) {
        return toRows(listChargesByStanding(session, period, currency, standing, request),
                      [](const SettledCharge& charge) {
                          return TableRow{
                              toText(charge.id),
                              {{charge.reference.text()},
                               {charge.paidAt},
                               {charge.settlement ? CellValue(toText(*charge.settlement)) : CellValue()},
                               {charge.fees},
                               {charge.net}}};
                      });
    };
}

std::vector<TableColumn> changeColumns() {
    return {
        {"Payment or order", 230, ColumnStyle::Strong}, {"At sign-off", 0, ColumnStyle::Muted}, {"Now", 0}};
}

PageReader changeReader(const std::vector<RowChange>& changes) {
    return readerOver(changes, [](const RowChange& change) {
        const auto orElse = [](const QString& text, const char* absent) {
            return text.isEmpty() ? QString(absent) : text;
        };
        return TableRow{
            change.key,
            {{change.subject}, {orElse(change.before, "Not there")}, {orElse(change.after, "Gone")}}};
    });
}

} // namespace chargeonce

#include "ui/reconcile/review_summary.h"

#include "models/core/collections.h"
#include "models/items/review_lists.h"
#include "ui/charts/daily_chart.h"
#include "ui/evidence/gaps_and_notes.h"
#include "ui/reconcile/ledger.h"
#include "ui/reconcile/period_picker.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QGridLayout>

namespace chargeonce {
namespace {

/// A card whose ledger lines up with its heading, though the lines have padding of their own.
Card* makeLedgerCard(const QString& title, Ledger* ledger, const QString& footnote = {}) {
    auto* card = new Card;
    card->setAccessibleName(title);
    card->body()->setContentsMargins(theme::gap, theme::padding, theme::gap, theme::wideGap);
    card->body()->setSpacing(theme::gap);
    const auto addWords = [card](QLabel* label) {
        label->setContentsMargins(theme::gap, 0, theme::gap, 0);
        card->body()->addWidget(label);
    };
    addWords(makeLabel(title, TextStyle::Heading));
    card->body()->addWidget(ledger);
    if (!footnote.isEmpty()) {
        addWords(makeParagraph(footnote, TextStyle::Caption));
    }
    card->body()->addStretch();
    return card;
}

Ledger::Line lineOf(Measure measure, const CurrencyTotals& totals, const SummaryLinks& open) {
    const Money amount = totals.amountOf(measure);
    const bool takesAway = contains(totals.deductions(), measure);
    return {.label = labelOf(measure),
            .figure = signedText(takesAway ? negated(amount) : amount),
            .name = "total." + codeOf(measure),
            .open = [=, currency = totals.currency] {
                open.rows(labelOf(measure), {.currency = currency, .measure = measure});
            }};
}

Ledger::Line grossLine(const CurrencyTotals& totals, const SummaryLinks& open) {
    Ledger::Line line = lineOf(Measure::Gross, totals, open);
    line.caption = groupedText(totals.charges);
    line.isTotal = true;
    return line;
}

Card* makeStatement(const Reconciliation& review, const CurrencyTotals& totals, const SummaryLinks& open) {
    auto* ledger = new Ledger;
    ledger->add(grossLine(totals, open));
    for (const Measure measure : totals.deductions()) {
        ledger->add(review.isUnlisted(totals.amountOf(measure))
                        ? Ledger::Line{.label = labelOf(measure), .figure = "Not checked"}
                        : lineOf(measure, totals, open));
    }
    ledger->addRule();
    Ledger::Line net = lineOf(Measure::Net, totals, open);
    net.isTotal = true;
    ledger->add(net);
    const SettlementTotal* settled = review.settlements.totalIn(totals.currency);
    if (settled == nullptr) {
        return makeLedgerCard("From gross to net", ledger, review.settlements.note);
    }
    ledger->addRule();
    const auto addStanding = [&](SettlementStanding standing, Money amount, std::int64_t count) {
        ledger->add({.label = labelOf(standing),
                     .figure = signedText(amount),
                     .caption = groupedText(count),
                     .name = "total." + codeOf(standing),
                     .open = [open, standing, amount] { open.settlements(amount.currency, standing); }});
    };
    addStanding(SettlementStanding::Settled, settled->settled, settled->settledCharges);
    addStanding(SettlementStanding::ToSettle, settled->toSettle, settled->toSettleCharges);
    if (settled->reversedCharges > 0) {
        addStanding(SettlementStanding::Reversed, settled->reversed, settled->reversedCharges);
    }
    return makeLedgerCard(
        "From gross to the bank", ledger,
        fill("Settled after fees%1. Paystack deducts refunds and disputes from later payouts.",
             totals.splitShares.minor == 0 ? "" : " and split shares"));
}

Card* makeBridge(const CurrencyTotals& totals, const SummaryLinks& open) {
    auto* ledger = new Ledger;
    Ledger::Line orders = lineOf(Measure::FulfilledOrders, totals, open);
    orders.caption = groupedText(totals.fulfilledOrders);
    orders.isTotal = true;
    ledger->add(orders);
    for (const BridgeStep& step : totals.bridge) {
        ledger->add({.label = labelOf(step.line),
                     .figure = (step.amount.minor > 0 ? "+" : "") + signedText(step.amount),
                     .caption = groupedText(step.count),
                     .name = "bridge." + codeOf(step.line),
                     .open = [open, line = step.line, currency = totals.currency] {
                         open.rows(labelOf(line), {.currency = currency, .line = line});
                     }});
    }
    const Money leftOver = totals.leftOver();
    if (leftOver.minor != 0) {
        ledger->add({.label = "Not explained", .figure = signedText(leftOver), .tone = Tone::Danger});
    }
    ledger->addRule();
    Ledger::Line gross = grossLine(totals, open);
    gross.name = "bridge.gross";
    ledger->add(gross);
    return makeLedgerCard("From orders to gross", ledger, leftOver.minor == 0 ? "Nothing is left over." : "");
}

Card* makeGroups(const Reconciliation& review, Currency currency, const SummaryLinks& open) {
    auto* ledger = new Ledger;
    for (const GroupTotal& total : review.groups) {
        if (total.amount.currency != currency) {
            continue;
        }
        const QString count = groupedText(total.count);
        ledger->add({.label = labelOf(total.group),
                     .figure = signedText(total.amount),
                     .caption = total.explained > 0
                                    ? fill("%1 of %2 explained", groupedText(total.explained), count)
                                    : count,
                     .tone = total.explained == total.count ? Tone::Neutral : toneOf(total.group),
                     .name = "group." + codeOf(total.group),
                     .open = [open, currency, group = total.group] {
                         open.rows(labelOf(group), {.currency = currency, .group = group});
                     }});
    }
    return makeLedgerCard("Where each one stands", ledger,
                          "Charges, and fulfilled orders that have none in this period.");
}

Card* makeChartCard(const Reconciliation& review, Currency currency, const SummaryLinks& open) {
    auto* chart = new DailyChart(filtered(
        review.days, [currency](const DayTotal& total) { return total.gross.currency == currency; }));
    chart->setMinimumHeight(170);
    QObject::connect(chart, &DailyChart::dayChosen, chart, [open, currency](QDate day) {
        open.rows(daysText(day, day), {.currency = currency, .day = day});
    });
    auto* card = new Card("Day by day");
    card->body()->setSpacing(theme::tightGap);
    card->body()->addWidget(chart, 1);
    return card;
}

Card* makeSources(const Reconciliation& review) {
    auto* facts = new Facts(review.zone);
    facts->add("Period", fill("%1, in %2 time", daysText(review.request.firstDay, review.request.lastDay),
                              QString::fromUtf8(review.zone.id())));
    for (const ReviewSource& source : review.sources) {
        facts->add(source.name, source.freshness);
    }
    facts->add("Reviewed", review.madeAt);
    auto* card = new Card("Sources");
    card->body()->addWidget(facts);
    return card;
}

} // namespace

QWidget* makeReviewSummary(const Reconciliation& review, const CurrencyTotals* totals,
                           const SummaryLinks& open) {
    auto* content = new QWidget;
    QVBoxLayout* cards = makeColumn(content, theme::padding);
    cards->setContentsMargins(theme::pageMargin, 0, theme::pageMargin, theme::pageMargin);
    if (!review.notChecked.isEmpty() || !review.notes.isEmpty()) {
        auto* card = new Card("Not checked");
        card->setObjectName("reviewNotChecked");
        addGapsAndNotes(*card->body(), review.notChecked, review.notes);
        cards->addWidget(card);
    }
    if (totals != nullptr) {
        auto* grid = new QGridLayout;
        grid->setSpacing(theme::padding);
        grid->addWidget(makeStatement(review, *totals, open), 0, 0);
        grid->addWidget(makeChartCard(review, totals->currency, open), 0, 1);
        grid->addWidget(makeGroups(review, totals->currency, open), 1, 0);
        grid->addWidget(makeBridge(*totals, open), 1, 1);
        grid->setColumnStretch(0, 5);
        grid->setColumnStretch(1, 6);
        cards->addLayout(grid);
    }
    cards->addWidget(makeSources(review));
    cards->addStretch();
    return content;
}

} // namespace chargeonce

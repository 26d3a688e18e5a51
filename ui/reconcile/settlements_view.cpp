#include "ui/reconcile/settlements_view.h"

#include "models/items/review_lists.h"
#include "ui/evidence/trail_pane.h"
#include "ui/lists/list_panel.h"
#include "ui/pages/page_parts.h"
#include "ui/reconcile/ledger.h"
#include "ui/shell/navigator.h"
#include "ui/theme/icons.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/state_view.h"

namespace chargeonce {

SettlementsView::SettlementsView(ShopWatch& watch, Navigator& navigator)
    : m_zone(watch.zone()), m_scope(makeChoice("List to show", "settlementScope")),
      m_lists(new QStackedWidget), m_byStanding(new ListPanel(watch.workers(), standingColumns(), "charge")),
      m_payouts(new ListPanel(watch.workers(), payoutColumns(), "payout", theme::rowHeight + theme::wideGap)),
      m_charges(new ListPanel(watch.workers(), settledChargeColumns(), "transaction")),
      m_statement(makeColumn(nullptr, theme::gap, theme::padding)), m_states(new StateView(m_lists)) {
    auto* trail = new TrailPane(watch, navigator);
    trail->clear();
    m_scope->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_byStanding->setEmptyState({theme::icon("card"), "No such charges", {}});
    m_lists->addWidget(makePayouts(navigator));
    m_lists->addWidget(makeListAndDetail(m_byStanding, 720, trail, 400));
    makeColumn(this, 0)->addWidget(m_states);

    connect(m_scope, &QComboBox::currentIndexChanged, this, &SettlementsView::showChosenList);
    connect(m_byStanding, &ListPanel::cameUpEmpty, trail, &TrailPane::clear);
    connect(m_byStanding->table(), &RecordTable::rowChosen, trail, [trail](const TableRow& row) {
        const Reference& reference = std::any_cast<const SettledCharge&>(row.record).reference;
        trail->showSubject({.title = reference.text(), .reference = reference});
    });
}

QWidget* SettlementsView::makePayouts(Navigator& navigator) {
    auto* detail = new QWidget;
    QVBoxLayout* column = makeColumn(detail, 0);
    column->addLayout(m_statement);
    column->addWidget(makeDivider());
    column->addWidget(m_charges, 1);
    m_charges->setEmptyState({theme::icon("card"), "Paystack lists no transactions for it", {}});
    m_charges->table()->setAccessibleDescription("Press Enter or double-click to look a transaction up.");

    connect(m_payouts->table(), &RecordTable::rowChosen, this,
            [this](const TableRow& row) { showPayout(std::any_cast<const Payout&>(row.record)); });
    connect(m_charges->table(), &RecordTable::activated, &navigator, [&navigator](const QModelIndex& index) {
        emit navigator.lookupRequested(index.siblingAtColumn(0).data().toString());
    });
    return makeListAndDetail(m_payouts, 650, detail, 470);
}

QWidget* SettlementsView::filters() const {
    return m_scope;
}

void SettlementsView::setReview(const SettlementReview& review, Period period) {
    const QSignalBlocker silence(m_scope);
    const QString chosen = period == m_period ? m_scope->currentText() : QString();
    m_review = review;
    m_period = period;
    m_standings.clear();
    m_scope->clear();
    m_scope->addItem("Payouts");
    for (const SettlementTotal& total : review.totals) {
        for (const auto& standing : namesOf(SettlementStanding{})) {
            m_standings.emplace_back(total.currency, standing.value);
            m_scope->addItem(review.totals.size() > 1 ? fill("%1, %2", standing.label, total.currency.code())
                                                      : standing.label);
        }
    }
    m_scope->setCurrentText(chosen);
    showChosenList();
}

void SettlementsView::showCharges(Currency currency, SettlementStanding standing) {
    const auto found = std::ranges::find(m_standings, std::pair(currency, standing));
    m_scope->setCurrentIndex(1 + static_cast<int>(found - m_standings.begin()));
}

void SettlementsView::showChosenList() {
    const int position = m_scope->currentIndex();
    m_lists->setCurrentIndex(position > 0 ? 1 : 0);
    m_states->showContent();
    if (m_review.coverage != SettlementCoverage::Checked) {
        m_states->showEmpty(theme::icon(m_review.isNotChecked() ? Tone::Warning : Tone::Info),
                            labelOf(m_review.coverage), m_review.note);
    } else if (position > 0) {
        const auto& [currency, standing] = m_standings.at(static_cast<std::size_t>(position - 1));
        m_byStanding->setReader(standingReader(m_period, currency, standing));
    } else if (m_review.payouts.empty()) {
        m_states->showEmpty(theme::icon("swap"), "No payouts",
                            "Paystack made none in this period, and none since that carries its charges.");
    } else {
        m_payouts->setReader(payoutReader(m_review.payouts, m_zone));
    }
}

void SettlementsView::showPayout(const Payout& payout) {
    const Settlement& settlement = payout.settlement;
    clearLayout(m_statement);
    QLabel* title =
        makeElidedLabel(fill("Payout of %1", dayText(settlement.settledAt, m_zone)), TextStyle::Heading);
    title->setContentsMargins(theme::gap, 0, 0, 0);
    m_statement->addWidget(title);
    if (!payout.addsUp() || settlement.hasFailed()) {
        auto* banner = new Banner("payoutProblems");
        banner->showMessage(Tone::Danger, {},
                            payout.addsUp() ? "It did not reach the bank. Ask Paystack to pay it again."
                                            : payout.problems.join(' '));
        m_statement->addWidget(banner);
    }
    auto* ledger = new Ledger;
    ledger->add({.label = "Transactions",
                 .figure = signedText(payout.gross),
                 .caption = groupedText(payout.transactions)});
    ledger->add({.label = "Fees", .figure = signedText(negated(payout.fees))});
    if (payout.splitShares) {
        ledger->add({.label = "Split shares", .figure = signedText(negated(*payout.splitShares))});
    }
    ledger->add({.label = "Deductions",
                 .figure = signedText(negated(payout.deductions())),
                 .caption = "refunds and chargebacks"});
    if (payout.difference().minor != 0) {
        ledger->add(
            {.label = "Not explained", .figure = signedText(payout.difference()), .tone = Tone::Danger});
    }
    ledger->addRule();
    ledger->add({.label = settlement.isPaid() ? "Paid to the bank" : "Due to the bank",
                 .figure = settlement.hasTotals ? signedText(settlement.paidOut) : "Not stated yet",
                 .isTotal = true});
    if (payout.ofPeriod != payout.net()) {
        ledger->add({.label = "From this period's charges",
                     .figure = signedText(payout.ofPeriod),
                     .caption = payout.splitShares ? "net" : "after fees"});
    }
    m_statement->addWidget(ledger);
    m_charges->setReader(settledChargeReader(settlement));
}

} // namespace chargeonce

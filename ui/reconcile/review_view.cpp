#include "ui/reconcile/review_view.h"

#include "models/items/table_row.h"
#include "models/reconcile/review_actions.h"
#include "ui/reconcile/period_picker.h"
#include "ui/reconcile/review_rows_view.h"
#include "ui/reconcile/review_summary.h"
#include "ui/reconcile/settlements_view.h"
#include "ui/reconcile/sign_off_view.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/tabs.h"

#include <QScrollArea>
#include <QScrollBar>
#include <QStackedWidget>

namespace chargeonce {
namespace {

std::int64_t troubledPayouts(const Reconciliation& review) {
    return std::ranges::count_if(review.settlements.payouts, [](const Payout& payout) {
        return !payout.addsUp() || payout.settlement.hasFailed();
    });
}

QString labelWithCount(const QString& label, std::int64_t count, const QString& what) {
    return count > 0 ? fill("%1 · %2 %3", label, groupedText(count), what) : label;
}

} // namespace

ReviewView::ReviewView(ShopWatch& watch, Navigator& navigator)
    : m_usualCurrency(watch.profile().orders.defaultCurrency), m_verdict(new Banner("reviewVerdict")),
      m_signOff(makeButton("Sign off", "signOff", ButtonKind::Secondary, "check")),
      m_tabs(new Tabs({"Summary", "Rows", "Settlements", "Sign-off"}, "reviewTab")),
      m_currency(makeChoice("Currency", "reviewCurrency")), m_views(new QStackedWidget),
      m_summary(makeScrollArea(new QWidget)), m_rows(new ReviewRowsView(watch, navigator)),
      m_settlements(new SettlementsView(watch, navigator)), m_signedOff(new SignOffView(watch)) {
    m_verdict->addButton(m_signOff);
    m_summary->setAccessibleName("Summary");
    QHBoxLayout* bar = makeRow();
    bar->addWidget(m_tabs);
    bar->addStretch();
    bar->addWidget(m_currency);
    bar->addWidget(m_rows->filters());
    bar->addWidget(m_settlements->filters());
    QVBoxLayout* head = makeColumn(nullptr, theme::wideGap);
    head->setContentsMargins(theme::pageMargin, 0, theme::pageMargin, theme::wideGap);
    head->addWidget(m_verdict);
    head->addLayout(bar);
    // In the order of `Tab`.
    for (QWidget* view : std::initializer_list<QWidget*>{m_summary, m_rows, m_settlements, m_signedOff}) {
        m_views->addWidget(view);
    }
    QVBoxLayout* column = makeColumn(this, 0);
    column->addLayout(head);
    column->addWidget(m_views, 1);

    connect(m_tabs, &Tabs::currentChanged, this, &ReviewView::showTab);
    connect(m_currency, &QComboBox::currentIndexChanged, this, &ReviewView::showSummary);
    connect(m_signOff, &QPushButton::clicked, this, &ReviewView::signOffRequested);
    connect(m_rows, &ReviewRowsView::reviewChanged, this, &ReviewView::reviewChanged);
    connect(m_signedOff, &SignOffView::changeOpened, this, [this](const QString& search) {
        m_rows->search(search);
        m_tabs->setCurrent(Rows);
    });
}

void ReviewView::setReview(const Reconciliation& review) {
    const bool isSamePeriod = m_review && m_review->period == review.period;
    m_review = review;
    if (!isSamePeriod || (m_tabs->current() == SinceSignOff && !review.signOff)) {
        m_tabs->setCurrent(Summary);
        m_summary->verticalScrollBar()->setValue(0);
    }
    m_rows->setReview(review);
    m_settlements->setReview(review.settlements, review.period);
    m_tabs->setLabel(Rows, labelWithCount("Rows", review.unexplainedCount(), "to explain"));
    m_tabs->setLabel(Settlements, labelWithCount("Settlements", troubledPayouts(review), "to query"));
    m_tabs->setShown(SinceSignOff, review.signOff.has_value());
    if (review.signOff) {
        m_tabs->setLabel(SinceSignOff, labelWithCount("Sign-off", review.signOff->changeCount, "changed"));
        m_signedOff->setReview(review);
    }
    showVerdict();
    showCurrencies();
    showSummary();
    showTab();
}

void ReviewView::showProgress(const QString& activity) {
    m_verdict->showMessage(Tone::Neutral, "Bringing this review up to date",
                           activity.isEmpty() ? "Starting" : activity);
    m_signOff->setEnabled(false);
}

void ReviewView::showOutOfDate(const QString& why) {
    m_verdict->showMessage(
        Tone::Warning,
        fill("This review is from %1, and may be out of date", localText(m_review->madeAt, m_review->zone)),
        why);
}

void ReviewView::showVerdict() {
    const Reconciliation& review = *m_review;
    const QString obstacle = signOffObstacle(review);
    const std::int64_t payouts = troubledPayouts(review);
    const bool hasChanged = review.signOff && review.signOff->changeCount > 0;
    QStringList details;
    if (review.signOff) {
        const Remark& remark = review.signOff->remark;
        details.append(fill("Signed off by %1 on %2.", remark.by.osUser, dayText(remark.at, review.zone)));
    }
    if (hasChanged) {
        details.append(fill("%1 changed since.", counted(review.signOff->changeCount, "row")));
    }
    if (const std::int64_t failed = payouts - review.wrongPayoutCount(); failed > 0) {
        details.append(fill("%1 failed.", counted(failed, "payout")));
    }
    if (!obstacle.isEmpty()) {
        details.append(review.notChecked.isEmpty()
                           ? obstacle
                           : "Not everything could be checked, so this period cannot be signed off.");
    } else if (!review.signOff) {
        details.append(review.unexplainedCount() > 0
                           ? "Repair or explain each exception, then sign the period off."
                           : "The period is ready to be signed off.");
    }
    const bool isSettled =
        review.unexplainedCount() == 0 && review.notChecked.isEmpty() && payouts == 0 && !hasChanged;
    m_verdict->showMessage(
        isSettled ? Tone::Good : Tone::Warning,
        fill("%1: %2", daysText(review.request.firstDay, review.request.lastDay), review.verdict()),
        details.join(' '));
    m_signOff->setText(review.signOff ? "Sign off again" : "Sign off");
    m_signOff->setVisible(!review.signOff || hasChanged);
    m_signOff->setToolTip(plainToolTip(obstacle));
    m_signOff->setEnabled(obstacle.isEmpty());
}

void ReviewView::showCurrencies() {
    const QSignalBlocker silence(m_currency);
    const QString before = m_currency->currentText();
    m_currency->clear();
    for (const CurrencyTotals& totals : m_review->totals) {
        m_currency->addItem(totals.currency.code(), totals.currency.code());
    }
    m_currency->setCurrentText(m_usualCurrency.code());
    m_currency->setCurrentText(before);
}

void ReviewView::showSummary() {
    const int position = m_currency->currentIndex();
    const CurrencyTotals* totals =
        position < 0 ? nullptr : &m_review->totals.at(static_cast<std::size_t>(position));
    const SummaryLinks links{.rows =
                                 [this](const QString& title, const RowFilter& filter) {
                                     m_rows->showRows(title, filter);
                                     m_tabs->setCurrent(Rows);
                                 },
                             .settlements =
                                 [this](Currency currency, SettlementStanding standing) {
                                     m_settlements->showCharges(currency, standing);
                                     m_tabs->setCurrent(Settlements);
                                 }};
    m_summary->takeWidget()->deleteLater();
    m_summary->setWidget(makeReviewSummary(*m_review, totals, links));
    m_summary->widget()->setAutoFillBackground(false);
}

void ReviewView::showTab() {
    const int tab = m_tabs->current();
    m_views->setCurrentIndex(tab);
    m_currency->setVisible(tab == Summary && m_currency->count() > 1);
    m_rows->filters()->setVisible(tab == Rows);
    m_settlements->filters()->setVisible(tab == Settlements && !m_review->settlements.totals.empty());
}

} // namespace chargeonce

#include "ui/pages/overview_page.h"

#include "models/keys/key_reports.h"
#include "ui/charts/key_chart.h"
#include "ui/evidence/gaps_and_notes.h"
#include "ui/pages/assurance_text.h"
#include "ui/pages/page_parts.h"
#include "ui/pages/sources_card.h"
#include "ui/pages/total_tile.h"
#include "ui/shell/navigator.h"
#include "ui/theme/icons.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"

#include <QGridLayout>
#include <QScrollArea>

namespace chargeonce {
namespace {

constexpr int kindsPerRow = 5;

/// The shop's own currency comes first.
QStringList figuresOf(std::vector<Money> sums, Currency usual) {
    std::erase_if(sums, [](Money sum) { return sum.minor == 0; });
    std::ranges::stable_partition(sums, [usual](Money sum) { return sum.currency == usual; });
    return toTexts(sums);
}

std::int64_t countOf(const AlertTotals& totals, FindingKind kind) {
    return totals.byKind.contains(kind) ? totals.byKind.at(kind) : 0;
}

} // namespace

OverviewPage::OverviewPage(ShopWatch& watch, Navigator& navigator)
    : m_watch(watch), m_navigator(navigator), m_verdict(new Banner("overviewVerdict")),
      m_owed(new TotalTile("Owed to customers", "owedTotal")),
      m_unfulfilled(new TotalTile("Paid, not fulfilled", "unfulfilledTotal")),
      m_open(new TotalTile("Open alerts", "openTotal")),
      m_chart(new KeyChart(KeyChart::Kind::HitRate, watch.zone())), m_notChecked(new Card("Not checked")),
      m_notCheckedLines(makeColumn()), m_kinds(new Card("Open alerts by kind")), m_kindRows(new QGridLayout) {
    m_notChecked->setObjectName("notChecked");
    m_notChecked->body()->addLayout(m_notCheckedLines);
    m_kindRows->setSpacing(theme::gap);
    m_kinds->body()->addLayout(m_kindRows);

    // One grid, so that the cards below line up with the totals above.
    auto* grid = new QGridLayout;
    grid->setSpacing(theme::padding);
    for (TotalTile* tile : {m_owed, m_unfulfilled, m_open}) {
        grid->setColumnStretch(grid->count(), 1);
        grid->addWidget(tile, 0, grid->count());
    }
    grid->addWidget(makeChartCard(), 1, 0, 1, 2);
    QWidget* sources = makeSourcesCard(watch);
    sources->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    grid->addWidget(sources, 1, 2);
    grid->setRowStretch(1, 1);

    auto* content = new QWidget;
    QVBoxLayout* cards = makeColumn(content, theme::padding);
    cards->setContentsMargins(theme::pageMargin, theme::tightGap, theme::pageMargin, theme::pageMargin);
    cards->addWidget(m_verdict);
    cards->addLayout(grid, 1);
    cards->addWidget(m_notChecked);
    cards->addWidget(m_kinds);
    QVBoxLayout* page = makeColumn(this, 0);
    addPageHeading(page, "Overview", "Who is owed money, who is still waiting, and how current that is.");
    QScrollArea* scroll = makeScrollArea(content);
    scroll->setAccessibleName("Totals and sources");
    page->addWidget(scroll, 1);

    connect(m_owed, &TotalTile::opened, this,
            [this] { emit m_navigator.alertsRequested({.owedOnly = true}); });
    connect(m_unfulfilled, &TotalTile::opened, this,
            [this] { emit m_navigator.alertsRequested({.kind = FindingKind::PaidNotFulfilled}); });
    connect(m_open, &TotalTile::opened, this, [this] { emit m_navigator.alertsRequested({}); });
    connect(&watch, &ShopWatch::statusChanged, this, &OverviewPage::showStatus);
    connect(m_chart, &KeyChart::retryRequested, this, &OverviewPage::readChart);
    auto* chartClock = new QTimer(this);
    connect(chartClock, &QTimer::timeout, this, &OverviewPage::readChart);
    chartClock->start(5s);
    showStatus();
}

Card* OverviewPage::makeChartCard() {
    auto* card = new Card(fill("Idempotency hit rate, %1", QString(chartSpans.front().label).toLower()));
    QPushButton* keys = makeButton("View keys", "viewKeys", ButtonKind::Quiet);
    connect(keys, &QPushButton::clicked, this, [this] { emit m_navigator.keysRequested({}); });
    connect(m_chart, &KeyChart::periodChosen, this,
            [this](const Period& period) { emit m_navigator.keysRequested({.claimed = period}); });
    card->addToHeading(keys);
    card->body()->setSpacing(0);
    card->body()->addWidget(m_chart, 1);
    m_chart->setMinimumHeight(170);
    return card;
}

void OverviewPage::showEvent(QShowEvent* /*event*/) {
    readChart();
}

void OverviewPage::showStatus() {
    const AlertTotals totals = m_watch.totals().value_or(AlertTotals{});
    if (totals.open == 0 || m_watch.totalsFailure()) {
        const Reassurance words = reassuranceOf(m_watch);
        m_verdict->showMessage(words.tone, words.title, words.detail);
    } else {
        m_verdict->hide();
    }
    showTotals(totals);
    showKinds(totals);
    showNotChecked();
}

void OverviewPage::showTotals(const AlertTotals& totals) {
    const Assurance assurance = m_watch.assurance();
    const Currency usual = m_watch.profile().orders.defaultCurrency;
    m_owed->setTotal(figuresOf(totals.owed, usual), "across " + counted(totals.owedAlerts, "alert"),
                     assurance);

    const std::int64_t waiting = countOf(totals, FindingKind::PaidNotFulfilled);
    QStringList figures = figuresOf(totals.paidNotFulfilled, usual);
    if (figures.isEmpty() && waiting > 0) {
        figures = {counted(waiting, "order")};
    }
    m_unfulfilled->setTotal(figures, counted(waiting, "order") + " waiting", assurance);

    const QString open = groupedText(totals.open);
    m_open->setTotal(totals.open > 0 ? QStringList{open} : QStringList(), "new or acknowledged", assurance);
}

void OverviewPage::showKinds(const AlertTotals& totals) {
    m_kinds->setHidden(totals.open == 0);
    if (totals.byKind == m_shownKinds) {
        return;
    }
    m_shownKinds = totals.byKind;
    clearLayout(m_kindRows);
    for (const auto& [kind, count] : totals.byKind) {
        if (count == 0) {
            continue;
        }
        QPushButton* button = makeButton({}, codeOf(kind) + "Total", ButtonKind::Tile);
        button->setAccessibleName(fill("%1: %2", labelOf(kind), count));
        QLabel* figure = makeLabel(groupedText(count), TextStyle::Strong);

        QHBoxLayout* row = makeRow(button);
        row->setContentsMargins(theme::wideGap, theme::gap + 2, theme::wideGap, theme::gap + 2);
        row->addWidget(makeElidedLabel(labelOf(kind)), 1);
        row->addWidget(figure);
        connect(button, &QPushButton::clicked, this,
                [this, kind] { emit m_navigator.alertsRequested({.kind = kind}); });
        m_kindRows->addWidget(button, m_kindRows->count() / kindsPerRow, m_kindRows->count() % kindsPerRow);
    }
    for (int column = 0; column < kindsPerRow; ++column) {
        m_kindRows->setColumnStretch(column, 1);
    }
}

void OverviewPage::showNotChecked() {
    const Health& health = m_watch.health();
    m_notChecked->setHidden(health.notChecked.isEmpty() && health.notes.isEmpty());
    if (health.notChecked != m_shownGaps || health.notes != m_shownNotes) {
        m_shownGaps = health.notChecked;
        m_shownNotes = health.notes;
        clearLayout(m_notCheckedLines);
        addGapsAndNotes(*m_notCheckedLines, m_shownGaps, m_shownNotes);
    }
}

void OverviewPage::readChart() {
    if (const QString notice = foreignKeysNotice(m_watch.profile()); !notice.isEmpty()) {
        m_chart->showNoRate(notice);
        return;
    }
    if (!isVisible() || m_chartRead.isRunning()) {
        return;
    }
    const auto read = [](Session& session) -> std::optional<KeySeries> {
        if (!hasGuardedTraffic(session)) {
            return std::nullopt;
        }
        return readKeySeries(session, chartSpans.front().period(currentTime()),
                             chartSpans.front().bucketWidth);
    };
    m_chartRead = m_watch.workers().run(Lane::Local, this, read,
                                        [this](const Result<std::optional<KeySeries>>& series) {
                                            if (!series) {
                                                m_chart->showFailure(series.error());
                                            } else if (*series) {
                                                m_chart->setSeries(**series);
                                            } else {
                                                m_chart->showNoRate(needsGatewayText());
                                            }
                                        });
}

} // namespace chargeonce

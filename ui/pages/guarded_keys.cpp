#include "ui/pages/guarded_keys.h"

#include "models/items/lists.h"
#include "models/keys/key_reports.h"
#include "ui/charts/key_chart.h"
#include "ui/lists/list_panel.h"
#include "ui/pages/key_pane.h"
#include "ui/pages/page_parts.h"
#include "ui/theme/icons.h"
#include "ui/widgets/enum_choice.h"
#include "ui/widgets/layouts.h"

namespace chargeonce {

struct GuardedKeys::Figures {
    KeySeries series;
    std::map<KeyState, std::int64_t> counts;
    QStringList routes;
};

GuardedKeys::GuardedKeys(ShopWatch& watch)
    : m_watch(watch), m_rateChart(new KeyChart(KeyChart::Kind::HitRate, watch.zone())),
      m_countChart(new KeyChart(KeyChart::Kind::HitsAndMisses, watch.zone())),
      m_search(makeSearchField("The start of a key", "keySearch")),
      m_states(new Tabs(labelsWithAll<KeyState>("All"), "keyState")),
      m_route(makeChoice("Route", "keyRoute")), m_span(makeChoice("Period of the charts", "keySpan")),
      m_list(new ListPanel(watch.workers(), keyColumns(), "key")), m_pane(new KeyPane(watch.zone())) {
    m_search->setFixedWidth(190);
    m_route->addItem("Every route");
    m_route->setFixedWidth(160);
    for (const ChartSpan& span : chartSpans) {
        m_span->addItem(span.label);
    }

    QVBoxLayout* column = makeColumn(this, 0);
    QHBoxLayout* charts = addFilterRow(column);
    charts->setSpacing(theme::padding);
    for (const auto& [title, chart] :
         {std::pair("Hit rate", m_rateChart), std::pair("Hits and misses", m_countChart)}) {
        auto* card = new Card(title);
        card->setFixedHeight(196);
        card->body()->setSpacing(theme::tightGap);
        card->body()->setContentsMargins(theme::padding, theme::wideGap, theme::padding, theme::tightGap);
        card->body()->addWidget(chart, 1);
        charts->addWidget(card, 1);
        connect(chart, &KeyChart::retryRequested, this, &GuardedKeys::readFigures);
    }
    QHBoxLayout* filters = addFilterRow(column);
    filters->addWidget(m_search);
    filters->addWidget(m_states);
    filters->addStretch();
    filters->addWidget(m_route);
    filters->addWidget(m_span);
    column->addWidget(makeListAndDetail(m_list, 760, m_pane, 386), 1);

    setFocusProxy(m_list->table());
    m_list->setEmptyState(
        {theme::icon("key"), "No key matches", "Keys are purged some time after they expire."});
    onSearch(m_search, [this] { applyFilter(); });
    connect(m_states, &Tabs::currentChanged, this, &GuardedKeys::applyFilter);
    connect(m_route, &QComboBox::activated, this, &GuardedKeys::applyFilter);
    connect(m_span, &QComboBox::activated, this, &GuardedKeys::readFigures);
    connect(m_list->table(), &RecordTable::rowChosen, this,
            [this](const TableRow& row) { m_pane->showKey(std::any_cast<const KeyRecord&>(row.record)); });
    connect(m_list, &ListPanel::cameUpEmpty, m_pane, &KeyPane::clear);
    // The guard may run in another process, so nothing announces a new key.
    auto* clock = new QTimer(this);
    connect(clock, &QTimer::timeout, this, [this] {
        m_list->refresh();
        if (!m_read.isRunning()) {
            readFigures();
        }
    });
    clock->start(2s);
    applyFilter();
}

void GuardedKeys::showEvent(QShowEvent* /*event*/) {
    readFigures();
}

QString GuardedKeys::route() const {
    return m_route->currentIndex() > 0 ? m_route->currentText() : QString();
}

void GuardedKeys::applyFilter() {
    m_list->setReader(
        keyReader({valueAt<KeyState>(m_states->current()), route(), m_search->text().trimmed()}));
    readFigures();
}

void GuardedKeys::readFigures() {
    if (!isVisible()) {
        return;
    }
    const ChartSpan span = chartSpans.at(static_cast<std::size_t>(m_span->currentIndex()));
    const auto read = [span, route = route()](Session& session) {
        return Figures{readKeySeries(session, span.period(currentTime()), span.bucketWidth, route),
                       countKeys(session), guardedRoutes(session)};
    };
    m_read = m_watch.workers().run(Lane::Local, this, read, [this](const Result<Figures>& figures) {
        if (figures) {
            showFigures(*figures);
        } else {
            m_rateChart->showFailure(figures.error());
            m_countChart->showFailure(figures.error());
        }
    });
}

void GuardedKeys::showFigures(const Figures& figures) {
    m_rateChart->setSeries(figures.series);
    m_countChart->setSeries(figures.series);
    for (const auto& [state, count] : figures.counts) {
        // The counts are of every route, and would mislead beside the list of one.
        const QString label =
            route().isEmpty() ? fill("%1  %2", labelOf(state), groupedText(count)) : labelOf(state);
        m_states->setLabel(positionOf<KeyState>(state), label);
    }
    for (const QString& route : figures.routes) {
        if (m_route->findText(route) < 0) {
            m_route->addItem(route);
        }
    }
}

} // namespace chargeonce

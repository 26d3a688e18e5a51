#include "ui/pages/guarded_keys.h"

#include "models/items/lists.h"
#include "models/keys/key_reports.h"
#include "ui/charts/key_chart.h"
#include "ui/lists/list_panel.h"
#include "ui/pages/key_pane.h"
#include "ui/pages/page_parts.h"
#include "ui/pages/stretch_story.h"
#include "ui/theme/icons.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/enum_choice.h"
#include "ui/widgets/layouts.h"

namespace chargeonce {

struct GuardedKeys::Figures {
    KeySeries series;
    std::map<KeyState, std::int64_t> counts;
    QStringList routes;
    QString story;
};

GuardedKeys::GuardedKeys(ShopWatch& watch)
    : m_watch(watch), m_stretch(new Banner("keyStretch")),
      m_search(makeSearchField("The start of a key", "keySearch")),
      m_states(new Tabs(labelsWithAll<KeyState>("All"), "keyState")),
      m_route(makeChoice("Route", "keyRoute")), m_span(makeChoice("Period of the charts", "keySpan")),
      m_list(new ListPanel(watch.workers(), keyColumns(), "key")), m_pane(new KeyPane(watch)) {
    m_search->setFixedWidth(190);
    m_route->addItem("Every route");
    m_route->setFixedWidth(160);
    QPushButton* anyTime = makeButton("Show keys of any time", "anyTime", ButtonKind::Quiet);
    m_stretch->addButton(anyTime);
    m_stretch->makeEdgeToEdge();
    for (const ChartSpan& span : chartSpans) {
        m_span->addItem(span.label);
    }

    QVBoxLayout* column = makeColumn(this, 0);
    addCharts(column);
    QHBoxLayout* filters = addFilterRow(column);
    filters->addWidget(m_search);
    filters->addWidget(m_states);
    filters->addStretch();
    filters->addWidget(m_route);
    filters->addWidget(m_span);
    m_span->setVisible(!m_charts.empty());
    column->addWidget(m_stretch);
    column->addWidget(makeListAndDetail(m_list, 760, m_pane, 386), 1);

    setFocusProxy(m_list->table());
    m_list->setEmptyState({theme::icon("key"), "No key matches",
                           "A key is gone once it is released, or purged after it expires."});
    onSearch(m_search, [this] { applyFilter(); });
    connect(m_states, &Tabs::currentChanged, this, &GuardedKeys::applyFilter);
    connect(m_route, &QComboBox::activated, this, &GuardedKeys::applyFilter);
    connect(m_span, &QComboBox::activated, this, &GuardedKeys::readFigures);
    connect(anyTime, &QPushButton::clicked, this, [this] {
        m_claimed.reset();
        applyFilter();
    });
    connect(m_list->table(), &RecordTable::rowChosen, this,
            [this](const TableRow& row) { m_pane->showKey(std::any_cast<const KeyRecord&>(row.record)); });
    connect(m_list, &ListPanel::cameUpEmpty, m_pane, &KeyPane::clear);
    connect(m_pane, &KeyPane::releaseEnded, this, &GuardedKeys::applyFilter);
    m_nextRead.setSingleShot(true);
    connect(&m_nextRead, &QTimer::timeout, this, &GuardedKeys::readFigures);
    pollWhileShown(m_list, pollInterval());
    applyFilter();
}

void GuardedKeys::addCharts(QVBoxLayout* column) {
    QHBoxLayout* row = addFilterRow(column);
    if (const QString notice = foreignKeysNotice(m_watch.profile()); !notice.isEmpty()) {
        auto* banner = new Banner("foreignKeys");
        row->addWidget(banner);
        banner->showMessage(Tone::Info, {}, notice);
        return;
    }
    row->setSpacing(theme::wideGap);
    using enum KeyChart::Kind;
    for (const auto& [title, kind] :
         {std::pair("Hit rate", HitRate), std::pair("Hits and misses", HitsAndMisses),
          std::pair("Conflicts and mismatches", Refusals)}) {
        KeyChart* chart = m_charts.emplace_back(new KeyChart(kind, m_watch.zone()));
        auto* card = new Card(title);
        card->setFixedHeight(196);
        card->body()->setSpacing(theme::tightGap);
        card->body()->setContentsMargins(theme::padding, theme::wideGap, theme::padding, theme::tightGap);
        card->body()->addWidget(chart, 1);
        row->addWidget(card, 1);
        connect(chart, &KeyChart::retryRequested, this, &GuardedKeys::readFigures);
        connect(chart, &KeyChart::periodChosen, this,
                [this](const Period& period) { showKeys({.route = route(), .claimed = period}); });
    }
}

void GuardedKeys::showKeys(const KeyFilter& filter) {
    addRoute(filter.route);
    m_route->setCurrentIndex(std::max(m_route->findText(filter.route), 0));
    m_search->setText(filter.search);
    m_states->setCurrent(positionOf(filter.state));
    m_claimed = filter.claimed;
    applyFilter();
}

void GuardedKeys::addRoute(const QString& route) {
    if (!route.isEmpty() && m_route->findText(route) < 0) {
        m_route->addItem(route);
    }
}

void GuardedKeys::showEvent(QShowEvent* /*event*/) {
    readFigures();
}

std::chrono::milliseconds GuardedKeys::pollInterval() const {
    // Another library's keys have no index by time, so a look may read them all.
    return m_charts.empty() ? 5s : gatewayPollInterval;
}

QString GuardedKeys::route() const {
    return m_route->currentIndex() > 0 ? m_route->currentText() : QString();
}

void GuardedKeys::applyFilter() {
    if (m_claimed) {
        m_stretch->showMessage(Tone::Info, {}, bucketText(*m_claimed, m_watch.zone()));
    } else {
        m_stretch->hide();
    }
    m_list->setReader(keyReader({.state = valueAt<KeyState>(m_states->current()),
                                 .route = route(),
                                 .search = m_search->text().trimmed(),
                                 .claimed = m_claimed}));
    readFigures();
}

void GuardedKeys::readFigures() {
    if (!isVisible()) {
        return;
    }
    const ChartSpan span = chartSpans.at(static_cast<std::size_t>(m_span->currentIndex()));
    const auto read = [span, route = route(), stretch = m_claimed](Session& session) {
        return Figures{readKeySeries(session, span.period(currentTime()), span.bucketWidth, route),
                       countKeys(session), guardedRoutes(session),
                       stretch ? readStretchStory(session, *stretch, route) : QString()};
    };
    m_nextRead.stop();
    m_read = m_watch.workers().run(
        Lane::Local, this, read, [this, began = currentTime()](const Result<Figures>& figures) {
            if (figures) {
                showFigures(*figures);
            } else {
                for (KeyChart* chart : m_charts) {
                    chart->showFailure(figures.error());
                }
            }
            // Counting a large store takes a while, and must leave it mostly to the gateway.
            const Duration rest = std::clamp<Duration>(4 * (currentTime() - began), pollInterval(), 30s);
            m_nextRead.start(std::chrono::duration_cast<std::chrono::milliseconds>(rest));
        });
}

void GuardedKeys::showFigures(const Figures& figures) {
    for (KeyChart* chart : m_charts) {
        chart->setSeries(figures.series);
    }
    if (m_claimed) {
        m_stretch->showMessage(Tone::Info, {},
                               fill("%1: %2", bucketText(*m_claimed, m_watch.zone()), figures.story));
    }
    // The counts are of every key, and would mislead beside a list of some.
    const bool isWhole = route().isEmpty() && m_search->text().trimmed().isEmpty() && !m_claimed;
    for (const auto& [state, count] : figures.counts) {
        m_states->setLabel(positionOf<KeyState>(state),
                           isWhole ? fill("%1  %2", labelOf(state), groupedText(count)) : labelOf(state));
    }
    for (const QString& route : figures.routes) {
        addRoute(route);
    }
}

} // namespace chargeonce

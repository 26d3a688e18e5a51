#include "ui/shell/shop_view.h"

#include "ui/dialogs/repair_dialog.h"
#include "ui/pages/alerts_page.h"
#include "ui/pages/assurance_text.h"
#include "ui/pages/keys_page.h"
#include "ui/pages/lookup_page.h"
#include "ui/pages/orders_page.h"
#include "ui/pages/overview_page.h"
#include "ui/pages/verify_page.h"
#include "ui/pages/webhooks_page.h"
#include "ui/shell/sidebar.h"
#include "ui/shell/top_bar.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"

#include <QShortcut>
#include <QStackedWidget>

namespace chargeonce {

ShopView::ShopView(const Setup& setup, const std::optional<Simulation>& simulation)
    : m_watch(setup), m_sidebar(new Sidebar(m_watch)),
      m_topBar(new TopBar(setup.profile.paystack.mode, simulation)), m_outage(new Banner("outage")),
      m_trouble(new Banner("trouble")), m_pages(new QStackedWidget),
      m_alerts(new AlertsPage(m_watch, m_navigator)), m_lookup(new LookupPage(m_watch, m_navigator)),
      m_keys(new KeysPage(m_watch, m_navigator)), m_verify(new VerifyPage(m_watch, m_navigator)) {
    QHBoxLayout* row = makeRow(this, 0);
    row->addWidget(m_sidebar);
    row->addWidget(makeDivider(Qt::Vertical));
    QVBoxLayout* main = makeColumn(nullptr, 0);
    row->addLayout(main, 1);
    main->addWidget(m_topBar);
    main->addWidget(makeDivider());
    addNotices(main);
    main->addWidget(m_pages, 1);
    addPages();
    connectNavigator();

    new QShortcut(QKeySequence("Ctrl+K"), this, m_topBar, &TopBar::focusSearch);
    new QShortcut(QKeySequence("F5"), this, &m_watch, &ShopWatch::refresh);
    connect(m_sidebar, &Sidebar::pageChosen, this,
            [this](int position) { goTo(static_cast<Place>(position)); });
    connect(m_sidebar, &Sidebar::switchShopRequested, this, &ShopView::switchShopRequested);
    connect(m_topBar, &TopBar::searched, &m_navigator, &Navigator::lookupRequested);
    connect(m_topBar, &TopBar::troubleStarted, this,
            [this](const QString& label, const QString& whatToWatch) {
                m_trouble->showMessage(Tone::Info, {}, fill("%1: %2", label, whatToWatch));
            });
    connect(&m_watch, &ShopWatch::statusChanged, this, &ShopView::showStatus);
    connect(&m_watch, &ShopWatch::recordsChanged, this, [this] { m_areCountsStale = true; });
    auto* countClock = new QTimer(this);
    connect(countClock, &QTimer::timeout, this, &ShopView::readCounts);
    countClock->start(2s);
    goTo(Place::Overview);
}

ShopView::~ShopView() {
    // The pages hold on to the watch and the navigator, so they must go first.
    m_watch.disconnect();
    qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
}

void ShopView::addPages() {
    // In the order of `Place`.
    const std::vector<std::tuple<QString, QString, QWidget*>> pages{
        {"Overview", "overview", new OverviewPage(m_watch, m_navigator)},
        {"Alerts", "bell", m_alerts},
        {"Lookup", "search", m_lookup},
        {"Orders", "orders", new OrdersPage(m_watch, m_navigator)},
        {"Webhooks", "bolt", new WebhooksPage(m_watch, m_navigator)},
        {"Keys", "key", m_keys},
        {"Verify", "shield", m_verify}};
    for (const auto& [label, iconName, page] : pages) {
        m_sidebar->addPage(label, iconName);
        page->setAccessibleName(label);
        m_pages->addWidget(page);
    }
}

void ShopView::addNotices(QVBoxLayout* column) {
    QPushButton* retry = makeButton("Check now", "retrySources");
    QPushButton* close = makeButton("Close", "closeTrouble", ButtonKind::Quiet);
    connect(retry, &QPushButton::clicked, &m_watch, &ShopWatch::refresh);
    connect(close, &QPushButton::clicked, m_trouble, &QWidget::hide);
    m_outage->addButton(retry);
    m_trouble->addButton(close);
    for (Banner* notice : {m_outage, m_trouble}) {
        notice->makeEdgeToEdge();
        column->addWidget(notice);
    }
}

void ShopView::connectNavigator() {
    connect(&m_navigator, &Navigator::alertsRequested, this, [this](const AlertFilter& filter) {
        m_alerts->showOpen(filter);
        goTo(Place::Alerts);
    });
    connect(&m_navigator, &Navigator::keysRequested, this, [this](const KeyFilter& filter) {
        m_keys->showKeys(filter);
        goTo(Place::Keys);
    });
    connect(&m_navigator, &Navigator::inboxRequested, this, [this] { goTo(Place::Webhooks); });
    connect(&m_navigator, &Navigator::lookupRequested, this, [this](const QString& text) {
        m_topBar->setSearchText(text);
        m_lookup->lookUpText(text);
        goTo(Place::Lookup);
    });
    connect(&m_navigator, &Navigator::verifyRequested, this, [this](const Reference& reference) {
        m_verify->verifyOne(reference);
        goTo(Place::Verify);
    });
    connect(&m_navigator, &Navigator::repairRequested, this,
            [this](RepairKind kind, const Reference& reference) {
                (new RepairDialog(m_watch, kind, reference, this))->open();
            });
}

void ShopView::goTo(Place place) {
    m_sidebar->setCurrent(static_cast<int>(place));
    m_pages->setCurrentIndex(static_cast<int>(place));
    if (place == Place::Lookup && m_lookup->isBlank()) {
        m_topBar->focusSearch();
    } else {
        m_pages->currentWidget()->setFocus();
    }
}

void ShopView::showStatus() {
    const auto& totals = m_watch.totals();
    m_sidebar->setCount(static_cast<int>(Place::Alerts),
                        totals && totals->open > 0 ? groupedText(totals->open) : QString());

    for (const auto& [name, source] : namedSources(m_watch.health())) {
        if (source.failure) {
            const QString since = source.readAt
                                      ? "was last read " + textOf(TimeSince{*source.readAt}, m_watch.zone())
                                      : "has not been read";
            m_outage->showMessage(Tone::Warning,
                                  fill("%1 %2, so what you see may be incomplete", name, since),
                                  source.failure->message());
            return;
        }
    }
    m_outage->hide();
}

void ShopView::readCounts() {
    if (!m_areCountsStale || m_countRead.isRunning()) {
        return;
    }
    using Counts = std::optional<std::pair<std::int64_t, std::int64_t>>;
    const auto read = [](Session& session) {
        Mirror& mirror = session.mirror();
        return mirror.isBuilt() ? Counts({mirror.orderCount(), mirror.markerCount()}) : Counts();
    };
    m_areCountsStale = false;
    m_countRead = m_watch.workers().run(Lane::Local, this, read, [this](const Result<Counts>& result) {
        // The pages themselves say why a count is missing.
        const Counts counts = result.value_or(Counts());
        m_areCountsStale = m_areCountsStale || !counts;
        m_sidebar->setCount(static_cast<int>(Place::Orders), counts ? groupedText(counts->first) : QString());
        m_sidebar->setCount(static_cast<int>(Place::Webhooks),
                            counts ? groupedText(counts->second) : QString());
    });
}

} // namespace chargeonce

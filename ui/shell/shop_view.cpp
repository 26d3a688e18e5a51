#include "ui/shell/shop_view.h"

#include "ui/dialogs/refund_dialog.h"
#include "ui/dialogs/repair_dialog.h"
#include "ui/pages/assurance_text.h"
#include "ui/shell/alert_notifier.h"
#include "ui/shell/page_list.h"
#include "ui/shell/sidebar.h"
#include "ui/shell/top_bar.h"
#include "ui/shell/view_memory.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/tab_scope.h"

#include <QShortcut>
#include <QStackedWidget>

namespace chargeonce {

ShopView::ShopView(const Setup& setup, const std::optional<Simulation>& simulation)
    : m_memoryName(simulation ? "demo" : setup.profile.path), m_watch(setup), m_sidebar(new Sidebar(m_watch)),
      m_topBar(new TopBar(setup.profile.paystack.mode, simulation)), m_outage(new Banner("outage")),
      m_trouble(new Banner("trouble")), m_pages(new QStackedWidget) {
    auto* content = new TabScope;
    makeRow(this, 0)->addWidget(content);
    QHBoxLayout* row = makeRow(content, 0);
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
    for (const auto& [keys, step] :
         {std::pair("Ctrl+PgDown", 1), std::pair("Ctrl+PgUp", m_pages->count() - 1)}) {
        new QShortcut(QKeySequence(keys), this, this,
                      [this, by = step] { goTo((m_pages->currentIndex() + by) % m_pages->count()); });
    }
    new QShortcut(QKeySequence("F5"), this, &m_watch, &ShopWatch::refresh);
    connect(m_sidebar, &Sidebar::pageChosen, this, &ShopView::goTo);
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
    goTo(0);
}

ShopView::~ShopView() {
    for (int position = 0; position < m_pages->count(); ++position) {
        saveView(*m_pages->widget(position), m_memoryName);
    }
    // The pages hold on to the watch and the navigator, so they must go first.
    m_watch.disconnect();
    delete findChild<AlertNotifier*>();
    qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
}

void ShopView::addPages() {
    for (const PageEntry& entry : pageList()) {
        QWidget* page = entry.make(m_watch, m_navigator);
        page->setAccessibleName(entry.label);
        m_sidebar->addPage(entry.label, entry.iconName);
        m_pages->addWidget(page);
        restoreView(*page, m_memoryName);
    }
}

void ShopView::addNotices(QVBoxLayout* column) {
    QPushButton* retry = makeButton("Check now", "retrySources");
    QPushButton* close = makeButton("Close", "closeTrouble", ButtonKind::Quiet);
    connect(retry, &QPushButton::clicked, &m_watch, &ShopWatch::refresh);
    connect(close, &QPushButton::clicked, m_trouble, &QWidget::hide);
    m_outage->addButton(retry);
    retry->setHidden(m_watch.workers().setup().credentials.paystackKey.isEmpty());
    m_trouble->addButton(close);
    for (Banner* notice : {m_outage, m_trouble}) {
        notice->makeEdgeToEdge();
        column->addWidget(notice);
    }
}

void ShopView::connectNavigator() {
    connect(&m_navigator, &Navigator::pageRequested, this,
            [this](QWidget* page) { goTo(m_pages->indexOf(page)); });
    connect(&m_navigator, &Navigator::searchFocusRequested, m_topBar, &TopBar::focusSearch);
    connect(&m_navigator, &Navigator::lookupRequested, m_topBar, &TopBar::setSearchText);
    connect(&m_navigator, &Navigator::refundRequested, this, [this](const Reference& reference) {
        openDialog(new RefundDialog(m_watch, m_navigator, reference, this));
    });
    connect(new AlertNotifier(m_watch, this), &AlertNotifier::opened, this, [this] {
        emit m_navigator.alertsRequested({});
        window()->setWindowState(window()->windowState() & ~Qt::WindowMinimized);
        window()->activateWindow();
    });
    connect(&m_navigator, &Navigator::repairRequested, this,
            [this](RepairKind kind, const Reference& reference) {
                openDialog(new RepairDialog(m_watch, kind, reference, this));
            });
}

void ShopView::openDialog(QDialog* dialog) {
    // The change usually removes the button that had the focus.
    connect(dialog, &QDialog::finished, this, [this] { m_pages->currentWidget()->setFocus(); });
    dialog->open();
}

void ShopView::goTo(int position) {
    m_sidebar->setCurrent(position);
    m_pages->setCurrentIndex(position);
    m_pages->currentWidget()->setFocus();
}

void ShopView::showStatus() {
    const auto& totals = m_watch.totals();
    m_sidebar->setCount("Alerts", totals && totals->open > 0 ? groupedText(totals->open) : QString());

    if (m_watch.workers().setup().credentials.paystackKey.isEmpty() && !m_watch.health().shop.failure) {
        m_outage->showMessage(Tone::Info, {},
                              "No Paystack key: alerts, lookup, refunds and settlements are not checked. "
                              "Reconcile works from a dashboard export.");
        return;
    }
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
        m_sidebar->setCount("Orders", counts ? groupedText(counts->first) : QString());
        m_sidebar->setCount("Webhooks", counts ? groupedText(counts->second) : QString());
    });
}

} // namespace chargeonce

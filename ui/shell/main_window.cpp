#include "ui/shell/main_window.h"

#include "ui/connect/welcome_page.h"
#include "ui/shell/shop_view.h"
#include "ui/shell/top_bar.h"
#include "ui/theme/console_settings.h"
#include "ui/theme/icons.h"
#include "ui/widgets/state_view.h"

#include <QScreen>
#include <QShortcut>

namespace chargeonce {

MainWindow::MainWindow() : m_welcome(new WelcomePage), m_start(new StateView(m_welcome)) {
    setWindowTitle("ChargeOnce");
    setWindowIcon(theme::logo());
    setMinimumSize(1180, 620);
    resize(QSize(1366, 768).boundedTo(screen()->availableSize()));
    restoreGeometry(consoleSettings().value("geometry").toByteArray());
    addWidget(m_start);
    new QShortcut(QKeySequence("Ctrl+Q"), this, this, &QWidget::close);
    connect(m_welcome, &WelcomePage::demoChosen, this, &MainWindow::demoChosen);
    connect(m_welcome, &WelcomePage::shopChosen, this, [this](const Setup& setup) { openShop(setup); });
}

void MainWindow::openProfile(const QString& path) {
    m_welcome->openProfile(path);
}

void MainWindow::openShop(const Setup& setup, const std::optional<Simulation>& simulation) {
    closeShop();
    m_shop = new ShopView(setup, simulation);
    // Queued, since the button that asks is about to be deleted.
    connect(m_shop, &ShopView::switchShopRequested, this, [this] { showWelcome(); }, Qt::QueuedConnection);
    setCurrentIndex(addWidget(m_shop));
    m_shop->setFocus();
    setWindowTitle(fill("%1 (%2) — ChargeOnce", setup.profile.name,
                        modeWord(setup.profile.paystack.mode, simulation.has_value())));
}

void MainWindow::showWaiting(const QString& title, const QString& detail) {
    m_start->showLoading(title, detail);
}

void MainWindow::showWelcome(const QString& problem) {
    closeShop();
    m_welcome->showStart(problem);
    m_start->showContent();
    setWindowTitle("ChargeOnce");
}

void MainWindow::closeEvent(QCloseEvent* event) {
    consoleSettings().setValue("geometry", saveGeometry());
    QStackedWidget::closeEvent(event);
}

void MainWindow::closeShop() {
    if (m_shop) {
        delete std::exchange(m_shop, nullptr);
        emit shopClosed();
    }
}

} // namespace chargeonce

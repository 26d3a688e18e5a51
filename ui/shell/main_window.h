#pragma once

#include "models/session/session.h"
#include "ui/shell/simulation.h"

#include <QStackedWidget>

namespace chargeonce {

class ShopView;
class StateView;
class WelcomePage;

/// Shows either the welcome page or one open shop.
class MainWindow : public QStackedWidget {
    Q_OBJECT

public:
    MainWindow();

    void openProfile(const QString& path);
    void openShop(const Setup& setup, const std::optional<Simulation>& simulation = std::nullopt);
    /// Stands in for the welcome page while a shop is being made ready.
    void showWaiting(const QString& title, const QString& detail);
    /// Closes the shop, if one is open.
    void showWelcome(const QString& problem = {});

signals:
    void demoChosen();
    /// Every connection to it has been closed.
    void shopClosed();

protected:
    void closeEvent(QCloseEvent* event) override;

private:
    void closeShop();

    WelcomePage* m_welcome;
    StateView* m_start;
    ShopView* m_shop = nullptr;
};

} // namespace chargeonce

#pragma once

#include "models/jobs/shop_watch.h"
#include "ui/shell/navigator.h"
#include "ui/shell/simulation.h"

#include <QWidget>

class QStackedWidget;
class QVBoxLayout;

namespace chargeonce {

class AlertsPage;
class Banner;
class KeysPage;
class LookupPage;
class Sidebar;
class TopBar;
class VerifyPage;

/// An open shop: it lays out the pages and moves between them, and does nothing else.
class ShopView : public QWidget {
    Q_OBJECT

public:
    ShopView(const Setup& setup, const std::optional<Simulation>& simulation);
    ~ShopView() override;

signals:
    void switchShopRequested();

private:
    enum class Place { Overview, Alerts, Lookup, Orders, Webhooks, Keys, Verify };

    void addPages();
    void addNotices(QVBoxLayout* column);
    void connectNavigator();
    void goTo(Place place);
    void showStatus();
    void readCounts();

    ShopWatch m_watch;
    Navigator m_navigator;
    Sidebar* m_sidebar;
    TopBar* m_topBar;
    Banner* m_outage;
    Banner* m_trouble;
    QStackedWidget* m_pages;
    AlertsPage* m_alerts;
    LookupPage* m_lookup;
    KeysPage* m_keys;
    VerifyPage* m_verify;
    LatestJob m_countRead;
    bool m_areCountsStale = true;
};

} // namespace chargeonce

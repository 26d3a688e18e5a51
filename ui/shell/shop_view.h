#pragma once

#include "models/jobs/shop_watch.h"
#include "ui/shell/navigator.h"
#include "ui/shell/simulation.h"

#include <QWidget>

class QDialog;
class QStackedWidget;
class QVBoxLayout;

namespace chargeonce {

class Banner;
class Sidebar;
class TopBar;

/// An open shop: it lays out the pages and moves between them, and does nothing else.
class ShopView : public QWidget {
    Q_OBJECT

public:
    ShopView(const Setup& setup, const std::optional<Simulation>& simulation);
    ~ShopView() override;

signals:
    void switchShopRequested();

private:
    void addPages();
    void addNotices(QVBoxLayout* column);
    void connectNavigator();
    void openDialog(QDialog* dialog);
    void goTo(int position);
    void showStatus();
    void readCounts();

    QString m_memoryName;
    ShopWatch m_watch;
    Navigator m_navigator;
    Sidebar* m_sidebar;
    TopBar* m_topBar;
    Banner* m_outage;
    Banner* m_trouble;
    QStackedWidget* m_pages;
    LatestJob m_countRead;
    bool m_areCountsStale = true;
};

} // namespace chargeonce

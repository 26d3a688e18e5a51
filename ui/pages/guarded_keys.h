#pragma once

#include "models/jobs/shop_watch.h"

#include <QWidget>

class QComboBox;
class QLineEdit;

namespace chargeonce {

class KeyChart;
class KeyPane;
class ListPanel;
class Tabs;

/// The keys that the key guard holds, under charts of its traffic.
class GuardedKeys : public QWidget {
    Q_OBJECT

public:
    explicit GuardedKeys(ShopWatch& watch);

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Figures;

    QString route() const;
    void applyFilter();
    void readFigures();
    void showFigures(const Figures& figures);

    ShopWatch& m_watch;
    KeyChart* m_rateChart;
    KeyChart* m_countChart;
    QLineEdit* m_search;
    Tabs* m_states;
    QComboBox* m_route;
    QComboBox* m_span;
    ListPanel* m_list;
    KeyPane* m_pane;
    LatestJob m_read;
};

} // namespace chargeonce

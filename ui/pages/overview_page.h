#pragma once

#include "models/jobs/shop_watch.h"

#include <QWidget>

class QGridLayout;

namespace chargeonce {

class Banner;
class Card;
class KeyChart;
class Navigator;
class TotalTile;

/// What is owed, what is waiting, and how far those figures can be believed.
class OverviewPage : public QWidget {
    Q_OBJECT

public:
    OverviewPage(ShopWatch& watch, Navigator& navigator);

protected:
    void showEvent(QShowEvent* event) override;

private:
    Card* makeChartCard();
    void showStatus();
    void showTotals(const AlertTotals& totals);
    void showKinds(const AlertTotals& totals);
    void showNotChecked();
    void readChart();

    ShopWatch& m_watch;
    Navigator& m_navigator;
    Banner* m_verdict;
    TotalTile* m_owed;
    TotalTile* m_unfulfilled;
    TotalTile* m_open;
    KeyChart* m_chart;
    Card* m_notChecked;
    QLayout* m_notCheckedLines;
    Card* m_kinds;
    QGridLayout* m_kindRows;
    QStringList m_shownGaps;
    QStringList m_shownNotes;
    std::map<FindingKind, std::int64_t> m_shownKinds;
    LatestJob m_chartRead;
};

} // namespace chargeonce

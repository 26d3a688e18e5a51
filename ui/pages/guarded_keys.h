#pragma once

#include "models/jobs/shop_watch.h"
#include "models/keys/key_record.h"

#include <QWidget>

class QComboBox;
class QLineEdit;
class QVBoxLayout;

namespace chargeonce {

class Banner;
class KeyChart;
class KeyPane;
class ListPanel;
class Tabs;

/// The keys that the key guard holds, under charts of its traffic.
class GuardedKeys : public QWidget {
    Q_OBJECT

public:
    explicit GuardedKeys(ShopWatch& watch);

    void showKeys(const KeyFilter& filter);

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Figures;

    void addCharts(QVBoxLayout* column);
    void addRoute(const QString& route);
    std::chrono::milliseconds pollInterval() const;
    QString route() const;
    void applyFilter();
    void readFigures();
    void showFigures(const Figures& figures);

    ShopWatch& m_watch;
    std::vector<KeyChart*> m_charts; ///< None for another library's keys.
    std::optional<Period> m_claimed;
    Banner* m_stretch;
    QLineEdit* m_search;
    Tabs* m_states;
    QComboBox* m_route;
    QComboBox* m_span;
    ListPanel* m_list;
    KeyPane* m_pane;
    LatestJob m_read;
    QTimer m_nextRead;
};

} // namespace chargeonce

#pragma once

#include "models/jobs/shop_watch.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QLineEdit;

namespace chargeonce {

class AlertPane;
class ListPanel;
class Navigator;

/// The alerts, worst first, beside the one that is chosen.
class AlertsPage : public QWidget {
    Q_OBJECT

public:
    AlertsPage(ShopWatch& watch, Navigator& navigator);

    /// Shows the open alerts that match; the filter's states are not used.
    void showOpen(const AlertFilter& filter);

private:
    AlertFilter filter() const;
    void applyFilter();
    void explainEmptiness();

    ShopWatch& m_watch;
    QLineEdit* m_search;
    QComboBox* m_state;
    QComboBox* m_kind;
    QComboBox* m_severity;
    QCheckBox* m_owedOnly;
    ListPanel* m_list;
    AlertPane* m_pane;
};

} // namespace chargeonce

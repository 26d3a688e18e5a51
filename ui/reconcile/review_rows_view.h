#pragma once

#include "models/jobs/shop_watch.h"
#include "models/reconcile/reconciliation.h"

#include <QWidget>

class QComboBox;
class QLineEdit;

namespace chargeonce {

class ListPanel;
class Navigator;
class ReviewRowPane;

/// A review's rows beside the chosen one's detail.
class ReviewRowsView : public QWidget {
    Q_OBJECT

public:
    ReviewRowsView(ShopWatch& watch, Navigator& navigator);

    /// The choice of rows and the search, for the page to place beside its tabs.
    QWidget* filters() const { return m_filters; }
    /// Keeps the filter and the chosen row if the review is of the same days.
    void setReview(const Reconciliation& review);
    void showRows(const QString& title, const RowFilter& filter);
    void search(const QString& text);

signals:
    void reviewChanged();

private:
    void read();

    QWidget* m_filters;
    QComboBox* m_scope;
    QLineEdit* m_search;
    ListPanel* m_list;
    ReviewRowPane* m_pane;
    std::optional<Reconciliation> m_review;
    std::vector<RowFilter> m_scopes;
    QString m_chosenKey;
    QString m_keyToRestore;
};

} // namespace chargeonce

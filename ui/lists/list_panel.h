#pragma once

#include "models/items/paged_table_model.h"
#include "ui/lists/record_table.h"
#include "ui/theme/theme.h"

class QLabel;
class QPushButton;

namespace chargeonce {

class Banner;
class StateView;

/// What a list says in place of its rows.
struct Placeholder {
    QIcon icon;
    QString title;
    QString detail;
};

/// A paged, live list with its loading, empty and error states.
class ListPanel : public QWidget {
    Q_OBJECT

public:
    /// `noun` is what one row is: "order". The table's object name is "orderList".
    ListPanel(Workers& workers, std::vector<TableColumn> columns, const QString& noun,
              int rowHeight = theme::rowHeight);

    RecordTable* table() const { return m_table; }
    void setReader(PageReader reader);
    /// Does nothing while hidden; the list is read again whenever it is shown.
    void refresh();
    void setEmptyState(Placeholder placeholder);
    /// Shown while the reader's source is being prepared. A failure stands in for the progress bar.
    void setWaitingState(const QString& detail, const std::optional<Failure>& failure);

signals:
    /// A new reader gave no rows to choose from.
    void cameUpEmpty();
    void retryRequested();

protected:
    void showEvent(QShowEvent* event) override;

private:
    void showState();
    void slideIfNearEdge();
    void rewind();

    QString m_noun;
    PageReader m_reader; ///< In its usual order.
    Sorting m_sorting;
    PagedTableModel* m_model;
    RecordTable* m_table;
    StateView* m_states;
    Banner* m_stale;
    QWidget* m_footer;
    QLabel* m_count;
    QPushButton* m_toTop;
    QPushButton* m_more;
    bool m_isReaderNew = false;
    bool m_hasBeenShown = false;
    Placeholder m_empty;
    QString m_waitingDetail;
    std::optional<Failure> m_waitingFailure;
};

} // namespace chargeonce

#pragma once

#include "models/items/keyed_table_model.h"

#include <QTableView>

class QPushButton;

namespace chargeonce {

class CellDelegate;
class ExportBar;

/// The table of every list. Through live updates it holds its place and the row that the person chose.
class RecordTable : public QTableView {
    Q_OBJECT

public:
    RecordTable(KeyedTableModel& model, const QString& name, int rowHeight);

    /// Goes to the top, and chooses the first row that the next update brings.
    void startOver();
    /// Chooses the row with this key, now or when it turns up.
    void choose(const QString& key);
    /// Whether the first row has others above it that are not loaded, and so is a place to hold.
    void setMidList(bool isMidList) { m_isMidList = isMidList; }

    /// Does what Ctrl+E does: writes the whole list to a file, under its accessible name.
    QPushButton* makeExportButton();
    /// It lies over the table's last rows, unless a layout is given it.
    QWidget* exportBar() const;

signals:
    /// Also when an update may have changed the chosen row, but not when it took the row away.
    void rowChosen(const chargeonce::TableRow& row);

    void topRequested();
    void sortingChosen(chargeonce::Sorting sorting);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) override;
    void timerEvent(QTimerEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void offerSorting();
    void sortBy(int column);
    /// An amount that is cut short reads as a smaller one, so its column grows.
    void fitAmounts();
    void notePlace();
    void restorePlace();
    void copyRows() const;
    void exportList();
    void placeExportBar();

    KeyedTableModel& m_model;
    CellDelegate* m_cells;
    ExportBar* m_export;
    std::optional<QString> m_chosenKey;
    std::optional<QString> m_topKey;
    int m_topOffset = 0;
    int m_clock;
    int m_sortedColumn = 0;
    bool m_isAscending = false;
    bool m_isUpdating = false;
    bool m_isMidList = false;
};

} // namespace chargeonce

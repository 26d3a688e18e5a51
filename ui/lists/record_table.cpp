#include "ui/lists/record_table.h"

#include "ui/lists/cell_delegate.h"
#include "ui/lists/export_bar.h"
#include "ui/lists/sort_header.h"
#include "ui/widgets/controls.h"

#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QKeyEvent>
#include <QMenu>
#include <QScrollBar>
#include <QShortcut>

namespace chargeonce {

RecordTable::RecordTable(KeyedTableModel& model, const QString& name, int rowHeight)
    : m_model(model), m_cells(new CellDelegate(model, this)), m_export(new ExportBar(model, this)),
      m_clock(startTimer(1s)) {
    setObjectName(name);
    setHorizontalHeader(new SortHeader);
    setModel(&model);
    setItemDelegate(m_cells);
    setSelectionBehavior(SelectRows);
    setVerticalScrollMode(ScrollPerPixel);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setShowGrid(false);
    setTabKeyNavigation(false);
    verticalHeader()->hide();
    verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    verticalHeader()->setDefaultSectionSize(rowHeight);
    horizontalHeader()->setHighlightSections(false);
    offerSorting();
    int section = 0;
    for (const TableColumn& column : model.columns()) {
        horizontalHeader()->resizeSection(section, column.width);
        horizontalHeader()->setSectionResizeMode(section++, column.width > 0 ? QHeaderView::Interactive
                                                                             : QHeaderView::Stretch);
    }
    connect(&model, &KeyedTableModel::aboutToUpdate, this, &RecordTable::notePlace);
    connect(&model, &KeyedTableModel::updated, this, &RecordTable::restorePlace);
    connect(m_export, &ExportBar::changed, this, &RecordTable::placeExportBar);
    const auto* shortcut = new QShortcut(QKeySequence("Ctrl+E"), this, this, &RecordTable::exportList);
    // With several lists in view, it means the one that has the focus.
    connect(shortcut, &QShortcut::activatedAmbiguously, this, [this] {
        auto* focused = qobject_cast<RecordTable*>(QApplication::focusWidget());
        (focused != nullptr ? focused : this)->exportList();
    });
}

QPushButton* RecordTable::makeExportButton() {
    QPushButton* button = makeButton("Export", "exportList", ButtonKind::Quiet, "download");
    button->setToolTip("Save the whole list as XLSX, CSV or JSON (Ctrl+E)");
    connect(button, &QPushButton::clicked, this, &RecordTable::exportList);
    const auto followRows = [this, button] { button->setEnabled(m_model.rowCount() > 0); };
    connect(&m_model, &KeyedTableModel::updated, button, followRows);
    followRows();
    return button;
}

QWidget* RecordTable::exportBar() const {
    return m_export;
}

void RecordTable::exportList() {
    const QString subject = accessibleName().isEmpty() ? "list" : accessibleName().remove("List of ");
    m_export->chooseFile(subject.left(1).toUpper() + subject.mid(1));
}

void RecordTable::placeExportBar() {
    if (m_export->parentWidget() == this && !m_export->isHidden()) {
        const int barHeight = m_export->heightForWidth(width());
        m_export->setGeometry(0, height() - barHeight, width(), barHeight);
        m_export->raise();
    }
}

void RecordTable::resizeEvent(QResizeEvent* event) {
    QTableView::resizeEvent(event);
    placeExportBar();
}

void RecordTable::offerSorting() {
    const auto& columns = m_model.columns();
    const auto usual = std::ranges::find(columns, SortBy::Usual, &TableColumn::sortBy);
    QHeaderView* header = horizontalHeader();
    header->setSectionsClickable(usual != columns.end());
    if (usual == columns.end()) {
        return;
    }
    m_sortedColumn = static_cast<int>(usual - columns.begin());
    header->setSortIndicator(m_sortedColumn, Qt::DescendingOrder);
    connect(header, &QHeaderView::sectionClicked, this, &RecordTable::sortBy);
}

void RecordTable::sortBy(int column) {
    if (const auto by = m_model.columns().at(column).sortBy) {
        m_isAscending = std::exchange(m_sortedColumn, column) == column && !m_isAscending;
        emit sortingChosen({*by, m_isAscending});
    }
    // The header moves its arrow to whichever title is clicked.
    horizontalHeader()->setSortIndicator(m_sortedColumn,
                                         m_isAscending ? Qt::AscendingOrder : Qt::DescendingOrder);
    horizontalHeader()->viewport()->update();
}

void RecordTable::fitAmounts() {
    for (int column = 0; column < m_model.columnCount(); ++column) {
        if (horizontalHeader()->sectionResizeMode(column) == QHeaderView::Interactive) {
            setColumnWidth(column, std::max(columnWidth(column), m_cells->widthForAmounts(column)));
        }
    }
}

void RecordTable::startOver() {
    m_export->hideIfEnded();
    m_chosenKey.reset();
    verticalScrollBar()->setValue(0);
}

void RecordTable::choose(const QString& key) {
    clearSelection();
    m_chosenKey = key;
    if (const auto row = m_model.rowOf(key)) {
        selectRow(*row);
    }
}

void RecordTable::notePlace() {
    m_isUpdating = true;
    // Removing the current row moves it to a neighbour, which the view would scroll to.
    setAutoScroll(false);
    m_topKey.reset();
    if (const int top = rowAt(0); top >= 0 && (verticalScrollBar()->value() > 0 || m_isMidList)) {
        m_topKey = m_model.rowAt(top).key;
        m_topOffset = rowViewportPosition(top);
    }
}

void RecordTable::restorePlace() {
    fitAmounts();
    updateGeometries();
    if (const auto top = m_topKey ? m_model.rowOf(*m_topKey) : std::nullopt) {
        verticalScrollBar()->setValue(verticalHeader()->sectionPosition(*top) - m_topOffset);
    }
    if (!m_chosenKey && m_model.rowCount() > 0) {
        m_chosenKey = m_model.rowAt(0).key;
        clearSelection();
    }
    const auto chosen = m_chosenKey ? m_model.rowOf(*m_chosenKey) : std::nullopt;
    if (chosen && !selectionModel()->hasSelection()) {
        selectionModel()->setCurrentIndex(m_model.index(*chosen, 0),
                                          QItemSelectionModel::Select | QItemSelectionModel::Rows);
    }
    setAutoScroll(true);
    m_isUpdating = false;
    if (chosen) {
        emit rowChosen(m_model.rowAt(*chosen));
    }
}

void RecordTable::selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) {
    QTableView::selectionChanged(selected, deselected);
    if (!m_isUpdating && selectionModel()->isSelected(currentIndex())) {
        const TableRow& row = m_model.rowAt(currentIndex().row());
        m_chosenKey = row.key;
        emit rowChosen(row);
    }
}

void RecordTable::keyPressEvent(QKeyEvent* event) {
    if (event->matches(QKeySequence::Copy)) {
        copyRows();
    } else if (event->key() == Qt::Key_Home) {
        selectRow(0);
        emit topRequested();
    } else if (event->key() == Qt::Key_End) {
        selectRow(m_model.rowCount() - 1);
    } else {
        QTableView::keyPressEvent(event);
    }
}

void RecordTable::contextMenuEvent(QContextMenuEvent* event) {
    const QModelIndex index = currentIndex();
    if (!index.isValid()) {
        return;
    }
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    for (int column = 0; column < m_model.columnCount(); ++column) {
        const QString text = textOf(m_model.cellAt(index.siblingAtColumn(column)).value, m_model.zone());
        const QString title = m_model.headerData(column, Qt::Horizontal, Qt::DisplayRole).toString();
        menu->addAction("Copy " + title.toLower(), [text] { QApplication::clipboard()->setText(text); })
            ->setDisabled(text.isEmpty());
    }
    menu->addSeparator();
    menu->addAction("Copy selected rows\tCtrl+C", this, &RecordTable::copyRows);
    menu->addSeparator();
    for (int column = 0; const TableColumn& each : m_model.columns()) {
        if (each.sortBy) {
            menu->addAction("Sort by " + each.title.toLower(), this, [this, column] { sortBy(column); });
        }
        ++column;
    }
    menu->addAction("Export the whole list…\tCtrl+E", this, &RecordTable::exportList);
    menu->popup(event->globalPos());
}

void RecordTable::timerEvent(QTimerEvent* event) {
    if (event->timerId() == m_clock) {
        viewport()->update(); // Ages move on.
    } else {
        QTableView::timerEvent(event);
    }
}

void RecordTable::copyRows() const {
    std::vector<int> rows;
    for (const QModelIndex& index : selectionModel()->selectedRows()) {
        rows.push_back(index.row());
    }
    std::ranges::sort(rows);
    if (!rows.empty()) {
        QApplication::clipboard()->setText(m_model.copyText(rows));
    }
}

} // namespace chargeonce

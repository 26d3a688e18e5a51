#pragma once

#include "models/items/table_row.h"

#include <QAbstractTableModel>

namespace chargeonce {

/// A table that is updated by the keys of its rows and never reset, so a view keeps its selection.
class KeyedTableModel : public QAbstractTableModel {
    Q_OBJECT

public:
    KeyedTableModel(std::vector<TableColumn> columns, const QTimeZone& zone, QObject* parent = nullptr);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

    const std::vector<TableColumn>& columns() const { return m_columns; }
    const QTimeZone& zone() const { return m_zone; }
    const TableRow& rowAt(int row) const { return m_rows.at(static_cast<std::size_t>(row)); }
    const Cell& cellAt(const QModelIndex& index) const;
    std::optional<int> rowOf(const QString& key) const;
    /// The rows as tab-separated lines that a spreadsheet will not run as formulas.
    QString copyText(const std::vector<int>& rows) const;

    /// Of rows that share a key, the first is kept.
    void setRows(std::vector<TableRow> rows);

signals:
    /// These two surround every change of rows.
    void aboutToUpdate();
    void updated();

private:
    void removeAllBut(const QSet<QString>& keys);
    void placeAt(int position, TableRow row);

    std::vector<TableColumn> m_columns;
    QTimeZone m_zone;
    std::vector<TableRow> m_rows;
};

} // namespace chargeonce

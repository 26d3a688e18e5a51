#pragma once

#include "models/items/keyed_table_model.h"

#include <QStyledItemDelegate>

namespace chargeonce {

/// Paints every kind of cell: text, money, times and state badges.
class CellDelegate : public QStyledItemDelegate {
public:
    CellDelegate(const KeyedTableModel& model, QObject* parent)
        : QStyledItemDelegate(parent), m_model(model) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override;
    bool helpEvent(QHelpEvent* event, QAbstractItemView* view, const QStyleOptionViewItem& option,
                   const QModelIndex& index) override;

    /// The room that the largest amount in a column needs; 0 if it has none.
    int widthForAmounts(int column) const;

private:
    QString shortText(const CellValue& value) const;

    const KeyedTableModel& m_model;
};

} // namespace chargeonce

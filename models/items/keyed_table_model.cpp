#include "models/items/keyed_table_model.h"

#include "models/files/file_writer.h"

#include <QRegularExpression>
#include <QSet>

namespace chargeonce {
namespace {

QString asOneField(QString text) {
    static const QRegularExpression separators("[\\t\\r\\n]");
    return asInertText(text.replace(separators, " "));
}

} // namespace

KeyedTableModel::KeyedTableModel(std::vector<TableColumn> columns, const QTimeZone& zone, QObject* parent)
    : QAbstractTableModel(parent), m_columns(std::move(columns)), m_zone(zone) {}

int KeyedTableModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

int KeyedTableModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_columns.size());
}

QVariant KeyedTableModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid() || (role != Qt::DisplayRole && role != Qt::AccessibleTextRole)) {
        return {};
    }
    const Cell& cell = cellAt(index);
    const QString caption = textOf(cell.caption, m_zone);
    return textOf(cell.value, m_zone) + (caption.isEmpty() ? QString() : " · " + caption);
}

QVariant KeyedTableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) {
        return {};
    }
    const TableColumn& column = m_columns.at(static_cast<std::size_t>(section));
    if (role == Qt::TextAlignmentRole) {
        return (Qt::AlignVCenter | (column.style == ColumnStyle::Figure ? Qt::AlignRight : Qt::AlignLeft))
            .toInt();
    }
    return role == Qt::DisplayRole ? column.title : QVariant();
}

const Cell& KeyedTableModel::cellAt(const QModelIndex& index) const {
    return rowAt(index.row()).cells.at(static_cast<std::size_t>(index.column()));
}

std::optional<int> KeyedTableModel::rowOf(const QString& key) const {
    const auto found = std::ranges::find(m_rows, key, &TableRow::key);
    return found == m_rows.end() ? std::nullopt : std::optional(static_cast<int>(found - m_rows.begin()));
}

QString KeyedTableModel::copyText(const std::vector<int>& rows) const {
    QStringList lines;
    for (const int row : rows) {
        QStringList fields;
        for (int column = 0; column < columnCount(); ++column) {
            fields.append(asOneField(index(row, column).data().toString()));
        }
        lines.append(fields.join(u'\t'));
    }
    return lines.join(u'\n');
}

void KeyedTableModel::setRows(std::vector<TableRow> rows) {
    QSet<QString> wanted;
    std::erase_if(rows, [&](const TableRow& row) {
        const bool isRepeat = wanted.contains(row.key);
        wanted.insert(row.key);
        return isRepeat;
    });

    emit aboutToUpdate();
    removeAllBut(wanted);
    QSet<QString> held;
    for (const TableRow& row : m_rows) {
        held.insert(row.key);
    }
    for (auto row = rows.begin(); row != rows.end();) {
        const int position = static_cast<int>(row - rows.begin());
        const auto nextHeld =
            std::find_if(row, rows.end(), [&](const TableRow& at) { return held.contains(at.key); });
        if (nextHeld == row) {
            placeAt(position, std::move(*row++));
            continue;
        }
        beginInsertRows({}, position, position + static_cast<int>(nextHeld - row) - 1);
        m_rows.insert(m_rows.begin() + position, std::move_iterator(row), std::move_iterator(nextHeld));
        endInsertRows();
        row = nextHeld;
    }
    emit updated();
}

void KeyedTableModel::removeAllBut(const QSet<QString>& keys) {
    for (int last = rowCount() - 1; last >= 0; --last) {
        int kept = last;
        while (kept >= 0 && !keys.contains(rowAt(kept).key)) {
            --kept;
        }
        if (kept < last) {
            beginRemoveRows({}, kept + 1, last);
            m_rows.erase(m_rows.begin() + kept + 1, m_rows.begin() + last + 1);
            endRemoveRows();
            last = kept;
        }
    }
}

void KeyedTableModel::placeAt(int position, TableRow row) {
    const auto place = m_rows.begin() + position;
    const auto found = std::ranges::find(place, m_rows.end(), row.key, &TableRow::key);
    if (found != place) {
        const int from = static_cast<int>(found - m_rows.begin());
        beginMoveRows({}, from, from, {}, position);
        std::rotate(place, found, found + 1);
        endMoveRows();
    }
    const bool looksDifferent = place->cells != row.cells;
    *place = std::move(row);
    if (looksDifferent) {
        emit dataChanged(index(position, 0), index(position, columnCount() - 1));
    }
}

} // namespace chargeonce

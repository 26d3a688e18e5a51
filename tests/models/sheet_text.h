#pragma once

#include "models/files/sheet_reader.h"

#include <QStringList>

namespace chargeonce::test {

/// Each row as "text|#1.5", with "#" marking a number cell.
inline QStringList rowsOf(const Sheet& sheet) {
    QStringList rows;
    const auto reader = sheet.open();
    while (const auto row = reader->next()) {
        QStringList cells;
        for (const SheetCell& cell : row->cells) {
            cells.append((cell.isNumber ? "#" : "") + cell.text);
        }
        rows.append(cells.join('|'));
    }
    return rows;
}

} // namespace chargeonce::test

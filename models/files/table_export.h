#pragma once

#include "models/core/cancellation.h"
#include "models/core/progress.h"
#include "models/items/paged_table_model.h"

namespace chargeonce {

/// Where a list goes. The path's extension chooses XLSX, CSV or JSON.
struct TableExport {
    QString path;
    QString title; ///< Names the sheet, and the array in JSON: "Orders".
    std::vector<TableColumn> columns;
    QTimeZone zone;
};

using RowPages = std::function<Page<TableRow>(const PageRequest&)>;

// Each writes a whole list in constant memory and returns how many rows it had. Captions, and the currency
// of an amount, get columns of their own. The file is private, and is replaced whole or not at all.

std::int64_t exportPages(const TableExport& target, const RowPages& readPage,
                         const Cancellation& cancellation, const Progress& progress = ignoreProgress);
std::int64_t exportList(Session& session, const TableExport& target, const PageReader& reader,
                        const Progress& progress = ignoreProgress);
std::int64_t exportRows(const TableExport& target, const std::vector<TableRow>& rows,
                        const Cancellation& cancellation = Cancellation::never());

} // namespace chargeonce

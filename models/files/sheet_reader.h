#pragma once

#include "models/core/cancellation.h"

#include <functional>
#include <memory>

namespace chargeonce {

struct SheetCell {
    QString text;          ///< Without white space around it.
    bool isNumber = false; ///< A workbook's number or date cell: `text` is its value, not how it is shown.
};

struct SheetRow {
    std::int64_t number = 0; ///< From 1, blank rows included.
    std::vector<SheetCell> cells;
};

/// The rows of one table, from the top. Blank ones may be left out.
class SheetReader {
public:
    virtual ~SheetReader() = default;
    /// Throws an `Invalid` failure at the place where the file is damaged.
    virtual std::optional<SheetRow> next() = 0;
};

/// One way to see a file as a table: a workbook's sheet, or text split at one of the separators.
struct Sheet {
    QString name;       ///< Of a workbook's sheet.
    char separator = 0; ///< Of text.
    bool countsDaysFrom1904 = false;
    std::function<std::unique_ptr<SheetReader>()> open;
};

/// The most that a text file, or one part of a workbook once unpacked, may hold.
inline constexpr std::int64_t maxSheetBytes = 2'000'000'000;

std::vector<Sheet> csvSheets(const QString& path, const Cancellation& cancellation);
std::vector<Sheet> xlsxSheets(const QString& path, const Cancellation& cancellation);

} // namespace chargeonce

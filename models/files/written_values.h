#pragma once

#include "models/core/ids.h"
#include "models/core/moment.h"
#include "models/core/money.h"
#include "models/files/sheet_reader.h"

namespace chargeonce {

// Values as people and spreadsheets write them. Where one cell can be read in two ways, both are given, and
// the rest of the file has to choose.

struct WrittenAmount {
    std::optional<std::int64_t> withDecimalPoint; ///< In minor units; empty if it cannot be read so.
    std::optional<std::int64_t> withDecimalComma;
    std::optional<Currency> currency; ///< If it has a sign or a code.
    bool isRounded = false;           ///< "1.2E+06".
};
WrittenAmount readAmount(const SheetCell& cell);
/// "₦", "GH₵", "usd".
std::optional<Currency> readCurrency(const QString& text);

/// As the API spells it.
std::optional<QString> readStatus(const QString& text);

struct WrittenTime {
    std::optional<Moment> dayFirst; ///< Empty if it cannot be read so.
    std::optional<Moment> monthFirst;
    bool hasTimeOfDay = false;
};
WrittenTime readTime(const SheetCell& cell, const QTimeZone& zone, bool countsDaysFrom1904);

/// Whether a spreadsheet has dropped digits, as in "4.1E+09".
bool isRounded(const SheetCell& cell);
std::optional<TransactionId> readTransactionId(const SheetCell& cell);
/// Without the ' or ="…" that keeps a spreadsheet from reading it as a number.
QString readLiteral(const SheetCell& cell);
/// Lower-case letters and digits only: "Customer (e-mail)" gives "customeremail".
QString keywordOf(const QString& text);

} // namespace chargeonce

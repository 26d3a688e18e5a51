#pragma once

#include "models/paystack/reply_parser.h"

namespace chargeonce {

/// Which page of one of Paystack's lists to ask for.
struct ListPosition {
    static constexpr int mostRows = 500;

    int rows = mostRows;
    std::int64_t page = 0; ///< Zero for a list that is followed by cursor.
    QString cursor;

    /// The same place in pages of another size. A numbered list starts again, since its numbers shift.
    ListPosition withRows(int otherRows) const;
    /// Empty after the last page. Throws an `Unreachable` failure if `paging` does not say.
    std::optional<ListPosition> next(const Paging& paging) const;

    /// For a bookmark. Empty text is the start of a list that is followed by cursor.
    QString toText() const;
    static ListPosition fromText(const QString& text);
};

} // namespace chargeonce

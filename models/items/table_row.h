#pragma once

#include "models/core/moment.h"
#include "models/core/money.h"
#include "models/core/page.h"
#include "models/items/tone.h"

#include <any>
#include <variant>

namespace chargeonce {

/// A state in words, with what it means.
struct Standing {
    QString label;
    Tone tone = Tone::Neutral;

    friend bool operator==(const Standing&, const Standing&) = default;
};

/// These two are worked out when they are shown, so they stay right without being read again.
struct TimeSince {
    Moment moment;

    friend bool operator==(const TimeSince&, const TimeSince&) = default;
};

struct TimeUntil {
    Moment moment;

    friend bool operator==(const TimeUntil&, const TimeUntil&) = default;
};

using CellValue = std::variant<std::monostate, QString, Money, Moment, TimeSince, TimeUntil, Standing>;

template <class Value>
CellValue orBlank(const std::optional<Value>& value) {
    return value ? CellValue(*value) : CellValue();
}

/// "1,250".
QString groupedText(std::int64_t number);
/// The whole value as text; empty for a blank cell.
QString textOf(const CellValue& value, const QTimeZone& zone);

struct Cell {
    CellValue value;
    CellValue caption; ///< A quieter second line.

    friend bool operator==(const Cell&, const Cell&) = default;
};

struct TableRow {
    QString key; ///< Names the row from one read to the next.
    std::vector<Cell> cells;
    std::any record; ///< What the cells were made from.
};

enum class ColumnStyle { Plain, Strong, Muted, Code, Figure };

struct TableColumn {
    QString title;
    int width = 0; ///< In pixels; 0 shares what is left.
    ColumnStyle style = ColumnStyle::Plain;
    QString captionTitle;         ///< Heads the captions in an export, where they have a column of their own.
    std::optional<SortBy> sortBy; ///< Set where a click on the title sorts the list.
};

/// Makes a page of records into a page of rows, with `describe(record)` giving each row's key and cells.
template <class Record, class Describe>
Page<TableRow> toRows(Page<Record> page, const Describe& describe) {
    Page<TableRow> result{.next = page.next};
    for (Record& record : page.rows) {
        result.rows.push_back(describe(record));
        result.rows.back().record = std::move(record);
    }
    return result;
}

} // namespace chargeonce

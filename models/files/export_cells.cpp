#include "models/files/export_cells.h"

#include "models/core/failure.h"

#include <QRegularExpression>

namespace chargeonce {
namespace {

constexpr auto unambiguousDates = "Use the file as the dashboard gave it, or write the dates as 2026-07-31.";

} // namespace

template <class Value>
void ExportCells::Witnesses::note(std::int64_t row, const std::optional<Value>& first,
                                  const std::optional<Value>& second) {
    if (first == second) {
        return;
    }
    std::int64_t& witness = !second ? ofFirst : !first ? ofSecond : undecided;
    witness = witness > 0 ? witness : row;
}

void ExportCells::refuse(const SheetRow& row, ExportColumn column, const QString& which) const {
    static const QRegularExpression unprintable(R"(\p{C})");
    const QString& text = m_layout.cell(row, column).text;
    if (text.isEmpty()) {
        throw Failure(FailureKind::Invalid,
                      fill("Row %1: %2 is empty. Fill it in, or remove the row if it is no transaction.",
                           row.number, labelOf(column)));
    }
    throw Failure(FailureKind::Invalid, fill("Row %1: %2 is \"%3\", which %4", row.number, labelOf(column),
                                             text.left(60).replace(unprintable, " "), which));
}

std::int64_t ExportCells::amount(const SheetRow& row, ExportColumn column, std::optional<Currency>& named) {
    const SheetCell& cell = m_layout.cell(row, column);
    const auto [point, comma, currency, isRounded] = readAmount(cell);
    if (!point && !comma) {
        refuse(row, column,
               isRounded
                   ? "a spreadsheet has rounded. Use the file as the dashboard gave it."
                   : "is not an amount of zero or more with at most two decimals. Write it as 1234.50.");
    }
    if (currency && named && currency != named) {
        refuse(row, column, fill("is not in the row's currency, %1. Correct one of the two.", named->code()));
    }
    named = currency ? currency : named;
    // "1.234" reads only as thousands, but where other cells have a decimal point it is a mistake.
    const auto isTelling = [](const SheetCell& each) {
        static const QRegularExpression oneMarkBeforeThree(R"(^\D*[1-9]\d{0,2}[.,]\d{3}\D*$)");
        return each.isNumber || each.text.size() < 5 || each.text.at(each.text.size() - 3) == u'.' ||
               !each.text.contains(oneMarkBeforeThree);
    };
    if (isTelling(cell) && (!point || !comma || point == comma)) {
        m_decimalMark.note(row.number, point, comma);
        return point ? *point : *comma;
    }
    m_decimalMark.undecided = m_decimalMark.undecided > 0 ? m_decimalMark.undecided : row.number;
    if (!m_decimalMark.isSettled() && !std::exchange(m_hasSurveyedAmounts, true)) {
        m_layout.forEachRow([&](const SheetRow& other) {
            for (const auto each : {ExportColumn::Amount, ExportColumn::Fees, ExportColumn::Requested}) {
                if (const SheetCell& written = m_layout.cell(other, each); isTelling(written)) {
                    const WrittenAmount read = readAmount(written);
                    m_decimalMark.note(other.number, read.withDecimalPoint, read.withDecimalComma);
                }
            }
            return !m_decimalMark.isSettled();
        });
    }
    // Where commas separate the columns, they do not mark decimals.
    const bool isEnglish = m_layout.sheet.separator == ',' && cell.text.contains(u',');
    const auto minor = m_decimalMark.ofSecond > 0 ? comma : point;
    if (!minor || (!m_decimalMark.isSettled() && !isEnglish)) {
        refuse(row, column,
               "could mean thousands or decimals. Write the amounts with two decimals, as in 1234.00.");
    }
    return *minor;
}

Moment ExportCells::time(const SheetRow& row, ExportColumn column) {
    const auto read = [&](const SheetRow& from, ExportColumn at) {
        const WrittenTime time = readTime(m_layout.cell(from, at), m_zone, m_layout.sheet.countsDaysFrom1904);
        m_dateOrder.note(from.number, time.dayFirst, time.monthFirst);
        return time;
    };
    const auto [dayFirst, monthFirst, hasTimeOfDay] = read(row, column);
    if (!dayFirst && !monthFirst) {
        refuse(row, column, "is not a date. Write it as 2026-07-31 18:05:00.");
    }
    m_lacksTimesOfDay = m_lacksTimesOfDay || !hasTimeOfDay;
    if (m_layout.cell(row, column).isNumber) {
        noteDateCell(row.number, *dayFirst);
    }
    if (!dayFirst || !monthFirst || dayFirst == monthFirst) {
        return dayFirst ? *dayFirst : *monthFirst;
    }
    if (!m_dateOrder.isSettled()) {
        m_layout.forEachRow([&](const SheetRow& other) {
            read(other, ExportColumn::Date);
            read(other, ExportColumn::PaidAt);
            return !m_dateOrder.isSettled();
        });
    }
    if (!m_dateOrder.isSettled()) {
        refuse(row, column,
               fill("is %1 with the day first or %2 with the month first, and every date in the file fits "
                    "both orders. %3",
                    dayText(*dayFirst, m_zone), dayText(*monthFirst, m_zone), unambiguousDates));
    }
    return m_dateOrder.ofFirst > 0 ? *dayFirst : *monthFirst;
}

void ExportCells::noteDateCell(std::int64_t row, Moment moment) {
    if (m_hasSoundDateCell) {
        return;
    }
    const QDate date = toDateTime(moment, m_zone).date();
    m_hasSoundDateCell = date.day() > 12;
    if (m_swappableDateCell == 0 && date.day() != date.month()) {
        m_swappableDateCell = row;
    }
}

void ExportCells::requireConsistency() const {
    QString problem;
    if (m_dateOrder.ofFirst > 0 && m_dateOrder.ofSecond > 0) {
        problem = fill("Row %1 has its day first and row %2 its month first. %3", m_dateOrder.ofFirst,
                       m_dateOrder.ofSecond, unambiguousDates);
    } else if (m_dateOrder.isSettled() && m_swappableDateCell > 0 && !m_hasSoundDateCell) {
        // A spreadsheet set to the other order converts the dates that fit it, wrongly, and leaves the rest.
        problem =
            fill("Row %1 has a date cell but row %2 has its date as text, so the spreadsheet may have "
                 "swapped days and months. %3",
                 m_swappableDateCell, std::max(m_dateOrder.ofFirst, m_dateOrder.ofSecond), unambiguousDates);
    } else if (m_decimalMark.ofFirst > 0 && m_decimalMark.ofSecond > 0 && m_decimalMark.undecided > 0) {
        problem =
            fill("Row %1 has an amount that could mean thousands or decimals: row %2 has a decimal point "
                 "and row %3 a decimal comma. Write every amount as 1234.00.",
                 m_decimalMark.undecided, m_decimalMark.ofFirst, m_decimalMark.ofSecond);
    }
    if (!problem.isEmpty()) {
        throw Failure(FailureKind::Invalid, problem);
    }
}

} // namespace chargeonce

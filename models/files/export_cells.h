#pragma once

#include "models/files/export_layout.h"
#include "models/files/written_values.h"

namespace chargeonce {

/// Reads an export's amounts and times. A cell that can be read in two ways is read as the other cells of
/// the file must be, however far down they are.
class ExportCells {
public:
    ExportCells(const ExportLayout& layout, const QTimeZone& zone) : m_layout(layout), m_zone(zone) {}

    /// `named` is the currency that the row has named so far; a sign in the cell sets it, or must agree.
    std::int64_t amount(const SheetRow& row, ExportColumn column, std::optional<Currency>& named);
    Moment time(const SheetRow& row, ExportColumn column);
    /// After the last row: refuses a file whose cells were written in ways that contradict each other.
    void requireConsistency() const;
    bool lacksTimesOfDay() const { return m_lacksTimesOfDay; }

    /// Throws "Row 7: Amount Paid is "n/a", which …".
    [[noreturn]] void refuse(const SheetRow& row, ExportColumn column, const QString& which) const;

private:
    /// The first rows, if any, that can be read in only the one way, only the other, and differently in each.
    struct Witnesses {
        std::int64_t ofFirst = 0;
        std::int64_t ofSecond = 0;
        std::int64_t undecided = 0;

        bool isSettled() const { return ofFirst > 0 || ofSecond > 0; }
        template <class Value>
        void note(std::int64_t row, const std::optional<Value>& first, const std::optional<Value>& second);
    };

    void noteDateCell(std::int64_t row, Moment moment);

    const ExportLayout& m_layout;
    QTimeZone m_zone;
    Witnesses m_decimalMark; ///< Point, or comma.
    Witnesses m_dateOrder;   ///< Day first, or month first.
    bool m_hasSurveyedAmounts = false;
    std::int64_t m_swappableDateCell = 0;
    bool m_hasSoundDateCell = false;
    bool m_lacksTimesOfDay = false;
};

} // namespace chargeonce

#include "models/shop/float_amount.h"

#include <charconv>

namespace chargeonce {

bool isSinglePrecision(const Column& column, Dialect dialect) {
    return dialect == Dialect::MySql ? column.declaredType.startsWith(u"float")
                                     : dialect == Dialect::Postgres && column.declaredType == u"real";
}

std::optional<std::string> decimalOfFloat(std::string_view cell, const Column& column, Dialect dialect) {
    const bool isSingle = column.type == ColumnType::Decimal && isSinglePrecision(column, dialect);
    double number = 0;
    if ((!isSingle && !column.declaredType.startsWith(u"double")) ||
        std::from_chars(cell.begin(), cell.end(), number).ec != std::errc()) {
        return std::nullopt;
    }
    // The shortest decimal that gives the same float. A double's last digits are noise from the shop's sums.
    std::array<char, 32> text{};
    constexpr auto form = std::chars_format::scientific;
    const auto written = isSingle ? std::to_chars(text.begin(), text.end(), static_cast<float>(number), form)
                                  : std::to_chars(text.begin(), text.end(), number, form,
                                                  std::numeric_limits<double>::digits10 - 1);
    return std::string(text.begin(), written.ptr);
}

} // namespace chargeonce

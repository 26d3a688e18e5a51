#pragma once

#include "models/core/enum_names.h"

#include <compare>
#include <cstdint>
#include <string_view>

namespace chargeonce {

/// A three-letter code. The default value is "no currency".
class Currency {
public:
    Currency() = default;
    static std::optional<Currency> parse(std::string_view code);
    static Currency naira();

    QString code() const;
    friend auto operator<=>(const Currency&, const Currency&) = default;

private:
    std::array<char, 3> m_letters{};
};

/// Hundredths of the major unit, as Paystack counts every currency.
struct Money {
    std::int64_t minor = 0;
    Currency currency;

    friend bool operator==(const Money&, const Money&) = default;
};

/// These throw rather than mix currencies or overflow.
Money operator+(Money left, Money right);
Money operator-(Money left, Money right);
std::strong_ordering operator<=>(Money left, Money right);

/// "₦5,000.00".
QString toText(Money money);

enum class AmountUnit { Minor, Major };
constexpr auto namesOf(AmountUnit /*tag*/) {
    return std::to_array<EnumName<AmountUnit>>(
        {{AmountUnit::Minor, "minor", "Minor units (kobo, cents)"},
         {AmountUnit::Major, "major", "Major units (naira, dollars)"}});
}

/// Reads a number as a database prints it. Empty if it is no whole count of minor units, or has more
/// than 16 digits of them; it is never rounded.
std::optional<std::int64_t> parseMinorUnits(std::string_view number, AmountUnit unit);

} // namespace chargeonce

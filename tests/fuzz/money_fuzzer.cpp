#include "models/core/money.h"
#include "tests/fuzz/property.h"

#include <QRegularExpression>

#include <cmath>

namespace chargeonce::fuzz {
namespace {

constexpr std::int64_t largest = 9'999'999'999'999'999;

/// A long double holds any 16 digits, so the C library can be the judge of what a number is worth.
void checkReading(const QByteArray& text, AmountUnit unit) {
    const auto minor = parseMinorUnits(text.toStdString(), unit);
    if (!minor) {
        return;
    }
    const QByteArray trimmed = text.trimmed();
    char* end = nullptr;
    const long double worth = std::strtold(trimmed.constData(), &end) * (unit == AmountUnit::Major ? 100 : 1);
    require(end == trimmed.constData() + trimmed.size());
    require(std::abs(*minor) <= largest && std::abs(worth - static_cast<long double>(*minor)) < 0.005L);
}

void checkRoundTrip(std::int64_t minor) {
    static const QRegularExpression decoration("[₦,]");
    const QString shown = toText(Money{minor, Currency::naira()}).remove(decoration).replace(u'−', '-');
    require(parseMinorUnits(shown.toStdString(), AmountUnit::Major) == minor);
    require(parseMinorUnits(std::to_string(minor), AmountUnit::Minor) == minor);
    require(parseMinorUnits(shown.toStdString() + "e+02", AmountUnit::Minor) == minor);
    require(!parseMinorUnits(shown.toStdString() + '1', AmountUnit::Major));
}

} // namespace

void check(const QByteArray& input) {
    checkReading(input, AmountUnit::Minor);
    checkReading(input, AmountUnit::Major);
    checkRoundTrip(numberFrom(input, largest + 1) * (input.size() % 2 == 0 ? 1 : -1));
    if (const auto currency = Currency::parse(input.toStdString())) {
        require(currency->code().toLatin1() == input.trimmed().toUpper());
    }
}

} // namespace chargeonce::fuzz

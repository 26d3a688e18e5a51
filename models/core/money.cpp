#include "models/core/money.h"

#include "models/core/failure.h"

#include <QLocale>

#include <charconv>

namespace chargeonce {
namespace {

constexpr int maxDigits = 16;

void requireOneCurrency(Money left, Money right) {
    if (left.currency != right.currency) {
        throw Failure(FailureKind::Invalid, fill("Amounts in %1 and %2 cannot be combined.",
                                                 left.currency.code(), right.currency.code()));
    }
}

bool isDigits(std::string_view text) {
    return std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
}

bool takePrefix(std::string_view& text, char prefix) {
    const bool found = text.starts_with(prefix);
    text.remove_prefix(found ? 1 : 0);
    return found;
}

/// Splits off the "e+06" that floating-point columns print.
std::optional<int> takeExponent(std::string_view& number) {
    const auto mark = number.find_first_of("eE");
    if (mark == std::string_view::npos) {
        return 0;
    }
    auto written = number.substr(mark + 1);
    number = number.substr(0, mark);
    const bool negative = !takePrefix(written, '+') && takePrefix(written, '-');
    if (written.empty() || written.size() > 2 || !isDigits(written)) {
        return std::nullopt;
    }
    int exponent = 0;
    std::from_chars(written.begin(), written.end(), exponent);
    return negative ? -exponent : exponent;
}

QString symbolOf(Currency currency) {
    static const std::map<QString, QString> symbols{{"NGN", "₦"}, {"GHS", "GH₵"}, {"USD", "US$"}};
    const QString code = currency.code();
    const auto symbol = symbols.find(code);
    if (symbol != symbols.end()) {
        return symbol->second;
    }
    return code.isEmpty() ? code : code + QChar(QChar::Nbsp);
}

} // namespace

std::optional<Currency> Currency::parse(std::string_view code) {
    const QByteArray letters = QByteArrayView(code).trimmed().toByteArray().toUpper();
    if (letters.size() != 3 || !std::ranges::all_of(letters, [](char c) { return c >= 'A' && c <= 'Z'; })) {
        return std::nullopt;
    }
    Currency currency;
    std::ranges::copy(letters, currency.m_letters.begin());
    return currency;
}

Currency Currency::naira() {
    return *parse("NGN");
}

QString Currency::code() const {
    return *this == Currency() ? QString() : QString::fromLatin1(m_letters.data(), 3);
}

Money operator+(Money left, Money right) {
    requireOneCurrency(left, right);
    if (__builtin_add_overflow(left.minor, right.minor, &left.minor)) {
        throw Failure(FailureKind::Invalid, "A total is too large to count. Check the amount's unit.");
    }
    return left;
}

Money operator-(Money left, Money right) {
    return left + Money{-right.minor, right.currency};
}

std::strong_ordering operator<=>(Money left, Money right) {
    requireOneCurrency(left, right);
    return left.minor <=> right.minor;
}

QString toText(Money money) {
    static const QLocale grouping(QLocale::English);
    return fill("%1%2%3.%4", money.minor < 0 ? "−" : "", symbolOf(money.currency),
                grouping.toString(qint64{std::abs(money.minor / 100)}),
                QString::number(std::abs(money.minor % 100)).rightJustified(2, '0'));
}

std::optional<std::int64_t> parseMinorUnits(std::string_view number, AmountUnit unit) {
    const QByteArrayView trimmed = QByteArrayView(number).trimmed();
    number = {trimmed.begin(), trimmed.end()};
    const bool negative = takePrefix(number, '-');
    const auto exponent = takeExponent(number);
    const auto point = std::min(number.find('.'), number.size());
    const auto fraction = number.substr(std::min(point + 1, number.size()));
    std::string digits = std::string(number.substr(0, point)).append(fraction);
    if (!exponent || digits.empty() || !isDigits(digits)) {
        return std::nullopt;
    }
    auto shift = *exponent + (unit == AmountUnit::Major ? 2 : 0) - std::ssize(fraction);
    digits.erase(0, digits.find_first_not_of('0'));
    if (digits.empty()) {
        return 0;
    }
    for (; shift < 0 && digits.back() == '0'; ++shift) {
        digits.pop_back();
    }
    if (shift < 0 || std::ssize(digits) + shift > maxDigits) {
        return std::nullopt;
    }
    const std::int64_t minor = std::stoll(digits.append(shift, '0'));
    return negative ? -minor : minor;
}

} // namespace chargeonce

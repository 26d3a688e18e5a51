#include "models/files/written_values.h"

#include <QRegularExpression>
#include <QVarLengthArray>

#include <cmath>
#include <map>

namespace chargeonce {
namespace {

using namespace std::chrono;

constexpr int spreadsheetDigits = 15;

bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

bool isLetter(char c) {
    return c >= 'a' && c <= 'z';
}

/// Makes full-width digits and no-break spaces plain.
QString plain(const QString& text) {
    return text.normalized(QString::NormalizationForm_KC);
}

template <class Test>
std::string_view takeWhile(std::string_view& text, Test test) {
    const std::string_view taken(text.begin(), std::ranges::find_if_not(text, test));
    text.remove_prefix(taken.size());
    return taken;
}

/// Drops the marks between thousands. Empty unless they do stand between threes.
std::optional<std::string> ungrouped(std::string_view whole, char mark) {
    std::string digits(takeWhile(whole, isDigit));
    if (!whole.empty() && (digits.empty() || digits.size() > 3 || digits.front() == '0')) {
        return std::nullopt;
    }
    while (!whole.empty()) {
        const bool isMark = whole.front() == mark || whole.front() == ' ' || whole.front() == '\'';
        whole.remove_prefix(1);
        const std::string_view group = takeWhile(whole, isDigit);
        if (!isMark || group.size() != 3) {
            return std::nullopt;
        }
        digits += group;
    }
    return digits;
}

std::optional<std::int64_t> readNumber(std::string_view number, char decimalMark, AmountUnit unit) {
    const auto end = std::min(number.find_first_of(std::string{decimalMark, 'e', 'E'}), number.size());
    auto digits = ungrouped(number.substr(0, end), decimalMark == '.' ? ',' : '.');
    if (!digits) {
        return std::nullopt;
    }
    number.remove_prefix(end);
    if (number.starts_with(decimalMark)) {
        number.remove_prefix(1);
        digits->push_back('.');
    }
    return parseMinorUnits(digits->append(number), unit);
}

/// "1234.50", as the dashboard writes millions of them: read without building any text.
std::optional<std::int64_t> readPlainAmount(QStringView text) {
    const qsizetype point = text.size() - 3;
    if (point < 1 || text.size() > spreadsheetDigits || text[point] != u'.') {
        return std::nullopt;
    }
    std::int64_t minor = 0;
    for (qsizetype index = 0; index < text.size(); ++index) {
        if (index == point) {
            continue;
        }
        if (!isDigit(text[index].toLatin1())) {
            return std::nullopt;
        }
        minor = (minor * 10) + (text[index].toLatin1() - '0');
    }
    return minor;
}

int toInt(std::string_view digits) {
    return digits.size() > 4 ? -1 : QByteArrayView(digits).toInt();
}

/// From 1; 0 if `word` begins none of them.
int positionAmong(std::string_view word, std::initializer_list<std::string_view> names) {
    const auto* found =
        std::ranges::find_if(names, [&](std::string_view name) { return name.starts_with(word); });
    return word.size() < 3 || found == names.end() ? 0 : static_cast<int>(found - names.begin()) + 1;
}

struct WrittenDay {
    QVarLengthArray<std::string_view, 3> numbers;
    int namedMonth = 0;
};

std::optional<WrittenDay> splitDay(std::string_view text) {
    WrittenDay written;
    while (!text.empty()) {
        if (isDigit(text.front())) {
            written.numbers.push_back(takeWhile(text, isDigit));
        } else if (isLetter(text.front())) {
            const std::string_view word = takeWhile(text, isLetter);
            const int named =
                positionAmong(word, {"january", "february", "march", "april", "may", "june", "july", "august",
                                     "september", "october", "november", "december"});
            const bool isFiller = word == "st" || word == "nd" || word == "rd" || word == "th" ||
                                  word == "t" || word == "at" ||
                                  positionAmong(word, {"monday", "tuesday", "wednesday", "thursday", "friday",
                                                       "saturday", "sunday"}) > 0;
            if (!isFiller && (named == 0 || std::exchange(written.namedMonth, named) != 0)) {
                return std::nullopt;
            }
        } else if (takeWhile(text, [](char c) {
                       return std::string_view(" ,./-").find(c) != std::string_view::npos;
                   }).empty()) {
            return std::nullopt;
        }
    }
    return written.numbers.size() == (written.namedMonth > 0 ? 2 : 3) ? std::optional(written) : std::nullopt;
}

std::string twoDigits(int number) {
    return (number < 10 ? "0" : "") + std::to_string(number);
}

/// "7:01:27 pm gmt+1" becomes " 19:01:27+01", for `parseMoment`, which refuses whatever is left that is odd.
std::optional<std::string> isoClock(std::string_view text) {
    if (text.empty()) {
        return std::string();
    }
    int hour = toInt(takeWhile(text, isDigit));
    const std::string minutesOn(takeWhile(text, [](char c) { return isDigit(c) || c == ':' || c == '.'; }));
    std::string rest(text);
    std::erase_if(rest, [](char c) { return c == ' ' || c == '.'; });
    if (rest.starts_with("am") || rest.starts_with("pm")) {
        if (hour < 0 || hour > 12) {
            return std::nullopt;
        }
        hour = hour % 12 + (rest.front() == 'p' ? 12 : 0);
        rest.erase(0, 2);
    }
    static const std::map<std::string, std::string> offsets{{"z", "Z"},     {"utc", "Z"},    {"gmt", "Z"},
                                                            {"wat", "+01"}, {"sast", "+02"}, {"eat", "+03"}};
    if (const auto offset = offsets.find(rest); offset != offsets.end()) {
        rest = offset->second;
    } else if (rest.starts_with("gmt") || rest.starts_with("utc")) {
        rest.erase(0, 3);
    }
    if (rest.size() == 2) {
        rest.insert(1, "0");
    }
    return ' ' + twoDigits(hour) + minutesOn + rest;
}

std::optional<Moment> momentOf(int y, int m, int d, const std::string& clock, const QTimeZone& zone) {
    y += y >= 0 && y < 100 ? 2000 : 0;
    if (y < 2000 || y > 2099) {
        return std::nullopt;
    }
    return parseMoment(std::to_string(y) + '-' + twoDigits(m) + '-' + twoDigits(d) + clock, zone);
}

/// A spreadsheet counts days, with the time of day as the fraction.
WrittenTime readDayCount(QByteArray text, const QTimeZone& zone, bool countsDaysFrom1904) {
    const double count = text.replace(',', '.').toDouble();
    if (std::isnan(count) || count < 1 || count > 99'999) {
        return {};
    }
    // Fewer decimals than this do not reach to the millisecond.
    const std::int64_t step = text.size() - text.indexOf('.') > 9 ? 1 : 1000;
    const auto wallClock = sys_days(countsDaysFrom1904 ? 1904y / 1 / 1 : 1899y / 12 / 30) +
                           milliseconds(std::llround(count * 86'400'000 / static_cast<double>(step)) * step);
    const year_month_day date(floor<days>(wallClock));
    const QTime time =
        QTime::fromMSecsSinceStartOfDay(static_cast<int>((wallClock - sys_days(date)).count()));
    const auto moment = momentOf(static_cast<int>(date.year()), static_cast<int>(unsigned{date.month()}),
                                 static_cast<int>(unsigned{date.day()}),
                                 ' ' + time.toString(Qt::ISODateWithMs).toStdString(), zone);
    return {moment, moment, count != std::floor(count)};
}

} // namespace

std::optional<Currency> readCurrency(const QString& text) {
    static const std::map<QString, std::string_view> signs{
        {"₦", "NGN"},     {"N", "NGN"},   {"NAIRA", "NGN"}, {"GH₵", "GHS"}, {"GH¢", "GHS"}, {"₵", "GHS"},
        {"$", "USD"},     {"US$", "USD"}, {"R", "ZAR"},     {"KSH", "KES"}, {"CFA", "XOF"}, {"FCFA", "XOF"},
        {"F CFA", "XOF"}, {"E£", "EGP"},  {"€", "EUR"},     {"£", "GBP"}};
    const QString written = plain(text).trimmed().toUpper();
    const auto sign = signs.find(written);
    return sign != signs.end() ? Currency::parse(sign->second) : Currency::parse(written.toStdString());
}

std::optional<QString> readStatus(const QString& text) {
    static const std::map<QString, QString> statuses{
        {"success", "success"},     {"successful", "success"}, {"failed", "failed"},
        {"abandoned", "abandoned"}, {"reversed", "reversed"},  {"reversalpending", "reversal-pending"},
        {"ongoing", "ongoing"},     {"pending", "pending"},    {"processing", "processing"},
        {"queued", "queued"}};
    const auto status = statuses.find(keywordOf(text));
    return status == statuses.end() ? std::nullopt : std::optional(status->second);
}

WrittenAmount readAmount(const SheetCell& cell) {
    if (cell.isNumber) {
        auto minor = parseMinorUnits(cell.text.toStdString(), AmountUnit::Major);
        if (bool isGood = false; !minor) {
            // A workbook keeps 1234.56 as 1234.5599999999999, and shows its first 15 digits.
            const QByteArray shown = QByteArray::number(cell.text.toDouble(&isGood), 'g', spreadsheetDigits);
            minor = isGood ? parseMinorUnits(shown.toStdString(), AmountUnit::Major) : std::nullopt;
        }
        return minor && *minor >= 0 ? WrittenAmount{minor, minor} : WrittenAmount();
    }
    if (const auto minor = readPlainAmount(cell.text)) {
        return {minor, std::nullopt};
    }
    const std::string text = plain(cell.text).replace(u'’', u'\'').toStdString();
    const auto first = text.find_first_of("0123456789");
    if (first == std::string::npos) {
        return {};
    }
    const auto end = text.find_last_of("0123456789") + 1;
    WrittenAmount amount;
    // "?" is what Excel leaves of a naira sign in a file that is not Unicode.
    if (const QString sign = toText(text.substr(0, first) + text.substr(end)).trimmed();
        !sign.isEmpty() && sign != u"?") {
        amount.currency = readCurrency(sign);
        if (!amount.currency) {
            return {};
        }
    }
    const std::string_view number = std::string_view(text).substr(first, end - first);
    amount.isRounded = isRounded({toText(number)});
    if (!amount.isRounded) {
        amount.withDecimalPoint = readNumber(number, '.', AmountUnit::Major);
        amount.withDecimalComma = readNumber(number, ',', AmountUnit::Major);
    }
    return amount;
}

WrittenTime readTime(const SheetCell& cell, const QTimeZone& zone, bool countsDaysFrom1904) {
    // Only ASCII can be part of a date, and bytes change case in place.
    const QByteArray bytes = plain(cell.text).toUtf8().toLower();
    const std::string_view text(bytes.data(), bytes.size());
    if (cell.isNumber || text.find_first_not_of("0123456789") == 5 ||
        (text.size() == 5 && isDigit(text.back()))) {
        return readDayCount(bytes, zone, countsDaysFrom1904);
    }
    const auto colon = text.find(':');
    const auto clockStart = colon == std::string_view::npos || colon == 0
                                ? text.size()
                                : text.find_last_not_of("0123456789", colon - 1) + 1;
    const auto written = splitDay(text.substr(0, clockStart));
    const auto clock = isoClock(text.substr(clockStart));
    if (!written || !clock) {
        return {};
    }
    const int first = toInt(written->numbers.front());
    const int last = toInt(written->numbers.back());
    const int middle = written->namedMonth > 0 ? written->namedMonth : toInt(written->numbers.at(1));
    const bool isYearFirst = written->numbers.front().size() == 4;
    if (!isYearFirst && written->numbers.back().size() == 1) {
        return {};
    }
    const auto moment = isYearFirst ? momentOf(first, middle, last, *clock, zone)
                                    : momentOf(last, middle, first, *clock, zone);
    return {moment,
            isYearFirst || written->namedMonth > 0 ? moment : momentOf(last, first, middle, *clock, zone),
            !clock->empty()};
}

bool isRounded(const SheetCell& cell) {
    if (cell.isNumber) {
        return cell.text.toDouble() >= std::pow(10, spreadsheetDigits);
    }
    if (!cell.text.contains(u'+')) {
        return false;
    }
    static const QRegularExpression scientific(R"(^\d(?:[.,](\d+))?[eE]\+(\d+)$)");
    const auto match = scientific.match(cell.text);
    return match.hasMatch() && match.capturedLength(1) < match.capturedView(2).toInt();
}

std::optional<TransactionId> readTransactionId(const SheetCell& cell) {
    const QString text = plain(readLiteral(cell));
    bool isWhole = false;
    if (const std::uint64_t id = text.toULongLong(&isWhole); isWhole) {
        return TransactionId{id};
    }
    for (const char decimalMark : {'.', ','}) {
        if (const auto id = readNumber(text.toStdString(), decimalMark, AmountUnit::Minor)) {
            return static_cast<TransactionId>(*id);
        }
    }
    return std::nullopt;
}

QString readLiteral(const SheetCell& cell) {
    if (cell.text.size() > 2 && cell.text.startsWith(u"=\"") && cell.text.endsWith(u'"')) {
        return cell.text.mid(2).chopped(1);
    }
    return cell.text.startsWith(u'\'') ? cell.text.mid(1) : cell.text;
}

QString keywordOf(const QString& text) {
    return plain(text).toLower().removeIf([](QChar c) { return !c.isLetterOrNumber(); });
}

} // namespace chargeonce

#include "models/core/moment.h"

#include "models/core/text.h"

#include <QLocale>

#include <charconv>

namespace chargeonce {
namespace {

using namespace std::chrono;

/// QDateTime::fromString is too slow for ten million rows, and drops microseconds.
class TimestampReader {
public:
    explicit TimestampReader(std::string_view text) : m_rest(text) {}

    bool isGood() const { return m_good; }
    bool atEnd() const { return m_rest.empty(); }
    bool atDigit() const { return !atEnd() && m_rest.front() >= '0' && m_rest.front() <= '9'; }

    bool skip(std::string_view literal) {
        const bool found = m_rest.starts_with(literal);
        m_rest.remove_prefix(found ? literal.size() : 0);
        return found;
    }

    int number(int width, int largest) {
        int value = 0;
        for (; width > 0 && atDigit(); --width) {
            value = value * 10 + (m_rest.front() - '0');
            m_rest.remove_prefix(1);
        }
        m_good = m_good && width == 0 && value <= largest;
        return value;
    }

    sys_days date() {
        const year y(number(4, 9999));
        const month m(skip("-") ? number(2, 12) : 0);
        const year_month_day written(y, m, day(skip("-") ? number(2, 31) : 0));
        m_good = m_good && written.ok();
        return m_good ? sys_days(written) : sys_days();
    }

    Duration clock() {
        Duration time = hours(number(2, 23));
        for (const Duration unit : {Duration(1min), Duration(1s)}) {
            if (skip(":") || atDigit()) {
                time += unit * number(2, 60);
            }
        }
        if (skip(".")) {
            for (Duration unit = 100ms; atDigit(); unit /= 10) {
                time += unit * number(1, 9);
            }
        }
        return time;
    }

    std::optional<Duration> offset() {
        skip(" ");
        if (skip("Z") || skip("UTC")) {
            return 0s;
        }
        if (skip("+")) {
            return clock();
        }
        return skip("-") ? std::optional(-clock()) : std::nullopt;
    }

private:
    std::string_view m_rest;
    bool m_good = true;
};

/// The three units do not overlap between the years 1973 and 5138.
std::optional<Moment> fromEpochCount(std::int64_t count) {
    if (count <= 0) {
        return std::nullopt;
    }
    if (count < 100'000'000'000) {
        return Moment(seconds(count));
    }
    if (count < 100'000'000'000'000) {
        return Moment(milliseconds(count));
    }
    return count < 100'000'000'000'000'000 ? std::optional(Moment(Duration(count))) : std::nullopt;
}

/// Asking QTimeZone takes microseconds, so the last day without a clock change is remembered.
Duration offsetAt(Moment wallClock, const QTimeZone& zone) {
    const auto lookUp = [&zone](Moment wall) {
        const QDateTime written = toDateTime(wall, QTimeZone::utc());
        return seconds(QDateTime(written.date(), written.time(), zone).offsetFromUtc());
    };
    thread_local struct {
        QTimeZone zone;
        sys_days day;
        std::optional<Duration> offset;
    } last;
    const auto today = floor<days>(wallClock);
    if (last.day != today || last.zone != zone) {
        const Duration morning = lookUp(today - 2h);
        last = {zone, today, morning == lookUp(today + 26h) ? std::optional(morning) : std::nullopt};
    }
    return last.offset ? *last.offset : lookUp(wallClock);
}

} // namespace

Period daysBetween(QDate first, QDate last, const QTimeZone& zone) {
    return {toMoment(first.startOfDay(zone)), toMoment(last.addDays(1).startOfDay(zone))};
}

std::vector<Period> gapsIn(Period wanted, std::vector<Period> covered) {
    std::ranges::sort(covered);
    covered.push_back({wanted.to, wanted.to});
    std::vector<Period> gaps;
    for (const Period& period : covered) {
        const Moment end = std::min(period.from, wanted.to);
        if (wanted.from < end) {
            gaps.push_back({wanted.from, end});
        }
        wanted.from = std::max(wanted.from, period.to);
    }
    return gaps;
}

QDateTime toDateTime(Moment moment, const QTimeZone& zone) {
    return QDateTime::fromMSecsSinceEpoch(floor<milliseconds>(moment).time_since_epoch().count(), zone);
}

Moment toMoment(const QDateTime& dateTime) {
    return Moment(milliseconds(dateTime.toMSecsSinceEpoch()));
}

std::optional<Moment> parseMoment(std::string_view text, const QTimeZone& zone) {
    std::int64_t count = 0;
    if (std::from_chars(text.begin(), text.end(), count).ptr == text.end()) {
        return fromEpochCount(count);
    }
    TimestampReader reader(text);
    Moment wallClock = reader.date();
    if (reader.skip("T") || reader.skip(" ")) {
        wallClock += reader.clock();
    }
    const auto offset = reader.offset();
    if (!reader.isGood() || !reader.atEnd()) {
        return std::nullopt;
    }
    const Moment moment = wallClock - (offset ? *offset : offsetAt(wallClock, zone));
    // A time outside these years could not be written out again.
    constexpr Period writable{sys_days(1y / January / 1), sys_days(10000y / January / 1)};
    return writable.contains(moment) ? std::optional(moment) : std::nullopt;
}

std::optional<Moment> parseUtcMoment(std::string_view text) {
    static const QTimeZone utc = QTimeZone::utc();
    return parseMoment(text, utc);
}

QString isoText(Moment moment) {
    // QDateTime takes twenty times as long, which shows in an export or a batch of fulfillments.
    const auto day = floor<days>(moment);
    if (day < sys_days(year(1) / 1 / 1) || day > sys_days(year(9999) / 12 / 31)) {
        return {};
    }
    const year_month_day date(day);
    const hh_mm_ss time(floor<milliseconds>(moment - day));
    QString text = QStringLiteral("0000-00-00T00:00:00.000Z");
    const auto write = [letters = text.data()](int end, std::int64_t number) {
        for (; number > 0; number /= 10) {
            letters[--end] = QChar(static_cast<char16_t>(u'0' + (number % 10)));
        }
    };
    write(4, static_cast<int>(date.year()));
    write(7, static_cast<unsigned>(date.month()));
    write(10, static_cast<unsigned>(date.day()));
    write(13, time.hours().count());
    write(16, time.minutes().count());
    write(19, time.seconds().count());
    write(23, time.subseconds().count());
    return text;
}

QString localText(Moment moment, const QTimeZone& zone) {
    return QLocale::c().toString(toDateTime(moment, zone), u"d MMM yyyy, HH:mm:ss");
}

QString dayText(Moment moment, const QTimeZone& zone) {
    return QLocale::c().toString(toDateTime(moment, zone), u"d MMM yyyy");
}

QString durationText(Duration duration) {
    duration = abs(duration);
    if (duration < 90s) {
        return fill("%1 s", floor<seconds>(duration).count());
    }
    if (duration < 90min) {
        return fill("%1 min", round<minutes>(duration).count());
    }
    if (duration < 48h) {
        return fill("%1 h", round<hours>(duration).count());
    }
    return counted(round<days>(duration).count(), "day");
}

} // namespace chargeonce

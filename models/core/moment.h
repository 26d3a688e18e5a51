#pragma once

#include <QDateTime>
#include <QTimeZone>

#include <chrono>
#include <optional>
#include <string_view>
#include <vector>

namespace chargeonce {

using namespace std::chrono_literals;
using Duration = std::chrono::microseconds;
using Moment = std::chrono::sys_time<Duration>;

Moment currentTime();

/// From `from` up to, and not including, `to`.
struct Period {
    Moment from;
    Moment to;

    bool contains(Moment moment) const { return from <= moment && moment < to; }
    friend auto operator<=>(const Period&, const Period&) = default;
};

/// Whole days, both included.
Period daysBetween(QDate first, QDate last, const QTimeZone& zone);
/// The parts of `wanted` that none of `covered` reaches, oldest first.
std::vector<Period> gapsIn(Period wanted, std::vector<Period> covered);

QDateTime toDateTime(Moment moment, const QTimeZone& zone);
Moment toMoment(const QDateTime& dateTime);

/// Reads ISO 8601 and SQL timestamps, and counts of seconds, milliseconds or microseconds since 1970.
/// `zone` applies to a timestamp that carries none.
std::optional<Moment> parseMoment(std::string_view text, const QTimeZone& zone);
std::optional<Moment> parseUtcMoment(std::string_view text);

/// "2027-01-04T09:15:02.000Z".
QString isoText(Moment moment);
/// "4 Jan 2027, 10:15:02".
QString localText(Moment moment, const QTimeZone& zone);
/// "4 Jan 2027".
QString dayText(Moment moment, const QTimeZone& zone);
/// "40 s", "12 min", "3 h", "9 days".
QString durationText(Duration duration);

} // namespace chargeonce

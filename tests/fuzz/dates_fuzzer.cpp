#include "models/core/moment.h"
#include "tests/fuzz/property.h"

#include <QRegularExpression>

namespace chargeonce::fuzz {
namespace {

using std::chrono::floor;
using std::chrono::milliseconds;

void checkReading(const QByteArray& text) {
    const auto moment = parseUtcMoment(text.toStdString());
    // Whatever is read can be written, and read again.
    require(!moment || parseUtcMoment(isoText(*moment).toStdString()) == floor<milliseconds>(*moment));

    static const QRegularExpression strict(
        R"(\A[1-8]\d{3}-\d\d-\d\dT([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{3})?(Z|[+-](0\d|1[0-3]):[0-5]\d)\z)");
    if (strict.match(QString::fromLatin1(text)).hasMatch()) {
        const QDateTime judged = QDateTime::fromString(QString::fromLatin1(text), Qt::ISODateWithMs);
        require(moment == (judged.isValid() ? std::optional(toMoment(judged)) : std::nullopt));
    }
}

void checkRoundTrip(Moment moment, const QTimeZone& zone) {
    const auto wallClock = [&](Moment time) {
        return toDateTime(time, zone).toString(u"yyyy-MM-dd HH:mm:ss").toStdString();
    };
    // An hour that a zone has twice may be read as either.
    const auto read = parseMoment(wallClock(moment), zone);
    require(read && wallClock(*read) == wallClock(moment));
    require(parseMoment(toDateTime(moment, zone).toString(Qt::ISODate).toStdString(), zone) == moment);
    for (const Duration unit : {Duration(1s), Duration(1ms), Duration(1us)}) {
        require(parseMoment(std::to_string(moment.time_since_epoch() / unit), zone) == moment);
    }
}

} // namespace

void check(const QByteArray& input) {
    static const std::array zones{QTimeZone("Africa/Lagos"), QTimeZone("Europe/London"),
                                  QTimeZone("Africa/Cairo"), QTimeZone("Australia/Lord_Howe")};
    const QTimeZone& zone = zones.at(input.size() % zones.size());
    checkReading(input);
    const auto local = parseMoment(input.toStdString(), zone);
    const auto universal = parseUtcMoment(input.toStdString());
    require(!local || !universal || std::chrono::abs(*local - *universal) <= 12h);
    // From 2001 to 2065.
    checkRoundTrip(Moment((1'000'000'000 + numberFrom(input, 2'000'000'000)) * 1s), zone);
}

} // namespace chargeonce::fuzz

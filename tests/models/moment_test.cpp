#include "models/core/moment.h"
#include "tests/support/suite.h"

#include <rapidcheck.h>

using namespace chargeonce;

class MomentTest : public QObject {
    Q_OBJECT

    static QString read(const char* text, const char* zone = "Africa/Lagos") {
        const auto moment = parseMoment(text, QTimeZone(zone));
        return moment ? isoText(*moment) : "none";
    }

private slots:
    void readsWhatDatabasesPrint() {
        for (const char* text :
             {"2026-07-01T09:15:02.000Z", "2026-07-01 10:15:02+01", "2026-07-01 04:45:02.0000001-04:30",
              "2026-07-01 10:15:02", "2026-07-01 10:15:02 +0100", "1782897302", "1782897302000",
              "1782897302000000"}) {
            QCOMPARE(read(text), "2026-07-01T09:15:02.000Z");
        }
        QCOMPARE(read("2026-07-01"), "2026-06-30T23:00:00.000Z");
    }

    void printsAsQtDoes() {
        QVERIFY(rc::check([] {
            // From before the year 1 to after 9999, which have no such text.
            const Moment moment(Duration(*rc::gen::resize(
                rc::kNominalSize, rc::gen::inRange(-70'000'000'000'000'000L, 260'000'000'000'000'000L))));
            RC_ASSERT(isoText(moment).toStdString() ==
                      toDateTime(moment, QTimeZone::utc()).toUTC().toString(Qt::ISODateWithMs).toStdString());
        }));
        QCOMPARE(isoText(Moment(-1us)), "1969-12-31T23:59:59.999Z");
        QCOMPARE(isoText(Moment::max()), "");
    }

    void followsAClockChange() {
        QCOMPARE(read("2026-03-29 00:30:00", "Europe/London"), "2026-03-29T00:30:00.000Z");
        QCOMPARE(read("2026-03-29 12:00:00", "Europe/London"), "2026-03-29T11:00:00.000Z");
    }

    void guessesNothing() {
        for (const char* text :
             {"", "0", "0000-00-00 00:00:00", "2026-02-30", "01/02/2026", "2026-07-01 25:00", "infinity",
              "9999-12-31 23:59:59.99999-20", "0000-06-01 12:00:00Z"}) {
            QCOMPARE(read(text), "none");
        }
    }

    void findsTheGapsInAPeriod() {
        const auto span = [](int from, int to) { return Period{Moment(from * 1s), Moment(to * 1s)}; };
        QCOMPARE(gapsIn(span(2, 10), {span(6, 7), span(0, 3), span(12, 14)}),
                 (std::vector{span(3, 6), span(7, 10)}));
        QCOMPARE(gapsIn(span(2, 10), {span(0, 5), span(4, 11)}).size(), 0);
    }
};

CHARGEONCE_SUITE(MomentTest)
#include "moment_test.moc"

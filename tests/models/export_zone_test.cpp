#include "models/files/review_json.h"
#include "tests/models/reviewed_shop.h"
#include "tests/support/suite.h"

#include <QFile>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

/// Four sales on day 0, and a stray payment half an hour into it, which is the day before in UTC.
struct ExportedShop : ReviewedShop {
    std::vector<Charge> charges{addSale(2), addSale(3), addSale(4), addSale(5),
                                paystack.put(makeCharge("stray", {.age = at(30min)}))};

    Reconciliation reviewOf(const QTimeZone& zone, const char* format = "MMM d, yyyy h:mm:ss ap") const {
        QFile file(setup.profile.path + ".csv");
        file.open(QFile::WriteOnly);
        file.write("Reference,Transaction Date,Amount Paid,Status\n");
        for (const Charge& charge : charges) {
            const QString time = QLocale::c().toString(toDateTime(charge.happenedAt(), zone), format);
            file.write(fill("%1,\"%2\",5000.00,success\n", charge.reference, time).toUtf8());
        }
        file.close();
        return review(0, 0, file.fileName());
    }
};

} // namespace

class ExportZoneTest : public QObject {
    Q_OBJECT

private slots:
    void matchedRowsShowTheZone_data() {
        QTest::addColumn<QByteArray>("zone");
        QTest::addColumn<bool>("hasKey");
        for (const QByteArray zone : {"UTC", "Africa/Lagos", "UTC+05:30", "UTC-03:30"}) {
            QTest::newRow(zone + " by charges") << zone << true;
            QTest::newRow(zone + " by orders") << zone << false;
        }
    }
    void matchedRowsShowTheZone() {
        QFETCH(QByteArray, zone);
        QFETCH(bool, hasKey);
        ExportedShop shop;
        if (!hasKey) {
            shop.setup.credentials = {};
        }
        const Reconciliation review = shop.reviewOf(QTimeZone(zone));
        QCOMPARE(rowOf(review, "stray").at, shop.charges.back().happenedAt());
        QCOMPARE(toJson(review)["file_timezone"].toString(), zone);
        VERIFY_CONTAINS(review.sources.at(0).freshness,
                        fill("read as %1, which fits %2", QString(zone), hasKey ? "Paystack" : "the shop"));
    }

    void withNothingToCompareItIsUtc() {
        ExportedShop shop;
        shop.setup.credentials = {};
        shop.charges = {shop.charges.back()};
        const Reconciliation review = shop.reviewOf(QTimeZone::utc());
        QCOMPARE(rowOf(review, "stray").at, shop.charges.back().happenedAt());
        VERIFY_CONTAINS(review.sources.at(0).freshness, "read as UTC, since no matched rows");
    }

    void aTimeThatNamesItsZoneKeepsIt() {
        ExportedShop shop;
        shop.setup.credentials = {};
        QCOMPARE(rowOf(shop.reviewOf(lagos(), "yyyy-MM-dd'T'HH:mm:ss'+01:00'"), "stray").at,
                 shop.charges.back().happenedAt());
    }

    void aDayStaysThatDay() {
        ExportedShop shop;
        shop.setup.credentials = {};
        shop.setup.profile.timezone = QTimeZone("America/New_York");
        const Reconciliation review = shop.reviewOf(lagos(), "yyyy-MM-dd");
        QCOMPARE(review.totals.at(0).charges, 5);
        VERIFY_CONTAINS(review.sources.at(0).freshness, "days in America/New_York");
    }
};

CHARGEONCE_SUITE(ExportZoneTest)
#include "export_zone_test.moc"

#include "tests/cli/cli_shop.h"
#include "tests/support/suite.h"

#include <QFile>
#include <QJsonObject>

namespace chargeonce::test {
namespace {

/// Has one clean sale and one stray payment, three days old.
class ClosingShop : public CliShop {
public:
    ClosingShop() {
        put(makeOrder(1, "ref1", {.age = 3 * day}));
        put(makeOrder(2, "", {.minor = 70'000, .age = 3 * day}));
        paystack.put(makeCharge("ref1", {.age = 3 * day}));
        paystack.put(makeCharge("stray", {.minor = 70'000, .age = 3 * day, .email = "other@example.com"}));
    }

    CliResult reconcile(const QStringList& more = {}) const {
        const auto text = [](Duration age) { return isoText(ago(age)).left(10); };
        return json(QStringList{"reconcile", "--from", text(4 * day), "--to", text(2 * day)} + more);
    }
};

} // namespace

class ReconcileCommandTest : public QObject {
    Q_OBJECT

private slots:
    void closesAPeriod() {
        const ClosingShop shop;
        const CliResult first = shop.reconcile();
        VERIFY_STATUS(first, 1);
        QCOMPARE(first["totals"][0]["currency"].toString(), "NGN");
        QCOMPARE(first["totals"][0]["charges"].toInt(), 2);
        QCOMPARE(first["totals"][0]["gross_minor"].toInt(), 570'000);
        QCOMPARE(first.each("groups", "group"), QStringList({"orphan_payment", "no_reference", "matched"}));
        QCOMPARE(first["groups"][0]["count"].toInt(), 1);
        QCOMPARE(first["groups"][0]["amount_minor"].toInt(), 70'000);
        QCOMPARE(first.each("rows", "reference"), QStringList("stray"));

        VERIFY_STATUS(shop.reconcile({"explain", "stray", "--reason", "Asking the customer"}), 0);
        QCOMPARE(shop.reconcile()["rows"][0]["explanation"]["reason"].toString(), "Asking the customer");

        const QStringList tie{"reconcile", "tie", "stray", "2", "--reason", "Confirmed"};
        QCOMPARE(shop.json(tie)["outcome"].toString(), "preview");
        VERIFY_STATUS(shop.reconcile(), 1);
        QCOMPARE(shop.json(tie + QStringList("--yes"))["outcome"].toString(), "tied");
        VERIFY_STATUS(shop.reconcile(), 0);
        VERIFY_CONTAINS(shop.run({"lookup", "2"}).output, "stray");

        QVERIFY(shop.reconcile({"sign-off", "--reason", "Closed"})["sign_off"].isNull());
        QCOMPARE(shop.reconcile({"sign-off", "--reason", "Closed", "--yes"})["outcome"].toString(),
                 "signed_off");
        VERIFY_STATUS(shop.json({"reconcile", "untie", "stray", "--reason", "Wrong", "--yes"}), 0);
        QCOMPARE(shop.reconcile()["sign_off"]["changes"][0]["subject"].toString(), "stray");
    }

    void readsAndWritesFilesWithoutAKey() {
        ClosingShop shop;
        shop.secrets = {};
        QFile file(shop.profilePath() + ".csv");
        QVERIFY(file.open(QFile::WriteOnly));
        file.write(fill("Reference,Transaction Date,Amount Paid,Status\nref1,%1,5000.00,success\n",
                        isoText(ago(3 * day)))
                       .toUtf8());
        file.close();
        const QString out = shop.profilePath() + ".xlsx";
        const CliResult result = shop.reconcile({"--file", file.fileName(), "--out", out});
        VERIFY_STATUS(result, 0);
        QCOMPARE(result["totals"][0]["gross_minor"].toInt(), price);
        QVERIFY(!result["not_checked"].toArray().isEmpty());
        QVERIFY(result["totals"][0]["refunds_minor"].isNull());
        QVERIFY(QFile(out).size() > 0);
        const CliResult signedOff =
            shop.reconcile({"sign-off", "--file", file.fileName(), "--reason", "Closed", "--yes"});
        VERIFY_STATUS(signedOff, 0);
        VERIFY_STATUS(shop.reconcile({"--file", file.fileName(), "--out", file.fileName()}), 2);
    }

    void neverCallsAnUnreadPeriodClean() {
        ClosingShop shop;
        VERIFY_STATUS(shop.json({"reconcile"}), 2);
        VERIFY_STATUS(shop.reconcile({"--file", "missing.csv"}), 2);
        VERIFY_STATUS(shop.reconcile({"--out", "review.doc"}), 2);
        VERIFY_STATUS(shop.reconcile({"--offline"}), 3);
        shop.paystack.setOutage(true);
        VERIFY_STATUS(shop.reconcile(), 3);
    }
};

CHARGEONCE_SUITE(ReconcileCommandTest)

} // namespace chargeonce::test

#include "reconcile_command_test.moc"

#include "app/sandbox/webhook_log.h"
#include "tests/cli/cli_shop.h"
#include "tests/support/suite.h"

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

QString joined(const QJsonValue& sentences) {
    return sentences.toVariant().toStringList().join(' ');
}

/// A period that takes in a sale of an hour ago, and is not over.
QStringList reconcileToday() {
    const QDate today = QDate::currentDate();
    return {"reconcile", "--from", today.addDays(-2).toString(Qt::ISODate), "--to",
            today.addDays(2).toString(Qt::ISODate)};
}

} // namespace

class GapsTest : public QObject {
    Q_OBJECT

private slots:
    void onlyAGapExitsThree_data() {
        QTest::addColumn<QString>("change");
        QTest::addColumn<QString>("sentence");
        QTest::addColumn<int>("status");
        const auto add = [](const char* name, const QString& change, const QString& sentence, int status) {
            QTest::newRow(name) << change << sentence << status;
        };
        add("unmapped status", "UPDATE orders SET status = 'awaiting'", "status", 3);
        add("unreadable amount", "UPDATE orders SET amount = NULL", "amounts of 1 order", 3);
        add("no amounts", "ALTER TABLE orders DROP COLUMN amount", "orders.amount", 3);
        add("hidden markers", "ALTER TABLE processed_webhooks ENABLE ROW LEVEL SECURITY", "row-level", 3);
        add("no marker table", "DROP TABLE processed_webhooks", "webhooks.table", 0);
        add("no addresses", "ALTER TABLE orders DROP COLUMN customer_email", "orders.email", 0);
    }
    void onlyAGapExitsThree() {
        QFETCH(QString, change);
        QFETCH(QString, sentence);
        QFETCH(int, status);
        CliShop shop(Dialect::Postgres);
        shop.writeProfile(shop.database.readOnlyUrl(), false);
        shop.addSale(1, "fulfilled");
        shop.execute(change);
        const CliResult scanned = shop.json({"scan"});
        VERIFY_STATUS(scanned, status);
        VERIFY_CONTAINS(joined(scanned["not_checked"]), sentence);
        QCOMPARE(joined(scanned["gaps"]).contains(sentence), status == 3);
        VERIFY_CONTAINS(shop.run({"scan"}).output, sentence);

        const CliResult reviewed = shop.json(reconcileToday());
        VERIFY_STATUS(reviewed, status);
        VERIFY_CONTAINS(joined(reviewed["not_checked"]), "the period is not over");
        QCOMPARE(joined(reviewed["gaps"]).contains(sentence), status == 3);
    }

    void aFindingComesBeforeAGap() {
        CliShop shop;
        shop.addSale(1, "awaiting");
        shop.addSale(2, "pending");
        for (const QStringList& command : {QStringList{"scan"}, reconcileToday()}) {
            const CliResult result = shop.run(command);
            VERIFY_STATUS(result, 1);
        }
    }

    void aHistoryThatFailsIsAGapAndNoHistoryIsANote() {
        CliShop shop;
        shop.addSale(1, "fulfilled");
        shop.paystack.webhooks().setAccess(WebhookLog::Access::None);
        const CliResult without = shop.json({"scan"});
        VERIFY_STATUS(without, 0);
        VERIFY_CONTAINS(joined(without["not_checked"]), "webhook history");

        shop.paystack.intercept([](const PaystackRequest& request) {
            return request.path.contains("webhooks") ? std::optional(ServerResponse{.status = 500})
                                                     : std::nullopt;
        });
        const CliResult failing = shop.json({"scan"});
        VERIFY_STATUS(failing, 3);
        VERIFY_CONTAINS(joined(failing["gaps"]), "accepts Paystack's webhooks");
    }

    void anUnfinishedPeriodIsNotSignedOff() {
        CliShop shop;
        shop.addSale(1, "fulfilled");
        QStringList command = reconcileToday() + QStringList{"--reason", "Early", "--yes"};
        command.insert(1, "sign-off");
        const CliResult refused = shop.run(command);
        VERIFY_STATUS(refused, 1);
        VERIFY_CONTAINS(refused.errors, "not over");
    }
};

CHARGEONCE_SUITE(GapsTest)
#include "gaps_test.moc"

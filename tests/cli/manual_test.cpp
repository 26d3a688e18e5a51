#include "models/core/platform.h"
#include "models/profile/profile_file.h"
#include "tests/cli/cli_shop.h"
#include "tests/support/records.h"
#include "tests/support/suite.h"

#include <QDir>
#include <QRegularExpression>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

QString textOfPage(const QString& path) {
    QFile page(QDir(CHARGEONCE_SOURCE_DIR).filePath(path));
    page.open(QFile::ReadOnly);
    return QString::fromUtf8(page.readAll());
}

/// A row for each match in the README and docs/, with its page and its first capture.
void addRowsMatching(const QString& pattern) {
    QTest::addColumn<QString>("page");
    QTest::addColumn<QString>("shown");
    QStringList pages{"README.md", "CHANGELOG.md"};
    for (const QString& name : QDir(CHARGEONCE_SOURCE_DIR "/docs").entryList({"*.md"})) {
        pages.append("docs/" + name);
    }
    const QRegularExpression expression(pattern, QRegularExpression::MultilineOption);
    for (const QString& page : pages) {
        const QString text = textOfPage(page);
        for (const QRegularExpressionMatch& match : expression.globalMatch(text)) {
            QTest::newRow(qPrintable(fill("%1:%2", page, match.capturedStart())))
                << page << match.captured(1);
        }
    }
}

QStringList anchorsIn(const QString& page) {
    static const QRegularExpression heading("^#+ (.*)$", QRegularExpression::MultilineOption);
    static const QRegularExpression punctuation("[^\\w -]");
    QStringList anchors;
    const QString text = textOfPage(page);
    for (const QRegularExpressionMatch& match : heading.globalMatch(text)) {
        anchors.append(match.captured(1).toLower().remove(punctuation).replace(' ', '-'));
    }
    return anchors;
}

QString blockFrom(const QString& page, const QString& opening) {
    const QString text = textOfPage(page);
    return text.mid(text.indexOf(opening)).section("```", 0, 0);
}

} // namespace

class ManualTest : public QObject {
    Q_OBJECT

private slots:
    void everyLinkLeadsSomewhere_data() { addRowsMatching(R"(\]\((?!https?:)([^)]+)\))"); }
    void everyLinkLeadsSomewhere() {
        QFETCH(QString, page);
        QFETCH(QString, shown);
        const QString target =
            shown.startsWith('#') ? page : QFileInfo(page).path() + '/' + shown.section('#', 0, 0);
        QVERIFY2(QDir(CHARGEONCE_SOURCE_DIR).exists(target), qPrintable(shown));
        QVERIFY2(!shown.contains('#') || anchorsIn(target).contains(shown.section('#', 1)),
                 qPrintable(shown));
    }

    void everyProfileLoads_data() { addRowsMatching("```toml\n([^`]*)```"); }
    void everyProfileLoads() {
        QFETCH(QString, shown);
        // Most show only the lines that their page is about.
        if (!shown.contains("[shop]")) {
            shown += "[shop]\n";
        }
        if (!shown.section("[shop]", 1).section('[', 0, 0).contains("url =")) {
            shown.replace("[shop]", "[shop]\nurl = \"postgresql://shop@127.0.0.1/shop\"");
        }
        const QTemporaryDir folder;
        writePrivateFile(folder.filePath("shop.toml"), shown.toUtf8());
        const auto profile = attempt([&] { return loadProfile(folder.filePath("shop.toml")); });
        QVERIFY2(profile, profile ? "" : profile.error().what());
    }

    void everyCommandIsUnderstood_data() {
        addRowsMatching(R"(^\s*\S*chargeonce-cli --profile \w+\.toml (?!serve)([^#\n]*))");
    }
    void everyCommandIsUnderstood() {
        QFETCH(QString, shown);
        CliShop shop;
        shop.addSale(1, "fulfilled");
        const QTemporaryDir folder;
        static const QRegularExpression host("https?://[^/ ]+");
        static const QRegularExpression file(R"(\S+\.(xlsx|csv|json|xml|pdf)\b)");
        shown.replace(file, folder.filePath("\\0")).replace(host, shop.paystack.baseUrl().toString());

        // The shop lacks the page's own references, runs and files, so it may refuse for want of those.
        const CliResult result = shop.run(QProcess::splitCommand(shown));
        static const QRegularExpression misuse("Usage:|--help|fault of its own");
        QVERIFY2(result.status >= 0 && !result.errors.contains(misuse),
                 qPrintable(shown + ": " + result.errors));
    }

    void theWooCommerceViewFindsAnEarlierAttemptThatWasPaid() {
        CliShop shop(Dialect::MySql);
        shop.execute("CREATE TABLE wp_wc_orders (id bigint unsigned PRIMARY KEY, status varchar(20), "
                     "currency varchar(10), "
                     "type varchar(20), total_amount decimal(26,8), billing_email varchar(320), "
                     "date_created_gmt datetime, "
                     "date_updated_gmt datetime, payment_method varchar(100), transaction_id varchar(100))");
        shop.execute("CREATE TABLE wp_wc_orders_meta (order_id bigint unsigned, meta_key varchar(255), "
                     "meta_value text)");
        for (const char* order :
             {"7, 'wc-processing', 'shop_order', 'paystack', '7_1800000060'",
              "8, 'wc-pending', 'shop_order', 'paystack', ''", "9, 'wc-completed', 'shop_order', 'cod', ''",
              "10, 'wc-completed', 'shop_order_refund', NULL, NULL"}) {
            shop.execute(fill(
                "INSERT INTO wp_wc_orders (id, status, type, payment_method, transaction_id) VALUES (%1)",
                order));
        }
        shop.execute(
            "UPDATE wp_wc_orders SET currency = 'NGN', total_amount = 5000, billing_email = "
            "'buyer@example.com', "
            "date_created_gmt = utc_timestamp() - INTERVAL 2 DAY, date_updated_gmt = utc_timestamp()");
        shop.execute("INSERT INTO wp_wc_orders_meta VALUES (7, '_paystack_txn_ref', '7_1800000999'), (7, "
                     "'_other', 'x'), "
                     "(8, '_paystack_txn_ref', '8_1800000000')");
        shop.execute(blockFrom("docs/connecting.md", "CREATE VIEW woocommerce_orders").remove(';'));
        shop.writeProfile(shop.database.url(), false,
                          blockFrom("docs/connecting.md", "[orders]\ntable = \"woocommerce_orders\""));
        shop.paystack.put(makeCharge("7_1800000000"));
        shop.paystack.put(makeCharge("7_1800000060"));
        shop.paystack.put(makeCharge("8_1800000000", {.age = 5h}));

        const CliResult scan = shop.json({"scan"});
        VERIFY_STATUS(scan, 1);
        QStringList kinds = scan.each("findings", "kind");
        kinds.sort();
        QCOMPARE(kinds, QStringList({"duplicate_charge", "paid_not_fulfilled"}));
        const CliResult preview = shop.run({"refund", "7_1800000000", "--reason", "Twice"});
        VERIFY_STATUS(preview, 0);
        VERIFY_CONTAINS(preview.output, "₦5,000.00");
    }
};

CHARGEONCE_SUITE(ManualTest)
#include "manual_test.moc"

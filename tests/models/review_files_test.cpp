#include "models/files/review_files.h"
#include "models/reconcile/reconciliation.h"
#include "tests/models/sheet_text.h"
#include "tests/support/default_shop.h"
#include "tests/support/suite.h"

#include <QJsonDocument>
#include <QProcess>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

QString outputOf(const QString& program, const QStringList& arguments) {
    QProcess process;
    process.start(program, arguments);
    process.waitForFinished();
    return QString::fromUtf8(process.readAllStandardOutput()).simplified();
}

} // namespace

class ReviewFilesTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_folder;
    Reconciliation m_review;

    QString written(const Reconciliation& review, const QString& name) const {
        writeReconciliation(review, m_folder.filePath(name));
        return m_folder.filePath(name);
    }

private slots:
    void initTestCase() {
        DefaultShop shop;
        shop.put(makeOrder(1, "paid", {.age = 3 * day}));
        shop.paystack.put(makeCharge("paid", {.age = 3 * day}));
        shop.paystack.put(
            makeCharge("=stray", {.minor = 70'001, .age = 3 * day, .email = "other@example.com"}));
        Session session(shop.setup);
        const auto dayOf = [&](Duration age) {
            return toDateTime(ago(age), shop.setup.profile.timezone).date();
        };
        m_review = reconcile(session, {dayOf(4 * day), dayOf(2 * day)});
        m_review.shopName = "Ọjà Ìbàdàn";
        m_review.signOff = SignOff{.remark = {"Agreed to the bank", {"finance"}, currentTime()}};
    }

    void theWorkbookHasEachRowOnItsSheet() {
        std::map<QString, QString> sheets;
        QStringList names;
        for (const Sheet& sheet : xlsxSheets(written(m_review, "review.xlsx"), Cancellation::never())) {
            names.append(sheet.name);
            sheets[sheet.name] = rowsOf(sheet).join(u'\n') + u'\n';
        }
        QCOMPARE(names, QStringList({"Summary", "Exceptions", "Matched", "Settlements"}));
        VERIFY_CONTAINS(sheets["Summary"], "Gross charges|#2|#5700.01\n");
        VERIFY_CONTAINS(sheets["Summary"], "Left over||#0\n");
        VERIFY_CONTAINS(sheets["Exceptions"], "|=stray|");
        VERIFY_CONTAINS(sheets["Exceptions"], "|NGN|#700.01|");
        VERIFY_CONTAINS(sheets["Matched"], "|NGN|#5000|");
        QCOMPARE(sheets["Exceptions"].count(u'\n') + sheets["Matched"].count(u'\n'), 4);
        VERIFY_CONTAINS(sheets["Settlements"].toLower(), "test mode");
    }

    void csvAndJsonAddUpToTheTotal() {
        const QStringList lines =
            rowsOf(csvSheets(written(m_review, "review.csv"), Cancellation::never()).front());
        QCOMPARE(lines.size(), 3 + m_review.notChecked.size());
        VERIFY_CONTAINS(lines.filter("orphan_payment").join(' '), "|'=stray|");
        VERIFY_CONTAINS(lines.filter("matched").join(' '), "|NGN|5000.00|");

        QFile file(written(m_review, "review.json"));
        QVERIFY(file.open(QFile::ReadOnly));
        const QJsonDocument json = QJsonDocument::fromJson(file.readAll());
        QCOMPARE(json["totals"][0]["gross_minor"], 570'001);
        QCOMPARE(json["exceptions"][0]["amount_minor"], 70'001);
        QCOMPARE(json["exceptions"][0]["reference"], "=stray");
        QCOMPARE(json["matched"][0]["amount_minor"], 500'000);
    }

    void whatAFileCannotShowIsNoZero() {
        Reconciliation fromFile = m_review;
        fromFile.request.file = "july.csv";
        fromFile.notChecked = {"Refunds and disputes."};
        const auto sheets = xlsxSheets(written(fromFile, "file.xlsx"), Cancellation::never());
        QVERIFY(rowsOf(sheets.at(0)).contains("Less refunds||Not checked"));
        VERIFY_CONTAINS(rowsOf(sheets.at(2)).back(), "|||#");
        const QString note =
            rowsOf(csvSheets(written(fromFile, "file.csv"), Cancellation::never()).front()).back();
        VERIFY_CONTAINS(note, "not_checked|note|");
        VERIFY_CONTAINS(note, "|Refunds and disputes.|");
    }

    void thePdfIsOnePageHoweverMuchThereIsToSay() {
        Reconciliation crowded = m_review;
        for (const char* code : {"GHS", "KES", "USD", "XOF", "ZAR"}) {
            const Money large{999'999'999'999, *Currency::parse(code)};
            const Money none{0, large.currency};
            CurrencyTotals totals{large.currency, 1'000'000, large, none, none, none,
                                  large,          large,     {},    {},   1,    large};
            for (const auto& line : namesOf(BridgeLine{})) {
                totals.bridge.push_back({line.value, 1, none});
            }
            crowded.totals.push_back(totals);
        }
        crowded.notChecked = QStringList(40, QString("A long sentence. ").repeated(60));
        for (const Reconciliation& review : {m_review, crowded}) {
            const QString path = written(review, "review.pdf");
            VERIFY_CONTAINS(outputOf("pdfinfo", {path}), "Pages: 1 ");
            const QString text = outputOf("pdftotext", {"-layout", path, "-"});
            for (const QString& part :
                 {QString("Ọjà Ìbàdàn"), QString("₦5,700.01"), QString("Signed off by finance"),
                  dayText(review.period.from, review.zone), review.sources.front().name + u':'}) {
                VERIFY_CONTAINS(text, part);
            }
        }
    }
};

CHARGEONCE_SUITE(ReviewFilesTest)
#include "review_files_test.moc"

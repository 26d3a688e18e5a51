#include "models/core/platform.h"
#include "models/files/dashboard_export.h"
#include "models/files/xlsx_writer.h"
#include "tests/support/suite.h"

#include <QRegularExpression>
#include <QStringEncoder>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

QString changed(QString text, std::initializer_list<std::pair<const char*, const char*>> changes) {
    for (const auto& [before, after] : changes) {
        if (!text.contains(before)) {
            qFatal("The sample has no %s", before);
        }
        text.replace(before, after);
    }
    return text;
}

} // namespace

class DashboardExportTest : public QObject {
    Q_OBJECT

    const QString m_header =
        "Reference,Transaction Date,Customer (email),Amount Paid,Paystack Fees,Transaction ID,"
        "Currency,Status\n";
    const QString m_first =
        "ref_a,\"Jul 1st, 2026 06:37:34 AM\",a@example.com,5000.00,175.00,4099260516,NGN,success\n";
    const QString m_second =
        "ref_b,\"Jul 23rd, 2026 7:01:27 pm\",b@example.com,1234567.89,2000.00,4099260517,NGN,success\n";
    const QString m_third =
        "ref_c,\"Jul 2nd, 2026 12:00:05 AM\",c@example.com,19.99,,4099260518,USD,abandoned\n";
    const QString m_clean = m_header + m_first + m_second + m_third;
    const QStringList m_cleanResult{
        "ref_a 4099260516 success ₦5,000.00 17500 2026-07-01T05:37:34.000Z a@example.com",
        "ref_b 4099260517 success ₦1,234,567.89 200000 2026-07-23T18:01:27.000Z b@example.com",
        "ref_c 4099260518 abandoned US$19.99 -1 2026-07-01T23:00:05.000Z c@example.com"};

    QTemporaryDir m_folder;
    QTimeZone m_lagos{"Africa/Lagos"};
    ExportSummary m_summary;
    std::vector<ExportedCharge> m_read;

    QString withDates(const char* a, const char* b, const char* c) const {
        return changed(m_clean, {{"Jul 1st, 2026 06:37:34 AM", a},
                                 {"Jul 23rd, 2026 7:01:27 pm", b},
                                 {"Jul 2nd, 2026 12:00:05 AM", c}});
    }

    QString separatedBy(const QString& separator) const {
        return QString(m_clean).replace(QRegularExpression(",(?! )"), separator);
    }

    QStringList readFile(const QString& path) {
        m_read.clear();
        m_summary = readDashboardExport({path, m_lagos, Currency::naira()},
                                        [&](ExportedCharge read) { m_read.push_back(std::move(read)); });
        QStringList lines;
        for (const auto& [charge, hasId, row] : m_read) {
            lines.append(fill("%1 %2 %3 %4 %5 %6 %7", charge.reference, hasId ? toText(charge.id) : "?",
                              charge.status, charge.amount, charge.feesMinor.value_or(-1),
                              isoText(charge.happenedAt()), charge.email));
        }
        return lines;
    }

    QStringList readBytes(const QByteArray& bytes) {
        writePrivateFile(m_folder.filePath("export.csv"), bytes);
        return readFile(m_folder.filePath("export.csv"));
    }

    QStringList read(const QString& text) { return readBytes(text.toUtf8()); }

    QString workbook(const std::vector<FileRow>& rows) {
        const QString path = m_folder.filePath("export.xlsx");
        XlsxWriter book(path, m_lagos, Cancellation::never());
        book.startTable("Notes", {{"Exported for the July close"}});
        for (const char* name : {"July", "Copy"}) {
            book.startTable(
                name, {{"Reference"}, {"Transaction Date"}, {"Amount Paid"}, {"Transaction ID"}, {"Status"}});
            for (FileRow row : rows) {
                row.emplace_back(QString("success"));
                book.addRow(row);
            }
        }
        book.commit();
        return path;
    }

private slots:
    void readsTheFileAsPeopleSaveIt_data() {
        QTest::addColumn<QString>("text");
        QTest::newRow("clean") << m_clean;
        QTest::newRow("semicolons and decimal commas") << changed(
            separatedBy(";"), {{".00", ",00"}, {"1234567.89", "1.234.567,89"}, {"19.99", "19,99"}});
        QTest::newRow("tabs") << separatedBy("\t");
        QTest::newRow("spaces") << separatedBy(" , ");
        QTest::newRow("byte-order mark") << QChar::ByteOrderMark + m_clean;
        QTest::newRow("Windows line ends") << changed(m_clean, {{"\n", "\r\n"}});
        QTest::newRow("signs") << changed(
            m_clean,
            {{"5000.00", "\"₦5,000\""}, {"1234567.89", "\"NGN 1,234,567.89\""}, {"19.99", "$19.99"}});
        QTest::newRow("thousands settled further down")
            << changed(separatedBy(";"), {{"5000.00", "5.000"},
                                          {"175.00", "175"},
                                          {"1234567.89", "1\u00a0234\u00a0567,89 ₦"},
                                          {"2000.00", "2.000"},
                                          {"19.99", "19,99"}});
        QTest::newRow("header case") << m_header.toUpper() + m_first + m_second + m_third;
        QTest::newRow("title and blank rows")
            << "sep=,\nTransactions, July\n\n" + m_header + m_first + ",,,\n \n" + m_second + m_third + "\n";
        QTest::newRow("day first") << withDates("01/07/2026 06:37:34", "23/07/2026 19:01:27",
                                                "2/7/26 0:00:05");
        QTest::newRow("month first") << withDates("7/1/2026 6:37:34 AM", "7/23/2026 7:01:27 PM",
                                                  "7/2/2026 12:00:05 AM");
        QTest::newRow("zones") << withDates("2026-07-01T05:37:34.000Z", "Thu, 23 July 2026 20:01:27 GMT+2",
                                            "2026/07/02 00:00:05");
        QTest::newRow("day counts") << withDates("46204.27609", "46226.79267", "46205.00006");
        QTest::newRow("ids kept as text") << changed(m_clean, {{"4099260516", "'4099260516"},
                                                               {"4099260517", "4.099260517E+09"},
                                                               {"4099260518", "4099260518.0"}});
        QTest::newRow("statuses") << changed(m_clean,
                                             {{"success", "Successful"}, {"abandoned", "ABANDONED"}});
    }

    void readsTheFileAsPeopleSaveIt() {
        QFETCH(QString, text);
        QCOMPARE(read(text), m_cleanResult);
        QCOMPARE(m_summary.notes.join(' '),
                 text.startsWith("sep=") ? "Left out as a total, a heading or a footnote: rows 1, 2." : "");
        VERIFY_CONTAINS(m_summary.notChecked.join(' '), "Refunds");
    }

    void readsUtf16() {
        for (const auto encoding : {QStringConverter::Utf16LE, QStringConverter::Utf16BE}) {
            QCOMPARE(readBytes(QStringEncoder(encoding, QStringConverter::Flag::WriteBom)(separatedBy("\t"))),
                     m_cleanResult);
        }
    }

    void readsColumnsInAnyOrderAndWithoutReferences() {
        QCOMPARE(read("status,amount paid (GHS),transaction id,transaction "
                      "date\nsuccess,12,18446744073709551615,2026-07-01\n"),
                 QStringList{" 18446744073709551615 success GH₵12.00 -1 2026-06-30T23:00:00.000Z "});
        QVERIFY(!m_summary.hasReferences && !m_summary.hasFees && !m_summary.hasEmails);
        VERIFY_CONTAINS(m_summary.notChecked.join(' '), "without a time of day");
    }

    void readsTransactionsAboveTheHeader() {
        QCOMPARE(readBytes(("July\n" + m_first + m_second + m_header + m_third).toUtf8()), m_cleanResult);
        VERIFY_CONTAINS(m_summary.notes.join(' '), "a heading or a footnote: row 1.");
        const QByteArray damaged = (changed(m_first, {{"success", "sucess"}}) + m_header + m_second).toUtf8();
        VERIFY_CONTAINS(failureOf([&] { readBytes(damaged); }).message(), "Row 1: Status");
    }

    void namesEveryRowThatItLeavesOut() {
        QCOMPARE(read(changed(m_clean + "\n" + m_header + m_second +
                                  "Total,,,1239587.88,,,,\nExported on 1 August\n",
                              {{"\n", "\r\n"}})),
                 m_cleanResult);
        QCOMPARE(m_summary.notes,
                 QStringList({"Repeats of an earlier row, counted once: row 7.",
                              "Left out as a total, a heading or a footnote: rows 6, 8, 9."}));
        QCOMPARE(m_read.back().row, 4);
    }

    void roundedIdsGiveWayToReferences() {
        read(QString(m_clean).replace(QRegularExpression("409926051\\d"), "4.1E+09"));
        QCOMPARE(m_read.size(), 3);
        QVERIFY(std::ranges::none_of(m_read, &ExportedCharge::hasId));
        QVERIFY(m_read[0].charge.id != m_read[1].charge.id);
        QCOMPARE(read(QString(m_clean).replace(QRegularExpression("409926051\\d"), "4100000000")).size(), 3);
    }

    void namesTheRowAndTheCause_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("message");
        const auto add = [](const char* message, const QString& text) {
            QTest::newRow(message) << text << message;
        };
        add("Row 2: Transaction Date is \"01/07/2026\", which is 1 Jul 2026 with the day first or 7 Jan",
            withDates("01/07/2026", "07/07/2026", "02/07/2026"));
        add("Row 3 has its day first and row 4 its month first",
            withDates("01/07/2026", "23/07/2026", "07/24/2026"));
        add("Row 3: Transaction Date is \"31/06/2026\", which is not a date",
            withDates("2026-07-01", "31/06/2026", "2026-07-01"));
        add("Row 3: Transaction ID is \"4.1E+09\", which a spreadsheet has rounded",
            changed(m_clean, {{"ref_b", ""}, {"4099260517", "4.1E+09"}}));
        add("Row 3: Amount Paid is \"1.23E+06\", which a spreadsheet has rounded",
            changed(m_clean, {{"1234567.89", "1.23E+06"}}));
        add("Row 2: Amount Paid is \"5000.005\", which is not an amount",
            changed(m_clean, {{"5000.00", "5000.005"}}));
        add("Row 2: Amount Paid is \"-5000.00\"", changed(m_clean, {{"5000.00", "-5000.00"}}));
        add("Row 2: Amount Paid is \"5.005\", which could mean", changed(m_clean, {{"5000.00", "5.005"}}));
        add("Row 2: Amount Paid is \"5.000\", which could mean thousands or decimals",
            "Reference;Date;Amount;Status\na;2026-07-01;5.000;success\n");
        add("Row 2: Amount Paid is empty", changed(m_clean, {{"5000.00", ""}}));
        add("Row 2: Amount Paid is \"$5\", which is not in the row's currency, NGN",
            changed(m_clean, {{"5000.00", "$5"}}));
        add("Row 2: Status is \"shipped\"", changed(m_clean, {{"success", "shipped"}}));
        add("Row 2 has 9 cells and the header has 8", changed(m_clean, {{"5000.00", "5,000.00"}}));
        add("Row 3 has a quotation mark", changed(m_clean, {{"b@example", "\"b@example"}}));
        add("Row 4: Status is empty", m_clean.chopped(16));
        add("Rows 2 and 5 have the same reference, ref_a, but differ",
            m_clean + changed(m_first, {{"5000.00", "5000.01"}}));
        add("Rows 2 and 5 have the same transaction id, 4099260516, but differ",
            m_clean + changed(m_first, {{"ref_a", "ref_d"}}));
        add("The header in row 1 has no column named Status", changed(m_clean, {{",Status", ",Outcome"}}));
        add("has Amount Paid twice", changed(m_clean, {{"Paystack Fees", "Amount paid"}}));
        add("None of its first 100 rows is a header", "name,age\nexample,3\n");
        add("The file is empty", "");
        add("Row 3 ends before the header does",
            "ID,Date,Status,Amount,Fees\n1,2026-07-01,success,500,5\n2,2026-07-01,success,5");
        add("is not a whole XLSX workbook", "PK\x03\x04 and no more");
        add("Row 5 is longer than 1 MB", m_clean + QString(2'000'000, 'x'));
    }

    void namesTheRowAndTheCause() {
        QFETCH(QString, text);
        QFETCH(QString, message);
        const Failure failure = failureOf([&] { read(text); });
        QCOMPARE(failure.kind(), FailureKind::Invalid);
        VERIFY_CONTAINS(failure.message(), "Cannot read export.csv. ");
        VERIFY_CONTAINS(failure.message(), message);
    }

    void readsAWorkbookThatLibreOfficeSaved() {
        QCOMPARE(readFile(CHARGEONCE_SOURCE_DIR "/tests/data/export_libreoffice.xlsx"), m_cleanResult);
    }

    void readsAWorkbookThatCountsDaysFrom1904() {
        QCOMPARE(readFile(CHARGEONCE_SOURCE_DIR "/tests/data/export_1904.xlsx"), m_cleanResult);
    }

    void readsTheFirstSheetOfTransactionsAndNamesTheOthers() {
        const Moment paid = *parseUtcMoment("2026-07-01T23:00:00Z");
        QCOMPARE(readFile(workbook({{QString("<r>_x0041_</r>"), paid, Money{123456, Currency::naira()},
                                     std::int64_t{4099260516}}})),
                 QStringList{"<r>_x0041_</r> 4099260516 success ₦1,234.56 -1 2026-07-01T23:00:00.000Z "});
        VERIFY_CONTAINS(m_summary.unread.join(' '), "The sheet \"Copy\"");
        QCOMPARE(m_summary.notes, QStringList({"Of its sheets of transactions, only \"July\" was read.",
                                               "Amounts that name no currency were read as NGN."}));
    }

    void refusesDatesThatASpreadsheetHalfConverted() {
        const QString path = workbook({{QString("a"), QDate(2026, 1, 7), QString("5"), QString("1")},
                                       {QString("b"), QString("23/07/2026"), QString("5"), QString("2")}});
        VERIFY_CONTAINS(failureOf([&] { readFile(path); }).message(), "Row 2 has a date cell but row 3");
    }

    void canBeCancelled() {
        read(m_clean);
        std::stop_source stop;
        Cancellation cancellation;
        cancellation.follow(stop.get_token());
        const auto readAndStop = [&] {
            readDashboardExport(
                {m_folder.filePath("export.csv"), m_lagos, Currency::naira()},
                [&](const ExportedCharge&) { stop.request_stop(); }, cancellation);
        };
        QCOMPARE(failureOf(readAndStop).kind(), FailureKind::Cancelled);
    }
};

CHARGEONCE_SUITE(DashboardExportTest)
#include "dashboard_export_test.moc"

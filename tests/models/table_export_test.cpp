#include "models/files/table_export.h"
#include "models/files/xlsx_writer.h"
#include "tests/models/sheet_text.h"
#include "tests/support/file_content.h"
#include "tests/support/suite.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>

using namespace chargeonce;
using namespace chargeonce::test;

class TableExportTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_folder;
    QTimeZone m_lagos{"Africa/Lagos"};

    TableExport target(const QString& name) const {
        return {m_folder.filePath(name),
                "Alerts",
                {{"Id"}, {"Name"}, {"Copies", 0, ColumnStyle::Figure}, {"Amount", 0, ColumnStyle::Figure}},
                m_lagos};
    }

    QString written(const QString& name) const {
        const Moment noon = *parseUtcMoment("2026-07-01T11:00:00Z");
        const std::vector<TableRow> rows{{{},
                                          {{QString("18446744073709551615")},
                                           {QString("=1+1")},
                                           {QString("1,250")},
                                           {Money{-5, Currency::naira()}, TimeSince{noon}}}},
                                         {{},
                                          {{QString("007")},
                                           {QString("Ọlá \"A\",\nB")},
                                           {},
                                           {Money{9'007'199'254'740'993, *Currency::parse("USD")}}}}};
        exportRows(target(name), rows);
        return m_folder.filePath(name);
    }

private slots:
    void csvKeepsTextAsText() {
        QCOMPARE(QString::fromUtf8(contentOf(written("a.csv"))),
                 "\"Id\",\"Name\",\"Copies\",\"Amount\",\"Currency\",\"Amount time (Africa/Lagos)\"\r\n"
                 "\"18446744073709551615\",\"'=1+1\",1250,-0.05,\"NGN\",2026-07-01 12:00:00\r\n"
                 "\"007\",\"Ọlá \"\"A\"\",\nB\",,90071992547409.93,\"USD\",\r\n");
        for (const QString text : {"+1", "-1", "@a", "\t=1", "\r=1"}) {
            QCOMPARE(asInertText(text), "'" + text);
        }
    }

    void jsonHasExactMoney() {
        const QJsonArray rows = QJsonDocument::fromJson(contentOf(written("a.JSON")))["alerts"].toArray();
        QCOMPARE(rows.at(0).toObject(), QJsonObject({{"id", "18446744073709551615"},
                                                     {"name", "=1+1"},
                                                     {"copies", 1250},
                                                     {"amount_minor", -5},
                                                     {"currency", "NGN"},
                                                     {"amount_time", "2026-07-01T11:00:00.000Z"}}));
        QCOMPARE(rows.at(1)["amount_minor"].toInteger(), 9'007'199'254'740'993);
    }

    void xlsxHasNumberAndDateCells() {
        QCOMPARE(rowsOf(xlsxSheets(written("a.xlsx"), Cancellation::never()).at(0)),
                 QStringList({"Id|Name|Copies|Amount|Currency|Amount time (Africa/Lagos)",
                              "18446744073709551615|=1+1|#1250|#-0.05|NGN|#46204.5",
                              "007|Ọlá \"A\",\nB||90071992547409.93|USD"}));
    }

    void aLongTableGoesOnInFurtherSheets() {
        const QString path = m_folder.filePath("long.xlsx");
        XlsxWriter book(path, m_lagos, Cancellation::never(), 3);
        book.startTable("Orders", {{"N"}});
        for (std::int64_t number = 1; number <= 4; ++number) {
            book.addRow({number});
        }
        book.commit();
        const auto sheets = xlsxSheets(path, Cancellation::never());
        QCOMPARE(sheets.size(), 2);
        QCOMPARE(sheets[1].name, "Orders 2");
        QCOMPARE(rowsOf(sheets[0]) + rowsOf(sheets[1]), QStringList({"N", "#1", "#2", "N", "#3", "#4"}));
    }

    void replacesAFileWholeOrNotAtAll() {
        for (const FileFormat format : tableFormats) {
            const QString path = written("kept." + codeOf(format));
            QCOMPARE(QFile::permissions(path) & 0x77, 0);
            const QByteArray before = contentOf(path);
            const auto entries = [&] {
                return QDir(m_folder.path()).entryList(QDir::AllEntries | QDir::Hidden);
            };
            const QStringList entriesBefore = entries();
            std::stop_source stop;
            Cancellation cancellation;
            cancellation.follow(stop.get_token());
            const auto stopWhileWriting = [&](const QString& activity) {
                if (activity.startsWith("Written 2,000")) {
                    stop.request_stop();
                }
            };
            const auto readPage = [](const PageRequest&) {
                static const Cell cell{QString("x")};
                return Page<TableRow>{std::vector(3000, TableRow{.cells = std::vector(4, cell)})};
            };
            QCOMPARE(failureOf([&] {
                         exportPages(target("kept." + codeOf(format)), readPage, cancellation,
                                     stopWhileWriting);
                     }).kind(),
                     FailureKind::Cancelled);
            QCOMPARE(contentOf(path), before);
            QCOMPARE(entries(), entriesBefore);
        }
    }

    void refusesAPathItCannotWrite() {
        VERIFY_CONTAINS(failureOf([&] { written("a.pdf"); }).message(), ".xlsx, .csv, .json");
        VERIFY_CONTAINS(failureOf([&] { written("missing/a.csv"); }).message(), "folder does not exist");
    }
};

CHARGEONCE_SUITE(TableExportTest)
#include "table_export_test.moc"

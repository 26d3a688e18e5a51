#include "tests/support/suite.h"
#include "ui/lists/list_panel.h"
#include "ui/widgets/banner.h"

#include <QFileDialog>
#include <QJsonDocument>
#include <QLineEdit>
#include <QPushButton>

using namespace chargeonce;

namespace {

std::vector<TableColumn> columns() {
    return {{"Order", 0, ColumnStyle::Plain, "Customer"}, {"Amount", 120, ColumnStyle::Figure}};
}

TableRow orderRow(std::int64_t number) {
    return {toText(number),
            {{toText(number), QString("=a@example.com")}, {Money{number, Currency::naira()}}}};
}

PageReader ordersFrom(std::int64_t newest) {
    return [newest](Session&, const PageRequest& request) {
        Page<TableRow> page;
        std::int64_t number = request.after ? request.after->sortKey : newest;
        for (; number > 0 && std::ssize(page.rows) < request.limit; --number) {
            page.rows.push_back(orderRow(number));
        }
        page.next = number > 0 ? std::optional(PageCursor{number}) : std::nullopt;
        return page;
    };
}

void saveAs(QWidget& window, const QString& path) {
    auto* dialog = window.findChild<QFileDialog*>("saveDialog");
    QVERIFY(dialog);
    dialog->findChild<QLineEdit*>("fileNameEdit")->setText(path);
    static_cast<QDialog*>(dialog)->accept();
}

QString report(const QWidget& window) {
    const auto* bar = window.findChild<Banner*>("exportBar");
    return bar->isVisible() ? bar->text() : QString();
}

QByteArrayList linesOf(const QString& path) {
    QFile file(path);
    file.open(QFile::ReadOnly | QFile::Text);
    return file.readAll().trimmed().split('\n');
}

} // namespace

class ListExportTest : public QObject {
    Q_OBJECT

    Workers m_workers{Setup{.profile = {.paystack = {.baseUrl = QUrl("http://127.0.0.1")}}}};

private slots:
    void theButtonExportsRowsThatWereNeverLoaded() {
        const QTemporaryDir folder;
        ListPanel list(m_workers, columns(), "order");
        list.setReader(ordersFrom(5000));
        list.show();
        auto* button = list.findChild<QPushButton*>("exportList");
        QTRY_VERIFY(button->isVisible() && button->isEnabled());
        QTest::mouseClick(button, Qt::LeftButton);
        saveAs(list, folder.filePath("orders.csv"));

        QTRY_VERIFY2(report(list).startsWith("Exported 5,000 rows"), qPrintable(report(list)));
        const QByteArrayList lines = linesOf(folder.filePath("orders.csv"));
        QCOMPARE(lines.size(), 5001);
        QVERIFY(lines.front().endsWith("\"Order\",\"Customer\",\"Amount\",\"Currency\""));
        QCOMPARE(lines.back(), "\"1\",\"'=a@example.com\",0.01,\"NGN\"");
    }

    void cancellingLeavesNothingBehind() {
        const QTemporaryDir folder;
        ListPanel list(m_workers, columns(), "order");
        list.setReader(ordersFrom(20'000'000));
        list.show();
        QTRY_VERIFY(list.table()->model()->rowCount() > 0);
        list.findChild<QPushButton*>("exportList")->click();
        saveAs(list, folder.filePath("orders.xlsx"));
        QTRY_VERIFY(report(list).contains("rows so far"));
        QTest::mouseClick(list.findChild<QPushButton*>("cancelExport"), Qt::LeftButton);

        QTRY_COMPARE(report(list), "Export cancelled Nothing was written.");
        QVERIFY(QDir(folder.path()).isEmpty(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot));
    }

    void theShortcutExportsATableThatIsNotPaged() {
        const QTemporaryDir folder;
        KeyedTableModel model(columns(), QTimeZone::utc());
        model.setRows({orderRow(7)});
        RecordTable table(model, "results", 30);
        table.setAccessibleName("Results");
        table.show();
        QVERIFY(QTest::qWaitForWindowActive(&table));
        QTest::keyClick(&table, Qt::Key_E, Qt::ControlModifier);
        saveAs(table, folder.filePath("results.json"));

        QTRY_VERIFY(report(table).startsWith("Exported 1 row"));
        QVERIFY(table.rect().contains(table.exportBar()->geometry()));
        QCOMPARE(QJsonDocument::fromJson(
                     linesOf(folder.filePath("results.json")).join())["results"][0]["amount_minor"],
                 7);
    }

    void saysWhyItCouldNot() {
        const QTemporaryDir folder;
        ListPanel list(m_workers, columns(), "order");
        list.setReader(ordersFrom(1));
        list.show();
        QTRY_COMPARE(list.table()->model()->rowCount(), 1);
        list.findChild<QPushButton*>("exportList")->click();
        saveAs(list, folder.filePath("orders.doc"));
        QTRY_VERIFY(report(list).contains("End it in one of .xlsx, .csv, .json."));
    }
};

CHARGEONCE_SUITE(ListExportTest)
#include "list_export_test.moc"

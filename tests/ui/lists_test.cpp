#include "models/items/indented_json.h"
#include "tests/support/suite.h"
#include "ui/lists/list_panel.h"
#include "ui/widgets/labels.h"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QClipboard>
#include <QScrollBar>
#include <QSignalSpy>
#include <QTextDocument>

#include <rapidcheck.h>

#include <atomic>

using namespace chargeonce;

namespace {

TableRow rowNamed(const QString& key, const CellValue& value = {}) {
    return {key, {{key}, {value}}};
}

std::vector<TableColumn> twoColumns() {
    return {{"Key"}, {"Value", 100}};
}

/// The numbers from `*newest` down to 1.
PageReader countdown(const std::shared_ptr<std::atomic<int>>& newest) {
    return [newest](Session&, const PageRequest& request) {
        Page<TableRow> page;
        std::int64_t number = request.after ? request.after->sortKey - 1 : newest->load();
        for (; number > 0 && std::ssize(page.rows) < request.limit; --number) {
            page.rows.push_back(rowNamed(toText(number)));
        }
        if (number > 0) {
            page.next = PageCursor{number + 1};
        }
        return page;
    };
}

QString textAtTop(const RecordTable& table) {
    return table.indexAt({1, 1}).data().toString();
}

bool says(const QWidget& widget, const QString& text) {
    return std::ranges::any_of(widget.findChildren<QLabel*>(), [&](const QLabel* label) {
        return label->isVisible() && label->text().contains(text);
    });
}

} // namespace

class ListsTest : public QObject {
    Q_OBJECT

    // These readers never touch their session, so it opens nothing.
    Workers m_workers{Setup{.profile = {.paystack = {.baseUrl = QUrl("http://127.0.0.1")}}}};

private slots:
    void anyUpdateKeepsRowsAndTheirIndexes() {
        QVERIFY(rc::check([] {
            KeyedTableModel model(twoColumns(), QTimeZone::utc());
            const QAbstractItemModelTester tester(&model);
            const QSignalSpy resets(&model, &QAbstractItemModel::modelReset);
            for (int update = 0; update < 3; ++update) {
                const QPersistentModelIndex first = model.index(0, 0);
                const QString firstKey = first.data().toString();
                std::vector<TableRow> rows;
                QStringList expected;
                for (const int key :
                     *rc::gen::resize(12, rc::gen::container<std::vector<int>>(
                                              rc::gen::resize(100, rc::gen::inRange(0, 9))))) {
                    rows.push_back(rowNamed(toText(key), toText(update)));
                    expected.append(toText(key));
                }
                expected.removeDuplicates();
                model.setRows(rows);

                RC_ASSERT(model.rowCount() == expected.size());
                for (int row = 0; row < model.rowCount(); ++row) {
                    RC_ASSERT(model.rowAt(row).key == expected[row]);
                    RC_ASSERT(model.index(row, 1).data() == toText(update));
                }
                RC_ASSERT(first.row() == expected.indexOf(firstKey));
            }
            RC_ASSERT(resets.isEmpty());
        }));
    }

    void holdsABoundedWindowOntoMillionsOfRows() {
        ListPanel list(m_workers, twoColumns(), "number");
        auto* model = static_cast<PagedTableModel*>(list.table()->model());
        QScrollBar* bar = list.table()->verticalScrollBar();
        list.setReader(countdown(std::make_shared<std::atomic<int>>(10'000'000)));
        list.show();
        QTRY_COMPARE(model->rowCount(), PagedTableModel::pageRows);

        for (int pages = 2; pages <= 12; ++pages) {
            bar->setValue(bar->maximum());
            const QString place = textAtTop(*list.table());
            QTRY_COMPARE(model->rowAt(model->rowCount() - 1).key,
                         toText(10'000'001 - pages * PagedTableModel::pageRows));
            QVERIFY(model->rowCount() <= PagedTableModel::maxRows);
            QCOMPARE(textAtTop(*list.table()), place);
        }
        const QAbstractItemModelTester tester(model);
        while (model->hasRowsAbove()) {
            bar->setValue(0);
            const QString place = textAtTop(*list.table());
            QTRY_COMPARE(model->rowAt(0).key, toText(place.toInt() + PagedTableModel::pageRows));
            QCOMPARE(textAtTop(*list.table()), place);
        }
        QCOMPARE(model->rowAt(0).key, "10000000");
    }

    void liveRowsLeaveTheChoiceAndThePlaceAlone() {
        const auto newest = std::make_shared<std::atomic<int>>(150);
        ListPanel list(m_workers, twoColumns(), "number");
        RecordTable* table = list.table();
        list.setReader(countdown(newest));
        list.show();
        QTRY_COMPARE(table->currentIndex().data(), "150");

        table->selectRow(60);
        const QString place = textAtTop(*table);
        *newest = 170;
        list.refresh();
        QTRY_COMPARE(table->model()->rowCount(), 170);
        QCOMPARE(table->currentIndex().data(), "90");
        QCOMPARE(textAtTop(*table), place);
    }

    void neverCallsAnUnreadListEmpty() {
        ListPanel list(m_workers, twoColumns(), "order");
        list.setEmptyState({{}, "No orders yet"});
        list.show();
        QSignalSpy updates(static_cast<PagedTableModel*>(list.table()->model()), &PagedTableModel::updated);

        list.setReader([](Session&, const PageRequest&) { return std::nullopt; });
        QVERIFY(updates.wait());
        QVERIFY(says(list, "Reading the orders"));

        list.setReader([](Session&, const PageRequest&) -> Page<TableRow> {
            throw Failure(FailureKind::Unreachable, "The disk is gone.");
        });
        QTRY_VERIFY(says(list, "The disk is gone."));
        QVERIFY(!says(list, "No orders yet"));

        list.setReader(countdown(std::make_shared<std::atomic<int>>(0)));
        QTRY_VERIFY(says(list, "No orders yet"));
    }

    void copiesRowsAsInertText() {
        KeyedTableModel model(twoColumns(), QTimeZone::utc());
        RecordTable table(model, "table", theme::rowHeight);
        model.setRows({rowNamed("=1+1", Money{500000, Currency::naira()}), rowNamed("a\tb\nc")});
        table.selectAll();
        QTest::keyClick(&table, Qt::Key_C, Qt::ControlModifier);
        QCOMPARE(QApplication::clipboard()->text(), "'=1+1\t₦5,000.00\na b c\t");
    }

    void tooltipsShowMarkupAsText() {
        QTextDocument shown;
        shown.setHtml(plainToolTip("<img src=x> &amp;"));
        QCOMPARE(shown.toPlainText(), "<img src=x> &amp;");
    }

    void indentsJsonWithoutChangingAValue() {
        QCOMPARE(indentedJson("{\"id\":18446744073709551615, \"a\":[],\"s\":\"x, {\\\"y\\\\\",\"n\":[1.50]}"),
                 "{\n  \"id\": 18446744073709551615,\n  \"a\": [],\n  \"s\": \"x, {\\\"y\\\\\",\n"
                 "  \"n\": [\n    1.50\n  ]\n}");
    }
};

CHARGEONCE_SUITE(ListsTest)
#include "lists_test.moc"

#include "tests/ui/console_fixture.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/tabs.h"

#include <QApplication>
#include <QCheckBox>
#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QSplitter>

using namespace chargeonce;

class LayoutTest : public test::ConsoleFixture {
    Q_OBJECT

    QTableView* orders() { return window().findChild<QTableView*>("orderList"); }
    QString topOrder() { return orders()->model()->index(0, 0).data().toString(); }
    QSplitter* ordersSplitter() {
        const auto splitters = window().findChildren<QSplitter*>();
        return *std::ranges::find_if(splitters,
                                     [this](QSplitter* each) { return each->isAncestorOf(orders()); });
    }

    void clickTitle(int column) {
        QHeaderView* header = orders()->horizontalHeader();
        QTest::mouseClick(header->viewport(), Qt::LeftButton, {},
                          {header->sectionViewportPosition(column) + header->sectionSize(column) / 2, 5});
    }

private slots:
    void sortsTheWholeListAndPagesThroughIt() {
        // More than a page, with many equal amounts, and the dearest and the cheapest among the oldest.
        const auto place = [&](std::int64_t minor, Duration age) {
            return m_shop->shop
                .placeOrder(Email("a@example.com"), {minor, Currency::naira()}, currentTime() - age)
                .text();
        };
        const QString dearest = place(9'000'000, 90h);
        const QString cheapest = place(100, 80h);
        for (int number = 0; number < 450; ++number) {
            place(1000 + number % 3, 10h - number * 1s);
        }
        const QString newest = place(2000, 1min);
        const Setup setup = m_shop->setup();
        window().openShop(setup);
        m_person->click("goOrders");
        EVENTUALLY(topOrder() == newest);

        constexpr int amount = 4;
        constexpr int created = 5;
        for (const auto& [column, top] :
             {std::pair(amount, dearest), {amount, cheapest}, {created, newest}, {created, dearest}}) {
            clickTitle(column);
            const QString expected = top;
            EVENTUALLY(topOrder() == expected);
        }
        clickTitle(0);
        QCOMPARE(orders()->horizontalHeader()->sortIndicatorSection(), created);

        Session session(setup);
        for (const bool isAscending : {true, false}) {
            std::vector<std::int64_t> amounts;
            PageRequest request{.limit = 100, .sorting = {SortBy::Amount, isAscending}};
            do {
                const Page<Order> page = session.mirror().orders({}, request);
                for (const Order& order : page.rows) {
                    amounts.push_back(isAscending ? order.total->minor : -order.total->minor);
                }
                request.after = page.next;
            } while (request.after);
            QCOMPARE(std::ssize(amounts), 458);
            QVERIFY(std::ranges::is_sorted(amounts));
        }
    }

    void remembersEachShopsLayoutAndFiltersButNoSearch() {
        const Setup setup = m_shop->setup();
        window().openShop(setup);
        m_person->click("goAlerts");
        visible<QComboBox>("alertKind")->setCurrentText("Charged twice");
        visible<QCheckBox>("owedOnly")->setChecked(true);
        enter("alertSearch", "someone@example.com");
        m_person->click("goOrders");
        m_person->click("orderState2");
        orders()->setColumnWidth(1, 201);
        ordersSplitter()->setSizes({650, 500});
        const QList<int> sizes = ordersSplitter()->sizes();

        const test::SmallShop other;
        window().openShop(other.setup());
        QVERIFY(!window().findChild<QCheckBox*>("owedOnly")->isChecked());

        window().openShop(setup);
        m_person->click("goAlerts");
        QCOMPARE(visible<QComboBox>("alertKind")->currentText(), "Charged twice");
        QVERIFY(visible<QCheckBox>("owedOnly")->isChecked());
        QCOMPARE(visible<QLineEdit>("alertSearch")->text(), "");
        m_person->click("goOrders");
        QCOMPARE(visible<Tabs>("orderState")->current(), 2);
        QCOMPARE(orders()->columnWidth(1), 201);
        QTRY_COMPARE(ordersSplitter()->sizes(), sizes);
    }

    void aLargeAmountWidensItsColumn() {
        m_shop->shop.placeOrder(Email("a@example.com"), {987'654'321'099, Currency::naira()}, currentTime());
        window().openShop(m_shop->setup());
        m_person->click("goOrders");
        const QString amount = "₦9,876,543,210.99";
        EVENTUALLY(rowsOf("orderList").contains(amount));
        QVERIFY(orders()->columnWidth(4) >
                QFontMetrics(theme::font(TextStyle::Body)).horizontalAdvance(amount) + 2 * theme::wideGap);
    }

    void aParagraphBreaksAWordThatIsWiderThanItsLine() {
        const std::unique_ptr<QLabel> paragraph(makeParagraph("short"));
        const int oneLine = paragraph->heightForWidth(200);
        paragraph->setText(QString(100, u'x'));
        QVERIFY(paragraph->heightForWidth(200) >= 3 * oneLine);
    }

    void theSidebarFitsTheSmallestWindow() {
        window().openShop(m_shop->setup());
        const QWidget* sidebar = window().findChild<QWidget*>("goAudit")->parentWidget();
        QVERIFY(sidebar->minimumSizeHint().height() <= window().minimumHeight());
    }

    void tabLeadsFromASearchToItsNextStep() {
        m_shop->chargeTwice("twice@example.com", "double_1");
        window().openShop(m_shop->setup());
        QTest::keyClick(&window(), Qt::Key_K, Qt::ControlModifier);
        enter("search", "twice@example.com");
        EVENTUALLY(m_person->visible("copyReply") && m_person->visible("nextStep"));
        QTest::keyClick(QApplication::focusWidget(), Qt::Key_Tab);
        QCOMPARE(QApplication::focusWidget(), m_person->visible("nextStep"));
        QTest::keyClick(QApplication::focusWidget(), Qt::Key_Tab);
        QCOMPARE(QApplication::focusWidget(), m_person->visible("copyReply"));
        QTest::keyClick(QApplication::focusWidget(), Qt::Key_Backtab);
        QCOMPARE(QApplication::focusWidget(), m_person->visible("nextStep"));
    }

    void remembersTheWindowsSize() {
        window().resize(window().width(), 650);
        window().close();
        QCOMPARE(MainWindow().height(), 650);
    }
};

CHARGEONCE_SUITE(LayoutTest)
#include "layout_test.moc"

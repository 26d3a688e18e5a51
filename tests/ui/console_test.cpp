#include "app/console/console.h"
#include "app/sandbox/demo_shop.h"
#include "app/sandbox/simulated_paystack.h"
#include "models/items/keyed_table_model.h"
#include "models/profile/profile_file.h"
#include "tests/support/suite.h"
#include "tests/ui/connect_driver.h"
#include "ui/widgets/badge.h"
#include "ui/widgets/banner.h"

#include <QApplication>
#include <QClipboard>
#include <QLineEdit>
#include <QMenu>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTableView>

using namespace chargeonce;

// The monitor looks at its sources every few seconds, and a busy machine is slower still.
#define EVENTUALLY(condition) QTRY_VERIFY2_WITH_TIMEOUT(condition, qPrintable(screenText()), 60'000)

namespace {

const Money price{500'000, Currency::naira()};

/// A SQLite shop and a simulated Paystack that agree, until a test makes them differ.
struct SmallShop {
    QTemporaryDir folder;
    DatabaseUrl url = DatabaseUrl::sqliteFile(folder.filePath("shop.db"));
    DemoShop shop{url};
    SimulatedPaystack paystack;

    SmallShop() {
        for (int number = 1; number <= 5; ++number) {
            const Charge charge = sell(fill("clean%1@example.com", number), fill("clean_%1", number));
            shop.handlePayment(charge, *charge.paidAt);
        }
    }

    /// Places an order and pays for it, without the shop hearing of the payment.
    Charge sell(const QString& email, const QString& reference) {
        const Moment at = currentTime() - 2h;
        const OrderId id = shop.placeOrder(normalEmail(email), price, at);
        shop.setReference(id, Reference(reference));
        return paystack.put({.reference = Reference(reference),
                             .status = "success",
                             .amount = price,
                             .createdAt = at,
                             .paidAt = at + 1min,
                             .email = normalEmail(email),
                             .channel = "card",
                             .metadataOrderId = id});
    }

    void chargeTwice(const QString& email, const QString& reference) {
        Charge charge = sell(email, reference);
        shop.handlePayment(charge, *charge.paidAt);
        charge.id = {};
        charge.reference = Reference(reference + "_again");
        paystack.put(charge);
    }

    Setup setup() const {
        Profile profile{.path = folder.filePath("shop.toml"), .name = "Small shop", .shopUrl = url};
        profile.paystack = paystack.settings();
        profile.orders.amountUnit = AmountUnit::Minor;
        saveProfile(profile);
        return {loadProfile(profile.path), {.paystackKey = paystack.key()}};
    }
};

} // namespace

class ConsoleTest : public QObject {
    Q_OBJECT

    std::unique_ptr<SmallShop> m_shop;
    std::unique_ptr<Console> m_console;
    std::optional<test::ConnectDriver> m_person;

    MainWindow& window() { return m_console->window(); }

    template <class Widget>
    Widget* visible(const QString& name) {
        return qobject_cast<Widget*>(m_person->visible(name));
    }

    QString screenText() {
        QStringList texts;
        for (const QWidget* widget : window().findChildren<QWidget*>()) {
            if (const auto* label = qobject_cast<const QLabel*>(widget); label && label->isVisible()) {
                texts.append(label->text());
            } else if (const auto* badge = qobject_cast<const Badge*>(widget); badge && badge->isVisible()) {
                texts.append(badge->text());
            }
        }
        return texts.join(" | ");
    }

    bool says(const QString& text) { return screenText().contains(text, Qt::CaseInsensitive); }

    bool hasBadge(const QString& name, const QString& text) {
        return visible<Badge>(name) && visible<Badge>(name)->text() == text;
    }

    QString rowsOf(const QString& name) {
        const auto* model = static_cast<KeyedTableModel*>(window().findChild<QTableView*>(name)->model());
        std::vector<int> rows(static_cast<std::size_t>(model->rowCount()));
        std::iota(rows.begin(), rows.end(), 0);
        return model->copyText(rows);
    }

    void enter(const QString& name, const QString& text) {
        m_person->type(name, text);
        QTest::keyClick(m_person->visible(name), Qt::Key_Return);
    }

    void confirmWith(const QString& reason) {
        m_person->shown("reason");
        QVERIFY(!m_person->shown("confirm")->isEnabled());
        m_person->type("reason", reason);
        m_person->click("confirm");
    }

private slots:
    void init() {
        m_shop = std::make_unique<SmallShop>();
        m_console = std::make_unique<Console>();
        m_person.emplace(&window());
        window().show();
        QVERIFY(QTest::qWaitForWindowActive(&window()));
    }

    void cleanup() {
        m_console.reset();
        m_shop.reset();
    }

    void connectsFindsLooksUpVerifiesAndRepairs() {
        const Charge charge = m_shop->sell("waiting@example.com", "crashed_1");
        m_shop->shop.recordEvent(charge, *charge.paidAt);
        m_person->connectShop({.databaseUrl = toText(m_shop->url),
                               .key = m_shop->paystack.key(),
                               .baseUrl = m_shop->paystack.baseUrl(),
                               .allowRepairs = true});
        EVENTUALLY(says("1 order waiting"));
        QVERIFY(says("TEST · no real money"));

        m_person->click("unfulfilledTotal");
        EVENTUALLY(hasBadge("alertStateBadge", "New"));
        VERIFY_CONTAINS(rowsOf("alertList"), "waiting@example.com");

        QTest::keyClick(&window(), Qt::Key_K, Qt::ControlModifier);
        QCOMPARE(QApplication::focusWidget(), m_person->visible("search"));
        enter("search", "waiting@example.com");
        m_person->click("copyReply");
        EVENTUALLY(says("Charged once"));
        VERIFY_CONTAINS(QApplication::clipboard()->text(), "₦5,000.00");

        m_person->click("goVerify");
        visible<QPlainTextEdit>("references")->setPlainText("crashed_1\nclean_1");
        m_person->click("startVerify");
        EVENTUALLY(rowsOf("verifyList") == "crashed_1\tDiffers\nclean_1\tAgrees");
        EVENTUALLY(hasBadge("agreement", "Differs"));

        m_person->click("goAlerts");
        QCOMPARE(m_person->shown<QPushButton>("nextStep")->text(), "Re-run fulfillment");
        m_person->click("nextStep");
        confirmWith("The handler crashed");
        VERIFY_CONTAINS(m_person->said("outcome", Tone::Good), "Fulfilled");
        m_person->click("close");
        EVENTUALLY(hasBadge("alertStateBadge", "Resolved"));
        EVENTUALLY(says("The handler crashed"));

        m_person->click("openRelated");
        EVENTUALLY(visible<QPushButton>("nextStep") &&
                   visible<QPushButton>("nextStep")->text() == "Confirm delivery");
        QVERIFY(!says("All clear"));
        m_person->click("nextStep");
        confirmWith("Sent by courier");
        EVENTUALLY(hasBadge("alertStateBadge", "Resolved"));
        m_person->click("goOverview");
        EVENTUALLY(says("All clear"));
    }

    void withPaystackDownNoPageSaysAllClear() {
        m_shop->paystack.setOutage(true);
        window().openShop(m_shop->setup());
        EVENTUALLY(visible<Banner>("outage") && says("Could not check"));
        QCOMPARE(m_person->visible("owedTotal")->accessibleName(), "Owed to customers: —. Not known yet");
        for (const char* page : {"Overview", "Alerts", "Lookup", "Orders", "Webhooks", "Keys", "Verify"}) {
            m_person->click(fill("go%1", page));
            EVENTUALLY(!says("Reading the"));
            QVERIFY2(!says("All clear") && visible<Banner>("outage"), page);
        }
        visible<QPlainTextEdit>("references")->setPlainText("clean_1");
        m_person->click("startVerify");
        EVENTUALLY(rowsOf("verifyList") == "clean_1\tCould not check");
        enter("search", "clean1@example.com");
        EVENTUALLY(visible<Banner>("lookupProblem") && says("Cannot tell yet"));
        QVERIFY(!says("Charged once"));

        m_person->click("goOverview");
        m_shop->paystack.setOutage(false);
        m_person->click("checkNow");
        EVENTUALLY(says("All clear"));

        m_shop->paystack.setOutage(true);
        m_person->click("checkNow");
        EVENTUALLY(visible<Banner>("outage"));
        QVERIFY(!says("All clear"));
    }

    void triagesAnAlert() {
        m_shop->chargeTwice("twice@example.com", "double_1");
        window().openShop(m_shop->setup());
        EVENTUALLY(says("across 1 alert"));
        m_person->click("owedTotal");
        EVENTUALLY(says("₦5,000.00 is owed") && says("double_1_again") && says("Keep"));

        m_person->click("acknowledge");
        EVENTUALLY(hasBadge("alertStateBadge", "Acknowledged"));
        enter("note", "Called the customer");
        EVENTUALLY(says("Called the customer"));

        m_person->click("dismiss");
        confirmWith("Refunded by transfer");
        EVENTUALLY(hasBadge("alertStateBadge", "Dismissed") && rowsOf("alertList").isEmpty());
        m_person->click("reopen");
        EVENTUALLY(rowsOf("alertList").contains("twice@example.com"));
    }

    void aReadOnlyShopIsRefusedInThePreview() {
        m_shop->sell("waiting@example.com", "lost_1");
        window().openShop(m_shop->setup());
        m_person->click("goOrders");
        enter("orderSearch", "lost_");
        EVENTUALLY(rowsOf("orderList").count('\n') == 0 && says("lost_1"));
        m_person->click("rerun");
        VERIFY_CONTAINS(m_person->said("outcome", Tone::Danger), "writable");
        QVERIFY(!m_person->visible("confirm"));
    }

    void markupInShopTextStaysText() {
        m_shop->chargeTwice("<b>bold</b>@example.com", "<i>ref</i>");
        window().openShop(m_shop->setup());
        m_person->click("goAlerts");
        EVENTUALLY(says("<i>ref</i>_again"));
        m_person->click("nextStep");
        EVENTUALLY(visible<QLabel>("lookupVerdict") && says("<b>bold</b>@example.com"));
        m_person->click("goKeys");
        EVENTUALLY(says("Hit rates need the gateway") && says("<i>ref</i>"));
        for (const QLabel* label : window().findChildren<QLabel*>()) {
            QVERIFY2(label->textFormat() == Qt::PlainText || label->text().isEmpty(),
                     qPrintable(label->text()));
        }
    }

    void everyControlHasAName() {
        m_shop->chargeTwice("twice@example.com", "double_1");
        window().openShop(m_shop->setup());
        m_person->click("goAlerts");
        m_person->shown("acknowledge");
        for (QWidget* widget : window().currentWidget()->findChildren<QWidget*>()) {
            const auto* button = qobject_cast<QAbstractButton*>(widget);
            const bool isReachable = (widget->focusPolicy() & Qt::TabFocus) != 0 && !widget->focusProxy();
            const bool isPopupPart = widget->window() != &window();
            const bool hasName = !widget->accessibleName().isEmpty() || (button && !button->text().isEmpty());
            QVERIFY2(hasName || !isReachable || isPopupPart,
                     qPrintable(fill("%1 %2", widget->metaObject()->className(), widget->objectName())));
        }
    }

    void closesWithoutWaitingForPaystack() {
        // Paystack answers nothing until the window has gone, so a close that waited would never end.
        std::stop_source release;
        const auto requests = std::make_shared<std::atomic<int>>(0);
        m_shop->paystack.intercept([requests, token = release.get_token()](const PaystackRequest& request) {
            *requests += request.path.contains("verify") ? 1 : 0;
            Cancellation hold;
            hold.follow(token);
            std::ignore = attempt([&] { hold.sleep(1h); });
            return std::nullopt;
        });
        const auto letGo = qScopeGuard([&] { release.request_stop(); });
        window().openShop(m_shop->setup());
        m_person->click("goVerify");
        visible<QPlainTextEdit>("references")->setPlainText("clean_1 clean_2");
        m_person->click("startVerify");
        EVENTUALLY(*requests > 0);
        m_person->click("switchShop");
        EVENTUALLY(window().windowTitle() == "ChargeOnce");
    }

    void theDemoMakesTroubleAndTakesAReplay() {
        m_console->openDemo();
        EVENTUALLY(says("SIMULATED") && says("across"));
        m_person->click("goKeys");
        EVENTUALLY(!rowsOf("keyList").isEmpty() && says("Fingerprint") && says("were repeats"));

        m_person->click("goAlerts");
        EVENTUALLY(!rowsOf("alertList").isEmpty());
        const qsizetype duplicates = rowsOf("alertList").count("Charged twice");
        visible<QPushButton>("makeTrouble")->menu()->actions().constFirst()->trigger();
        QVERIFY(visible<Banner>("trouble"));
        EVENTUALLY(rowsOf("alertList").count("Charged twice") > duplicates);

        enter("alertSearch", "lost.webhook@");
        EVENTUALLY(visible<QPushButton>("nextStep") &&
                   visible<QPushButton>("nextStep")->text() == "Replay webhook");
        m_person->click("nextStep");
        confirmWith("It never arrived");
        VERIFY_CONTAINS(m_person->said("outcome", Tone::Good), "Fulfilled");
        m_person->click("close");
        EVENTUALLY(hasBadge("alertStateBadge", "Resolved"));
    }
};

CHARGEONCE_SUITE(ConsoleTest)
#include "console_test.moc"

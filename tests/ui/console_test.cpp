#include "tests/ui/console_fixture.h"

#include <QApplication>
#include <QClipboard>
#include <QLineEdit>
#include <QPlainTextEdit>

using namespace chargeonce;

class ConsoleTest : public test::ConsoleFixture {
    Q_OBJECT

private slots:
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

        m_person->click("goAudit");
        EVENTUALLY(says("Workspace: " + m_shop->setup().profile.workspaceLocation().database));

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
        EVENTUALLY(says("<i>ref</i>_again is extra"));
        m_person->click("close");
        m_person->click("lookUp");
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
        m_person->click("protection1");
        QVERIFY(says("reach the shop directly"));
        makeTrouble("Double click");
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

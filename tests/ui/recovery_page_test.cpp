#include "app/sandbox/webhook_log.h"
#include "tests/ui/console_fixture.h"

#include <QClipboard>
#include <QPlainTextEdit>

using namespace chargeonce;
using namespace chargeonce::test;

class RecoveryPageTest : public ConsoleFixture {
    Q_OBJECT

private slots:
    void theDemosOutageIsRepairedFromItsWindow() {
        m_console->openDemo();
        EVENTUALLY(m_person->visible("goRecovery"));
        m_person->click("goRecovery");
        EVENTUALLY(says("did not accept 14 webhooks (HTTP 502)") && visible<QPlainTextEdit>("shopReply"));
        VERIFY_CONTAINS(visible<QPlainTextEdit>("shopReply")->toPlainText(), "Bad Gateway");
        m_person->click("repairWindow");
        EVENTUALLY(says("12 of 14 items will be tried") && rowsOf("itemList").contains("not an open status"));
        m_person->click("startRun");
        confirmWith("Endpoint was down");
        EVENTUALLY(hasBadge("runState", "Finished") && says("12 repaired, 2 refused"));
        EVENTUALLY(rowsOf("resultList").count("Paystack was asked to resend") == 12);

        m_person->click("recoveryView3");
        enter("draftReference", "order_10001");
        EVENTUALLY(visible<QPlainTextEdit>("payload")->toPlainText().contains("charge.success"));
        m_person->choose("copies", "5");
        m_person->click("sendPayload");
        EVENTUALLY(says("5 × HTTP 200"));
        m_person->click("copyCurl");
        VERIFY_CONTAINS(QApplication::clipboard()->text(), "x-paystack-signature");
    }

    void aFinishedReplayOffersToRerunWhatTheShopWouldIgnore() {
        m_shop->sell("lost@example.com", "lost");
        m_shop->shop.recordEvent(m_shop->sell("crashed@example.com", "crashed"), currentTime());
        m_shop->paystack.webhooks().setAccess(WebhookLog::Access::None);
        const HttpServer idle([](const ServerRequest&) { return ServerResponse{200}; });
        Setup setup = m_shop->setup();
        setup.profile.writable = true;
        setup.profile.webhooks.endpoint = idle.url();
        window().openShop(setup);
        m_person->click("goAlerts");
        EVENTUALLY(visible<QTableView>("alertList") &&
                   visible<QTableView>("alertList")->model()->rowCount() == 2);
        visible<QTableView>("alertList")->selectAll();
        m_person->click("replaySelected");
        EVENTUALLY(says("1 of 2 items will be tried"));
        m_person->click("startRun");
        confirmWith("Endpoint was down");
        EVENTUALLY(hasBadge("runState", "Finished") && m_person->visible("rerunUnrepaired"));
        m_person->click("rerunUnrepaired");
        EVENTUALLY(says("2 of 2 items will be tried"));
    }

    void selectedAlertsBecomeARun() {
        m_shop->sell("lost@example.com", "lost");
        m_shop->shop.recordEvent(m_shop->sell("crashed@example.com", "crashed"), currentTime());
        m_shop->paystack.webhooks().setAccess(WebhookLog::Access::None);
        Setup setup = m_shop->setup();
        setup.profile.writable = true;
        window().openShop(setup);
        m_person->click("goRecovery");
        EVENTUALLY(says("replies cannot be checked"));
        m_person->click("goAlerts");
        EVENTUALLY(visible<QTableView>("alertList") &&
                   visible<QTableView>("alertList")->model()->rowCount() == 2);
        visible<QTableView>("alertList")->selectAll();
        m_person->click("replaySelected");
        EVENTUALLY(says("0 of 2 items will be tried") &&
                   rowsOf("itemList").contains("Set webhooks.endpoint"));
        QVERIFY(!m_person->visible("startRun"));
        m_person->click("rerunIgnored");
        EVENTUALLY(says("1 of 1 item will be tried"));
        m_person->click("startRun");
        confirmWith("Handler crashed");
        EVENTUALLY(hasBadge("runState", "Finished"));
        QCOMPARE(m_shop->shop.connection()
                     .text("SELECT group_concat(paystack_reference) FROM orders "
                           "WHERE status = 'pending'")
                     .value(),
                 "lost");
    }
};

CHARGEONCE_SUITE(RecoveryPageTest)
#include "recovery_page_test.moc"

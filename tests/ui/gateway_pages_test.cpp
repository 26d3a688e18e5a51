#include "app/gateway/gateway.h"
#include "app/http/http_server.h"
#include "app/sandbox/paystack_json.h"
#include "models/keys/key_guard.h"
#include "models/keys/key_reports.h"
#include "models/keys/workspace_key_store.h"
#include "models/net/http_client.h"
#include "models/replay/signed_post.h"
#include "tests/ui/console_fixture.h"

#include <QChartView>
#include <QComboBox>
#include <QLineSeries>
#include <QPlainTextEdit>
#include <QPushButton>

using namespace chargeonce;

namespace {

int post(const Gateway& gateway, const QString& path, const QByteArray& key) {
    return HttpClient()
        .send({.url = gateway.url(path), .headers = {"Idempotency-Key: " + key}, .body = "{}"})
        .status;
}

Setup behindGateway(Setup setup, const HttpServer& upstream) {
    setup.profile.gateway.listen = "127.0.0.1:0";
    setup.profile.gateway.upstream = upstream.url();
    return setup;
}

} // namespace

class GatewayPagesTest : public test::ConsoleFixture {
    Q_OBJECT

    void choose(const QString& name, const QString& text) {
        auto* choice = m_person->shown<QComboBox>(name);
        QVERIFY(choice->findText(text) >= 0);
        choice->setCurrentText(text);
        emit choice->activated(choice->currentIndex());
    }

    void openAlertOfKind(FindingKind kind) {
        m_person->click("goAlerts");
        choose("alertKind", labelOf(kind));
    }

    bool offers(NextAction action) {
        return visible<QPushButton>("nextStep") &&
               visible<QPushButton>("nextStep")->text() == labelOf(action);
    }

private slots:
    void followsFiltersAndReleasesAGatewaysKeys() {
        std::atomic<int> runs = 0;
        const HttpServer shop([&](const ServerRequest& request) {
            return ServerResponse{request.path == "/pay" && ++runs == 1 ? 500 : 201, {}, "<b>answer</b>"};
        });
        const Setup setup = behindGateway(m_shop->setup(), shop);
        const Gateway gateway(setup);
        window().openShop(setup);
        m_person->click("goWebhooks");
        EVENTUALLY(says("No webhook has reached the gateway"));
        m_person->click("goKeys");

        QCOMPARE(post(gateway, "/cart", "cart-1"), 201);
        EVENTUALLY(rowsOf("keyList").contains("cart-1\tPOST /cart\tCompleted") &&
                   visible<QPlainTextEdit>("response"));
        VERIFY_CONTAINS(visible<QPlainTextEdit>("response")->toPlainText(), "<b>answer</b>");
        QVERIFY(!m_person->visible("releaseKey"));
        QCOMPARE(post(gateway, "/pay", "pay-1"), 500);
        QCOMPARE(post(gateway, "/pay", "pay-1"), 500);
        EVENTUALLY(rowsOf("keyList").contains("pay-1") && says("1 hit") && says("2 misses"));

        const auto listsOnly = [&](const char* key) {
            return rowsOf("keyList").startsWith(key) && !rowsOf("keyList").contains('\n');
        };
        EVENTUALLY(visible<QComboBox>("keyRoute")->count() == 3);
        choose("keyRoute", "POST /cart");
        EVENTUALLY(listsOnly("cart-1") && says("0 hits"));
        choose("keyRoute", "Every route");
        enter("keySearch", "pay");
        EVENTUALLY(listsOnly("pay-1"));
        enter("keySearch", "");
        m_person->click("keyState3");
        EVENTUALLY(listsOnly("pay-1") && m_person->visible("releaseKey"));

        m_person->click("releaseKey");
        m_person->said("outcome", Tone::Info);
        QCOMPARE(post(gateway, "/pay", "pay-1"), 500);
        confirmWith("The shop did nothing");
        VERIFY_CONTAINS(m_person->said("outcome", Tone::Good), "Released");
        m_person->click("close");
        EVENTUALLY(says("No key matches") && !m_person->visible("releaseKey"));
        QCOMPARE(post(gateway, "/pay", "pay-1"), 201);
        QCOMPARE(runs.load(), 2);
        QCOMPARE(Session(setup).audit().list({}, {}).rows.at(0).intent.reason, "The shop did nothing");
    }

    void chartsLeaveGapsGiveValuesAndLeadToTheirKeys() {
        const Setup setup = m_shop->setup();
        Session session(setup);
        WorkspaceKeyStore store(session.workspace());
        KeyTally tally;
        const Moment now = currentTime();
        for (const int hoursAgo : {20, 10, 9}) {
            KeyGuard guard(store, tally, [&] { return now - hoursAgo * 1h; });
            for (const char* body : {"a", "a", "a", "b"}) {
                guard.handle({.method = "POST",
                              .path = "/pay",
                              .headers = {{"Idempotency-Key", "key-" + QByteArray::number(hoursAgo)}},
                              .body = body},
                             {}, [](const ServerRequest&) { return ServerResponse{.status = 200}; });
            }
        }
        tally.flush(KeyCountStore(session.workspace()));
        window().openShop(setup);
        m_person->click("goKeys");
        EVENTUALLY(says("6 hits") && says("3 misses") && says("0 conflicts") && says("3 mismatches"));

        QWidget* chart = m_person->visible("hitRateChart");
        auto* view = chart->findChild<QChartView*>();
        QList<QList<QPointF>> runs;
        for (const QAbstractSeries* series : view->chart()->series()) {
            if (const auto* line = qobject_cast<const QLineSeries*>(series)) {
                runs.append(line->points());
            }
        }
        QCOMPARE(runs.size(), 2);
        QCOMPARE(runs.at(1).size(), 2);
        const auto spot = [&](double position) {
            return view->chart()->mapToPosition({position, 10}).toPoint();
        };
        QTest::mouseClick(view->viewport(), Qt::LeftButton, {}, spot(runs.at(0).at(0).x() + 3));
        VERIFY_CONTAINS(chart->accessibleDescription(), "Nothing recorded");
        QVERIFY(!m_person->visible("anyTime"));
        QTest::mouseClick(view->viewport(), Qt::LeftButton, {}, spot(runs.at(1).at(0).x()));
        VERIFY_CONTAINS(chart->accessibleDescription(),
                        "Hit rate 66.7%\n2 hits\n1 miss\n0 conflicts\n1 mismatch");
        EVENTUALLY(rowsOf("keyList").startsWith("key-10") && !rowsOf("keyList").contains('\n'));
        EVENTUALLY(says("2 repeats in 3 requests (2 on POST "));
        QTest::keyClick(chart, Qt::Key_Right);
        QTest::keyClick(chart, Qt::Key_Return);
        EVENTUALLY(rowsOf("keyList").startsWith("key-9") && !rowsOf("keyList").contains('\n'));
        m_person->click("anyTime");
        EVENTUALLY(rowsOf("keyList").count('\n') == 2);

        choose("keySpan", "Last hour");
        EVENTUALLY(says("Nothing was recorded in this period"));
        choose("keySpan", "Last 7 days");
        EVENTUALLY(says("6 hits"));
    }

    void anotherLibrarysKeysHaveNoRateAndNoRelease() {
        Connection& shop = m_shop->shop.connection();
        shop.execute("CREATE TABLE idempotency_keys (id INTEGER PRIMARY KEY, created_at TIMESTAMP, "
                     "idempotency_key TEXT, "
                     "last_run_at TIMESTAMP, locked_at TIMESTAMP, request_method TEXT, request_params TEXT, "
                     "request_path TEXT, "
                     "response_code INT, response_body TEXT, recovery_point TEXT, user_id INT)");
        shop.execute("INSERT INTO idempotency_keys VALUES (1, ?, 'theirs-1', NULL, NULL, 'POST', '{}', "
                     "'/rides', 500, '{}', 'finished', 1)",
                     {isoText(currentTime() - 1h)});
        Setup setup = m_shop->setup();
        setup.profile.keys.layout = KeyLayout::RocketRides;
        window().openShop(setup);
        const QString notice = foreignKeysNotice(setup.profile);
        VERIFY_CONTAINS(notice, "hits");
        EVENTUALLY(says(notice));
        m_person->click("goKeys");
        EVENTUALLY(rowsOf("keyList").contains("theirs-1") && says("Stored response"));
        QVERIFY(says(notice) && !m_person->visible("hitRateChart") && !m_person->visible("releaseKey"));
    }

    void showsAForwardedPaymentAndLeadsFromAnAlertToARefusedOne() {
        const HttpServer shop([](const ServerRequest& /*request*/) { return ServerResponse{200}; });
        Setup setup = behindGateway(m_shop->setup(), shop);
        setup.profile.writable = true;
        setup.profile.delivery.statusOnly = true;
        const Gateway gateway(setup);
        const Charge topUp = m_shop->paystack.put({.reference = Reference("topup_1"),
                                                   .status = "success",
                                                   .amount = test::price,
                                                   .createdAt = currentTime(),
                                                   .email = normalEmail("member@example.com"),
                                                   .channel = "card"});
        for (const QByteArray& event : {paystack_json::chargeSuccessEvent(topUp), paymentEventBody("{}")}) {
            QCOMPARE(HttpClient()
                         .send(signedPost(gateway.url("/webhooks/paystack"), event, setup.credentials))
                         .status,
                     200);
        }
        window().openShop(setup);
        m_person->click("goWebhooks");
        EVENTUALLY(rowsOf("eventList").contains("topup_1\tForwarded"));

        openAlertOfKind(FindingKind::DeliveryFailed);
        EVENTUALLY(says("the gateway fulfilled no order") && m_person->visible("nextStep"));
        m_person->click("nextStep");
        EVENTUALLY(rowsOf("eventList").contains("Refused") && !rowsOf("eventList").contains("topup_1"));
    }

    void theDemosAlertsLeadToTheirRemedies() {
        m_console->openDemo();
        EVENTUALLY(says("SIMULATED"));
        makeTrouble("Warehouse down");
        makeTrouble("Retry storm");

        openAlertOfKind(FindingKind::StuckKey);
        EVENTUALLY(offers(NextAction::ShowKeys) && !m_person->visible("lookUp"));
        m_person->click("nextStep");
        m_person->click("releaseKey");
        confirmWith("No line was added");
        m_person->said("outcome", Tone::Good);
        m_person->click("close");
        m_person->click("goAlerts");
        EVENTUALLY(hasBadge("alertStateBadge", "Resolved"));

        openAlertOfKind(FindingKind::RetryStorm);
        EVENTUALLY(rowsOf("alertList").contains("Retry storm") && hasBadge("alertStateBadge", "New"));
        m_person->click("nextStep");
        QCOMPARE(m_person->shown<QComboBox>("keyRoute")->currentText(), "POST /cart/items");

        m_person->click("goWebhooks");
        EVENTUALLY(rowsOf("eventList").contains("Fulfilled\tGave up"));
        m_person->click("inboxState4");
        EVENTUALLY(rowsOf("eventList").contains("Gave up") && !rowsOf("eventList").contains('\n'));
        EVENTUALLY(says("2. HTTP 503") && m_person->visible("retryDelivery"));
        VERIFY_CONTAINS(visible<QPlainTextEdit>("payload")->toPlainText(), "trouble1@example.com");

        openAlertOfKind(FindingKind::DeliveryFailed);
        EVENTUALLY(offers(NextAction::RetryDelivery) && says("2. HTTP 503"));
        m_person->click("nextStep");
        confirmWith("The warehouse is back");
        EVENTUALLY(hasBadge("alertStateBadge", "Resolved"));
        m_person->click("goWebhooks");
        EVENTUALLY(says("No event matches") && says("HTTP 200") && !m_person->visible("retryDelivery"));
    }
};

CHARGEONCE_SUITE(GatewayPagesTest)
#include "gateway_pages_test.moc"

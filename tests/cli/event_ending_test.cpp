#include "app/sandbox/paystack_json.h"
#include "models/replay/signed_post.h"
#include "models/webhooks/event_work.h"
#include "models/webhooks/inbox.h"
#include "models/webhooks/payment_endpoints.h"
#include "tests/cli/served_shop.h"
#include "tests/support/suite.h"

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

/// Pays for an order that the shop does not have yet.
QByteArray payEarly(ServedShop& shop, int order) {
    return paystack_json::chargeSuccessEvent(shop.paystack.put(CliShop::chargeFor(order)));
}

QString progressOf(const ServedShop& shop, int order) {
    return shop.cell(fill(
        "SELECT handling || ' ' || state || ' ' || outcome FROM @webhook_events WHERE reference = 'ref%1'",
        order));
}

QString openAlerts(const ServedShop& shop, const char* column = "count(*)") {
    return shop.cell(fill("SELECT %1 FROM @alerts WHERE closed_at IS NULL", column));
}

void outlastTheWaitForOrders(const ServedShop& shop) {
    Connection& connection = shop.database.connection();
    connection.execute(Workspace(connection).sql("UPDATE @webhook_events SET trying_since = ?"),
                       {currentTime() - lateOrderWait});
}

void forwardNowhere(const ServedShop& shop) {
    shop.writeProfile(shop.database.url(), true,
                      "[workspace]\nurl = \"shop\"\n[gateway]\nlisten = \"127.0.0.1:0\"\n[delivery]\n"
                      "status_only = true\n");
}

} // namespace

/// Whatever the gateway acknowledges ends fulfilled, forwarded or in an alert.
class EventEndingTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { addDialectRows({Dialect::Sqlite, Dialect::Postgres}); }

    void aPaymentWithNoOrderIsForwardedOnceAndFulfillsALateOrder() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        shop.configure(shop.deliveryUrlLine() + "give_up_after = \"1s\"\n");
        auto gateway = shop.serve();
        const QByteArrayList events{payEarly(shop, 1), payEarly(shop, 2)};
        for (const QByteArray& event : events + events) {
            QCOMPARE(gateway->webhook(event), 200);
        }
        AWAIT(progressOf(shop, 1) == u"fulfill waiting still no order");
        AWAIT(progressOf(shop, 2) == u"fulfill waiting still no order");
        gateway->kill();
        gateway = shop.serve();
        shop.addOrder(1, "pending");
        AWAIT(progressOf(shop, 1) == u"fulfill done fulfilled");

        outlastTheWaitForOrders(shop);
        AWAIT(progressOf(shop, 2) == u"forward done forwarded");
        QCOMPARE(gateway->webhook(events[1]), 200);
        AWAIT(progressOf(shop, 2) == u"fulfill waiting still no order");
        const auto forwarded = shop.endpoint.received(webhookPath);
        QCOMPARE(forwarded.size(), 2U);
        QVERIFY(events.contains(forwarded[0].body) && events.contains(forwarded[1].body));
        QCOMPARE(openAlerts(shop), "0");
    }

    void aPaymentIsNoLongerForwardedOnceItsOrderHasCome() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        shop.configure("status_only = true\n");
        shop.endpoint.status = 500;
        const auto gateway = shop.serve();
        QCOMPARE(gateway->webhook(payEarly(shop, 1)), 200);
        AWAIT(progressOf(shop, 1) == u"forward waiting HTTP 500");
        shop.addOrder(1, "pending");
        AWAIT(progressOf(shop, 1) == u"fulfill done fulfilled");
    }

    void aWeaklyTiedPaymentIsForwardedAndFulfillsNothing() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        const QByteArray event = shop.sell(1);
        shop.execute("UPDATE orders SET paystack_reference = NULL, customer_email = NULL");
        const auto gateway = shop.serve();
        QCOMPARE(gateway->webhook(event), 200);
        AWAIT(shop.endpoint.count(webhookPath) == 1);
        VERIFY_CONTAINS(shop.cell("SELECT detail FROM @attempts WHERE number = 1"), "nothing proves");
        QCOMPARE(shop.statusOf(1), "pending");
    }

    void aSilentEndpointHoldsUpNoFulfillment() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        shop.endpoint.hold(true);
        const auto gateway = shop.serve();
        for (int order = 2; order < 10; ++order) {
            QCOMPARE(gateway->webhook(payEarly(shop, order)), 200);
        }
        AWAIT(shop.endpoint.count(webhookPath) >= 4);
        QCOMPARE(gateway->webhook(shop.sell(1)), 200);
        AWAIT(shop.statusOf(1) == u"fulfilled");
    }

    void withNowhereToForwardItAlerts() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        forwardNowhere(shop);
        const auto gateway = shop.serve();
        QCOMPARE(gateway->webhook(payEarly(shop, 1)), 200);
        AWAIT(openAlerts(shop, "cause").contains("gateway.forward_url"));
        shop.addOrder(1, "pending");
        AWAIT(openAlerts(shop) == u"0");
        QCOMPARE(shop.statusOf(1), "fulfilled");

        QCOMPARE(gateway->webhook(R"({"event":"transfer.success","data":{"id":1}})"), 200);
        QCOMPARE(gateway->webhook(R"({"event":"transfer.success","data":{"id":2}})"), 200);
        QCOMPARE(openAlerts(shop), "1");
        VERIFY_CONTAINS(openAlerts(shop, "verdict"), "transfer.success");

        QCOMPARE(gateway->webhook(payEarly(shop, 2)), 200);
        outlastTheWaitForOrders(shop);
        AWAIT(progressOf(shop, 2) == u"fulfill failed nowhere to forward");
        QCOMPARE(openAlerts(shop), "2");
    }

    void aRefusedOrUnreadablePaymentAlertsWithNoConsole() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        const auto gateway = shop.serve();
        const QByteArray event = shop.sell(1);
        shop.execute("UPDATE orders SET amount = 700000");
        QCOMPARE(gateway->webhook(event), 200);
        AWAIT(shop.isIdle());
        VERIFY_CONTAINS(openAlerts(shop, "cause"), "7,000.00");
        // The finding says it better, and closes by itself.
        QCOMPARE(shop.json({"scan"}).each("findings", "kind"), QStringList{"amount_mismatch"});

        QCOMPARE(gateway->webhook(R"({"event":"charge.success","data":{"id":5}})"), 200);
        AWAIT(shop.isIdle());
        VERIFY_CONTAINS(shop.cell("SELECT cause FROM @alerts ORDER BY id DESC"), "lacks the charge's");
        QCOMPARE(shop.endpoint.count(webhookPath), 0);
    }

    void paymentsThatAnEarlierReleaseDroppedAlertUntilTheyAreRetried() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        const QByteArray event = payEarly(shop, 1);
        Session session(shop.setup());
        Inbox inbox(session.workspace(), shop.secrets);
        inbox.store(parseWebhookEvent(event), {event}, Handling::Fulfill);
        WorkQueue queue = inbox.queue(Handling::Fulfill);
        queue.finish({{queue.claim(1).at(0), {WorkState::Refused, "order_not_found"}}});
        const auto gateway = shop.serve();
        AWAIT(openAlerts(shop, "verdict").contains("1 payment with no order"));
        QCOMPARE(shop.endpoint.count(webhookPath), 0);
        QCOMPARE(gateway->webhook(event), 200);
        AWAIT(shop.endpoint.count(webhookPath) == 1);
        AWAIT(openAlerts(shop) == u"0");
    }

    void ourOwnReplayReachesTheShop() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        shop.configure("");
        const auto gateway = shop.serve();
        const QByteArray event = shop.sell(1);
        const auto forwardsAfter = [&](const QList<QByteArray>& headers) {
            const bool isSettled = gateway->send(webhookPath, event, headers).status == 200 &&
                                   QTest::qWaitFor([&] { return shop.isIdle(); }, 60'000);
            return isSettled ? shop.endpoint.count(webhookPath) : -1;
        };
        const QList<QByteArray> plain = signedPost({}, event, shop.secrets).headers;
        QCOMPARE(forwardsAfter(plain), 1);
        QCOMPARE(forwardsAfter(plain + QByteArrayList{"ChargeOnce-Replay: yes"}), 1);
        QCOMPARE(forwardsAfter(signedReplay({}, event, shop.secrets).headers), 2);

        Session session(shop.setup());
        Inbox(session.workspace()).expectReplays({shop.paystack.find(Reference("ref1"))->id});
        QCOMPARE(forwardsAfter(plain), 3);
        QCOMPARE(forwardsAfter(plain), 3);
        const auto forwarded = shop.endpoint.received(webhookPath);
        QCOMPARE(forwarded[2].body, event);
        QVERIFY(forwarded[1].header("Idempotency-Key") != forwarded[0].header("Idempotency-Key"));
    }

    void aForwardThatWasStoredUnderAnotherKeyIsNeverSentMasked() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        const QByteArrayList events{shop.sell(1), payEarly(shop, 2)};
        Session session(shop.setup());
        for (const QByteArray& event : events) {
            Inbox(session.workspace(), {Secret("sk_test_former")})
                .store(parseWebhookEvent(event), {event}, Handling::Fulfill);
        }
        const auto gateway = shop.serve();
        AWAIT(shop.isIdle());
        QCOMPARE(shop.statusOf(1), "fulfilled");
        VERIFY_CONTAINS(openAlerts(shop, "cause"), "no longer has");
        QCOMPARE(gateway->webhook(events[1]), 200);
        AWAIT(openAlerts(shop) == u"0");
        QCOMPARE(shop.endpoint.received(webhookPath).at(0).body, events[1]);
    }
};

CHARGEONCE_SUITE(EventEndingTest)
#include "event_ending_test.moc"

#include "app/sandbox/paystack_json.h"
#include "models/core/collections.h"
#include "models/delivery/outbox.h"
#include "models/delivery/signing.h"
#include "models/findings/triage.h"
#include "models/paystack/reply_parser.h"
#include "models/paystack/webhook_event.h"
#include "models/paystack/webhook_signature.h"
#include "models/webhooks/inbox_reports.h"
#include "models/webhooks/payment_endpoints.h"
#include "tests/cli/served_shop.h"
#include "tests/support/suite.h"

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

QByteArray refundEvent(const char* stage, int order) {
    return fill(
               R"({"event":"refund.%1","data":{"status":"%1","transaction_reference":"ref%2","amount":"500000"}})",
               stage, order)
        .toUtf8();
}

QByteArray disputeEvent(const char* stage, int order, const QString& resolution) {
    return fill(R"({"event":"charge.dispute.%1","data":{"id":%2,"status":"%3","resolution":"%4",)"
                R"("transaction":{"reference":"ref%2"}}})",
                stage, order, resolution.isEmpty() ? "awaiting-merchant-feedback" : "resolved", resolution)
        .toUtf8();
}

QString outcomeOf(const ServedShop& shop, int order) {
    return shop.cell(fill(
        "SELECT outcome FROM @webhook_events WHERE handling = 'fulfill' AND reference = 'ref%1'", order));
}

QString openAlerts(const ServedShop& shop) {
    return shop.cell("SELECT kind FROM @alerts WHERE state = 'new'");
}

} // namespace

class WebhookTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { addDialectRows({Dialect::Sqlite, Dialect::Postgres}); }

    void replaysAndCallbacksInTwoProcessesFulfillOnce() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        const QByteArray event = shop.sell(1);
        const std::array gateways{shop.serve(), shop.serve()};
        std::atomic<int> accepted = 0;
        atOnce(24, [&](int index) {
            const ServeProcess& gateway = *gateways.at(index % 2);
            accepted +=
                (index < 20 ? gateway.webhook(event) : gateway.send("/callback?reference=ref1").status) == 200
                    ? 1
                    : 0;
        });
        QCOMPARE(accepted, 24);
        AWAIT(shop.isIdle());
        QCOMPARE(shop.statusOf(1), "fulfilled");
        QCOMPARE(shop.cell("SELECT count(*) FROM processed_webhooks"), "1");
        QCOMPARE(shop.endpoint.count(), 1);
        QCOMPARE(shop.endpoint.count(webhookPath), 0);

        const ServerRequest delivery = shop.endpoint.received().front();
        const QByteArray signature = delivery.header("ChargeOnce-Signature");
        QCOMPARE(delivery.header("Idempotency-Key"), "deliver_order_1");
        QCOMPARE(memberOf(delivery.body, "amount_minor"), "500000");
        QCOMPARE(signature, deliverySignature(shop.secrets, Moment(signature.mid(2, 10).toLongLong() * 1s),
                                              delivery.body));

        Session session(shop.setup());
        const auto rows = listInbox(session, {.search = "REF1"}, {}).rows;
        QCOMPARE(rows.size(), 1U);
        QCOMPARE(rows[0].timesReceived, 20);
        QCOMPARE(rows[0].delivery, WorkState::Done);
        const EventDetail detail = loadEventDetail(session, rows[0].id);
        QCOMPARE(detail.payload, masked(event));
        QCOMPARE(detail.deliveries.at(0).attempts.at(0).outcome, "HTTP 200");
        QVERIFY(!gateways[0]->log().contains("example.com"));
    }

    void twoChargesAtOnceGiveOneFulfillment() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        Charge second = CliShop::chargeFor(1);
        second.reference = Reference("order_1_2");
        const std::array events{shop.sell(1), paystack_json::chargeSuccessEvent(shop.paystack.put(second))};
        const std::array gateways{shop.serve(), shop.serve()};
        atOnce(2, [&](int index) { gateways.at(index)->webhook(events.at(index)); });
        AWAIT(shop.isIdle());
        QCOMPARE(shop.cell("SELECT min(outcome) || ' ' || max(outcome) FROM @webhook_events"),
                 "already_fulfilled fulfilled");
        VERIFY_CONTAINS(shop.cell("SELECT cause FROM @alerts"), "paid twice");
        QCOMPARE(shop.endpoint.count(), 1);
        QVERIFY(shop.paystack.requests().empty());
    }

    void partPaymentsAddUp() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        shop.addOrder(1, "pending");
        const auto gateway = shop.serve();
        for (const char* reference : {"order_1", "order_1_2"}) {
            const Charge half = makeCharge(reference, {.minor = price / 2, .email = "customer1@example.com"});
            QCOMPARE(gateway->webhook(paystack_json::chargeSuccessEvent(half)), 200);
            AWAIT(shop.isIdle());
        }
        QCOMPARE(shop.statusOf(1), "fulfilled");
        AWAIT(shop.cell("SELECT count(*) FROM @webhook_events WHERE state = 'done'") == u"2");
        AWAIT(openAlerts(shop) == u"NULL");
    }

    void aWaitingEventFollowsTheNewProfile() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        shop.configure("");
        shop.endpoint.status = 500;
        auto gateway = shop.serve();
        const QByteArray event = shop.sell(1);
        const QByteArray signature =
            "x-paystack-signature: " + webhookSignature(shop.secrets.paystackKey, event);
        QCOMPARE(
            gateway->send(webhookPath, event, {signature, "Host: shop.example", "X-Forwarded-Proto: https"})
                .status,
            200);
        AWAIT(shop.endpoint.count(webhookPath) >= 2);
        const auto forwarded = shop.endpoint.received(webhookPath);
        QCOMPARE(forwarded[0].header("Host"), "shop.example");
        QCOMPARE(forwarded[0].header("X-Forwarded-Proto"), "https");
        VERIFY_CONTAINS(forwarded[0].header("Idempotency-Key"), "paystack-");
        QCOMPARE(forwarded[1].header("Idempotency-Key"), forwarded[0].header("Idempotency-Key"));

        gateway.reset();
        shop.configure("status_only = true\n");
        gateway = shop.serve();
        AWAIT(shop.statusOf(1) == u"fulfilled");
    }

    void anOrderCancelledMeanwhileIsNotDelivered() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        shop.endpoint.status = 500;
        const auto gateway = shop.serve();
        QCOMPARE(gateway->webhook(shop.sell(1)), 200);
        AWAIT(shop.endpoint.count() > 0);
        shop.execute("UPDATE orders SET status = 'refunded'");
        AWAIT(shop.cell("SELECT state FROM @deliveries") == u"refused");

        shop.execute("UPDATE orders SET status = 'pending', amount = 900000, paystack_reference = 'again'");
        QCOMPARE(gateway->webhook(paystack_json::chargeSuccessEvent(
                     shop.paystack.put(makeCharge("again", {.minor = 900'000})))),
                 200);
        AWAIT(shop.cell("SELECT reference FROM @deliveries") == u"again");
        Session reader(shop.setup());
        VERIFY_CONTAINS(Outbox(reader.workspace()).ofOrder(OrderId("1")).value().body,
                        R"("amount_minor":900000)");

        Setup unableToSign = shop.setup();
        unableToSign.credentials.paystackKey = {};
        Session session(unableToSign);
        VERIFY_CONTAINS(failureOf([&] { requirePaymentSettings(session); }).message(), "nothing to sign");
    }

    void moneyThatGoesBackHoldsADeliveryUntilItsRefundFails() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        shop.endpoint.status = 500;
        const auto gateway = shop.serve();
        for (int id = 1; id <= 4; ++id) {
            QCOMPARE(gateway->webhook(shop.sell(id)), 200);
        }
        const auto ordersWhere = [&](const char* condition) {
            Connection& connection = shop.database.connection();
            return toTexts(
                       connection.rows(
                           Workspace(connection)
                               .sql(fill("SELECT order_id FROM @deliveries WHERE %1 ORDER BY 1", condition)),
                           {}, [](const Row& row) { return row.text(0); }))
                .join(' ');
        };
        AWAIT(ordersWhere("outcome = 'HTTP 500'") == u"1 2 3 4");
        QCOMPARE(gateway->webhook(refundEvent("pending", 1)), 200);
        QCOMPARE(gateway->webhook(disputeEvent("resolve", 2, "merchant-accepted")), 200);
        Charge listed = shop.paystack.find(Reference("ref3")).value();
        listed.refunds = {{.amountMinor = price, .status = "pending", .createdAt = currentTime()}};
        Session(shop.setup()).charges().save({shop.paystack.put(listed)}, currentTime());
        QCOMPARE(gateway->webhook(refundEvent("processed", 4).replace("500000", "100")), 200);
        AWAIT(ordersWhere("outcome = 'held'") == u"1 2 3");
        shop.endpoint.status = 200;
        AWAIT(ordersWhere("state = 'done'") == u"4");
        QCOMPARE(shop.cell("SELECT count(*) FROM @alerts WHERE state = 'new' AND verdict LIKE '%is held%'"),
                 "3");

        shop.paystack.advanceRefunds("failed");
        QCOMPARE(gateway->webhook(refundEvent("failed", 1)), 200);
        QCOMPARE(gateway->webhook(refundEvent("failed", 3)), 200);
        AWAIT(ordersWhere("state = 'done'") == u"1 3 4");
        shop.execute("UPDATE orders SET status = 'cancelled' WHERE id = 2");
        AWAIT(openAlerts(shop) == u"NULL");
        QCOMPARE(ordersWhere("state = 'refused'"), "2");
    }

    void moneyThatWentBackFulfillsNothing() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        const auto gateway = shop.serve();
        const QByteArrayList returns{
            refundEvent("processed", 1),   refundEvent("failed", 2),
            refundEvent("pending", 2),     disputeEvent("resolve", 3, "merchant-accepted"),
            disputeEvent("create", 3, ""), disputeEvent("resolve", 4, "declined"),
            disputeEvent("create", 4, ""), disputeEvent("create", 5, "")};
        for (const QByteArray& event : returns + returns) {
            QCOMPARE(gateway->webhook(event), 200);
        }
        QByteArrayList charges;
        for (int id = 1; id <= 8; ++id) {
            charges.append(shop.sell(id));
        }
        Session(shop.setup())
            .charges()
            .saveReturns({{.id = RefundId{1},
                           .transaction = shop.paystack.find(Reference("ref6"))->id,
                           .amountMinor = 500'000,
                           .status = "pending"}},
                         {});
        charges[6].replace(R"("test")", R"("live")");
        shop.database.connection().execute("UPDATE orders SET amount = 700000 WHERE id = 8");
        for (const QByteArray& event : charges) {
            QCOMPARE(gateway->webhook(event), 200);
        }
        AWAIT(shop.isIdle());
        QStringList outcomes;
        for (int id = 1; id <= 8; ++id) {
            outcomes.append(outcomeOf(shop, id));
        }
        QCOMPARE(outcomes.join(' '),
                 "not_paid fulfilled not_paid fulfilled not_paid not_paid not_paid amount_mismatch");
        QCOMPARE(shop.endpoint.count(), 2);
        const auto forwarded = shop.endpoint.received(webhookPath);
        QCOMPARE(std::ssize(forwarded), returns.size());
        for (const ServerRequest& request : forwarded) {
            QVERIFY(returns.contains(request.body));
            QCOMPARE(request.header(signatureHeader),
                     webhookSignature(shop.secrets.paystackKey, request.body));
        }

        shop.database.connection().execute("UPDATE orders SET amount = 500000");
        QCOMPARE(gateway->webhook(charges[7]), 200);
        AWAIT(shop.statusOf(8) == u"fulfilled");
    }

    void withoutDeliveryItForwardsUnderTheTimedSignature() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        shop.configure("");
        shop.secrets.webhookSecret = Secret("whsec_made_up");
        shop.endpoint.status = 500;
        const QByteArray event = shop.sell(1);
        const auto gateway = shop.serve();
        QCOMPARE(gateway->send(webhookPath, event, {"Paystack-Signature: t=1,v1=a:00"}).status, 401);
        QCOMPARE(shop.cell("SELECT count(*) FROM @webhook_events"), "0");
        const QByteArray signature = timedWebhookSignature(shop.secrets.webhookSecret, event, currentTime());
        QCOMPARE(gateway->send(webhookPath, event, {"Paystack-Signature: " + signature}).status, 200);
        AWAIT(shop.endpoint.count(webhookPath) > 0);
        shop.endpoint.status = 204;
        AWAIT(shop.isIdle());
        const ServerRequest forwarded = shop.endpoint.received(webhookPath).back();
        QCOMPARE(forwarded.body, event);
        QCOMPARE(forwarded.header(timedSignatureHeader), signature);
        QCOMPARE(shop.statusOf(1), "pending");

        Session session(shop.setup());
        QCOMPARE(handleWebhook(session, forwarded).status, 508);
    }

    void givesUpWithAnAlertAndIsRetriedByAPerson() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        shop.configure(shop.deliveryUrlLine() + "give_up_after = \"1s\"\n");
        shop.endpoint.status = 500;
        const auto gateway = shop.serve();
        QCOMPARE(gateway->webhook(shop.sell(1)), 200);
        AWAIT(openAlerts(shop) == u"delivery_failed");

        Session session(shop.setup());
        const Delivery failed = loadDelivery(session, OrderId("1"))->delivery;
        QCOMPARE(failed.progress.state, WorkState::Failed);
        QCOMPARE(failureOf([&] { retryDelivery(session, failed.id, " "); }).kind(), FailureKind::Invalid);
        shop.endpoint.status = 200;
        retryDelivery(session, failed.id, "The warehouse is back");
        AWAIT(openAlerts(shop) == u"NULL");
        QCOMPARE(shop.cell("SELECT reason FROM @audit WHERE action = 'retry_delivery'"),
                 "The warehouse is back");
        QCOMPARE(failureOf([&] { retryDelivery(session, failed.id, "Again"); }).kind(), FailureKind::Refused);
        QCOMPARE(distinct(pluck(shop.endpoint.received(), &ServerRequest::body)).size(), 1U);
    }

    void aForwardThatIsGivenUpOnAlertsAndCanBeRetried() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        shop.configure("give_up_after = \"1s\"\n");
        shop.endpoint.status = 500;
        const auto gateway = shop.serve();
        QCOMPARE(gateway->webhook(shop.sell(1)), 200);
        AWAIT(openAlerts(shop) == u"delivery_failed");

        shop.endpoint.status = 200;
        Session session(shop.setup());
        retryEvent(session, EventId{shop.cell("SELECT id FROM @webhook_events").toLongLong()},
                   "The shop is back");
        AWAIT(openAlerts(shop) == u"NULL");
        QCOMPARE(shop.cell("SELECT state FROM @webhook_events"), "done");
    }

    void aRerunIsDeliveredUnlessConfirmedByHand() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        shop.sell(1);
        shop.sell(2);
        for (const char* reference : {"ref1", "ref2"}) {
            const CliResult result = shop.run({"fulfill", reference, "--reason", "Paid", "--yes"});
            VERIFY_STATUS(result, 0);
        }
        Session session(shop.setup());
        confirmDelivery(session, session.alerts().naming({OrderId("2")}, {}).at(0).id, "Handed over");
        QCOMPARE(openAlerts(shop), "delivery_unconfirmed");
        const auto gateway = shop.serve();
        AWAIT(shop.isIdle());
        QCOMPARE(openAlerts(shop), "NULL");
        QCOMPARE(shop.endpoint.count(), 1);
        QCOMPARE(memberOf(shop.endpoint.received()[0].body, "order_id"), "1");
    }

    void orderMarkerAndDeliveryCommitTogether() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        Connection& connection = shop.database.connection();
        const Workspace workspace(connection);
        connection.execute(workspace.sql("ALTER TABLE @deliveries RENAME COLUMN queued_at TO broken"));
        const auto gateway = shop.serve();
        QCOMPARE(gateway->webhook(shop.sell(1)), 200);
        AWAIT(outcomeOf(shop, 1) == u"error");
        QCOMPARE(shop.statusOf(1), "pending");
        QCOMPARE(shop.cell("SELECT count(*) FROM processed_webhooks"), "0");
        connection.execute(workspace.sql("ALTER TABLE @deliveries RENAME COLUMN broken TO queued_at"));
        AWAIT(shop.endpoint.count() == 1);
    }
};

CHARGEONCE_SUITE(WebhookTest)
#include "webhook_test.moc"

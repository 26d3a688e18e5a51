#include "models/core/collections.h"
#include "models/delivery/signing.h"
#include "models/webhooks/inbox.h"
#include "models/webhooks/known_returns.h"
#include "models/webhooks/payment_endpoints.h"
#include "models/webhooks/routing.h"
#include "tests/support/default_shop.h"
#include "tests/support/suite.h"

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

constexpr Moment noon(1'800'000'000s);

int statusOf(const Setup& setup, const QByteArray& body) {
    Session session(setup);
    return handleWebhook(session, {.headers = {{signatureHeader,
                                                webhookSignature(setup.credentials.paystackKey, body)}},
                                   .body = body})
        .status;
}

} // namespace

class InboxTest : public QObject {
    Q_OBJECT

private slots:
    void signsAsTheManualShows() {
        const Credentials secrets{.paystackKey = Secret("sk_test_other"),
                                  .signingSecret = Secret("example-secret")};
        const QByteArray token = checkoutToken(secrets, OrderId("1042"), noon);
        VERIFY_CONTAINS(token, "1042.1800000000.edd61aa963e1aeffa84fe601d43b8025");
        VERIFY_CONTAINS(deliverySignature(secrets, noon, R"({"order_id":"1042"})"),
                        "t=1800000000,v1=d0c33978503c04199f13191c3aaef88b");
        QCOMPARE(readCheckoutToken(secrets, token, noon - 1s), OrderId("1042"));
        QCOMPARE(readCheckoutToken(secrets, checkoutToken(secrets, OrderId("a.é.7"), noon), noon - 1s),
                 OrderId("a.é.7"));
        VERIFY_CONTAINS(failureOf([&] { readCheckoutToken(secrets, token, noon); }).message(), "expired");
        VERIFY_CONTAINS(failureOf([&] { readCheckoutToken(secrets, token, noon - 40 * day); }).message(),
                        "31 days");
        VERIFY_CONTAINS(
            failureOf([&] { readCheckoutToken({secrets.paystackKey}, token, noon - 1s); }).message(),
            "not signed");
    }

    void checksBothSignatures() {
        Credentials secrets{Secret("sk_test_a")};
        const QByteArray plain = webhookSignature(secrets.paystackKey, "{ }");
        QVERIFY(isSignedByPaystack({"{ }", plain}, secrets));
        QVERIFY(!isSignedByPaystack({"{}", plain}, secrets));
        QVERIFY(!isSignedByPaystack({"{ }", plain.left(64)}, secrets));
        QVERIFY(!isSignedByPaystack({"{ }", webhookSignature({}, "{ }")}, {}));

        secrets.webhookSecret = Secret("whsec_b");
        const SignedBody timed{"{ }", "",
                               "t=1800000000,v1=old:00,v1=new:" +
                                   webhookSignature(secrets.webhookSecret, "1800000000.{ }")};
        QVERIFY(isSignedByPaystack({"{ }", plain}, secrets, noon));
        QVERIFY(!isSignedByPaystack({"{}", plain, timed.timedSignature}, secrets, noon));
        QVERIFY(isSignedByPaystack(timed, secrets, noon + 300s));
        QVERIFY(!isSignedByPaystack(timed, secrets, noon + 301s));
        QVERIFY(!isSignedByPaystack(timed, secrets, noon - 301s));
        const QByteArray renewed = currentTimedSignature(timed, secrets.webhookSecret, noon + 1h);
        VERIFY_CONTAINS(renewed, "v1=new:");
        QVERIFY(isSignedByPaystack({"{ }", "", renewed}, secrets, noon + 1h));
    }

    void countsRefundsFromEventsWithoutIds() {
        const auto heldAfter = [](const QStringList& stages, const ChargeSpec& spec = {}) {
            Charge charge = makeCharge("a", spec);
            std::vector<ReturnNotice> notices;
            for (const QString& stage : stages) {
                notices.push_back({.amountMinor = 100, .status = stage});
            }
            addNoticedReturns(charge, notices);
            return charge.held().minor;
        };
        QCOMPARE(heldAfter({"processed", "pending", "processing"}), price - 100);
        QCOMPARE(heldAfter({"pending", "failed"}), price);
        QCOMPARE(heldAfter({"failed", "pending", "processed"}), price - 100);
        QCOMPARE(heldAfter({"pending"}, {.refunded = 100}), price - 100);
        QCOMPARE(heldAfter({"pending"}, {.refunded = 100, .refundStatus = "failed"}), price);
    }

    void backsOffWithJitter() {
        QCOMPARE(retryPause(1, 0), Duration(1s));
        QCOMPARE(retryPause(4, 1), Duration(4s));
        QCOMPARE(retryPause(500, 0), Duration(15min));
    }

    void acknowledgesOnlyWhatItCanStoreAndHandle() {
        DefaultShop shop;
        Profile& profile = shop.setup.profile;
        const QByteArray event = R"({"event":"invoice.create","data":{}})";
        QCOMPARE(statusOf(shop.setup, event), 503);
        profile.gateway.upstream = QUrl("http://localhost:8080");
        QCOMPARE(statusOf(shop.setup, event), 503);
        profile.gateway.upstream = QUrl("http://127.0.0.1:3000/shop/");
        QCOMPARE(forwardTarget(profile), QUrl("http://127.0.0.1:3000/shop/webhooks/paystack"));
        QCOMPARE(statusOf(shop.setup, event), 200);
        QCOMPARE(statusOf(shop.setup, R"({"event":"charge.success","data":{}})"), 200);
        QCOMPARE(statusOf(shop.setup, "[]"), 400);
        profile.isInstalled = true;
        QCOMPARE(statusOf(shop.setup, event), 503);
    }

    void refusesSettingsThatCannotWork() {
        DefaultShop shop;
        Profile& profile = shop.setup.profile;
        const auto refusal = [&] {
            Session session(shop.setup);
            return failureOf([&] { requirePaymentSettings(session); }).message();
        };
        profile.delivery.url = QUrl("http://127.0.0.1:3000/deliver");
        VERIFY_CONTAINS(refusal(), "install");
        profile.writable = false;
        VERIFY_CONTAINS(refusal(), "writable");
        profile.gateway.forwardUrl = QUrl("http://127.0.0.1:8080/webhooks/paystack");
        VERIFY_CONTAINS(refusal(), "own address");
    }

    void leasesEndAndBodiesArePurged_data() { addDialectRows({Dialect::Sqlite, Dialect::Postgres}); }
    void leasesEndAndBodiesArePurged() {
        QFETCH(Dialect, dialect);
        const TestDatabase database(dialect);
        const Workspace workspace(database.connection());
        workspace.prepare(Mode::Test);
        Inbox inbox(workspace);
        const SignedBody webhook{R"({"event":"transfer.success","data":{"id":1}})"};
        const WebhookEvent event = parseWebhookEvent(webhook.body);
        QVERIFY(inbox.store(event, webhook, Handling::Forward));

        WorkQueue queue = inbox.queue(Handling::Forward);
        const Lease first = queue.claim(1).at(0);
        QVERIFY(queue.claim(1, currentTime() - 1s).empty());
        const Lease second = queue.claim(1, currentTime() + leaseLength).at(0);
        QCOMPARE(inbox.bodies().purge(currentTime() + 91 * day), 0);
        QVERIFY(queue.finish({{first, {WorkState::Failed}}}).empty());
        QCOMPARE(queue.finish({{second, {WorkState::Done}}}).size(), 1U);
        QCOMPARE(queue.attempts(first.id).size(), 2U);

        QCOMPARE(inbox.bodies().purge(currentTime() + 89 * day), 0);
        QCOMPARE(inbox.bodies().purge(currentTime() + 91 * day), 1);
        QVERIFY(inbox.bodies().load({EventId{first.id}}).empty());
        QVERIFY(!inbox.store(event, webhook, Handling::Forward));
        QVERIFY(queue.claim(1, currentTime() + day).empty());
    }

    void aPaymentLeasedAsItIsStoredOutlivesItsHolder_data() { leasesEndAndBodiesArePurged_data(); }
    void aPaymentLeasedAsItIsStoredOutlivesItsHolder() {
        QFETCH(Dialect, dialect);
        const TestDatabase database(dialect);
        const Workspace workspace(database.connection());
        workspace.prepare(Mode::Test);
        Inbox inbox(workspace);
        const Arrival payment{{.name = "charge.success", .markerId = "1"}, {"its body"}, Handling::Fulfill};
        const Arrival repeat{payment.event, payment.webhook, payment.handling};
        const Arrival other{{.name = "transfer.success", .markerId = "2"}, {"{}"}, Handling::Forward};
        const Moment storedAt = currentTime() - 1h;
        const auto receipts =
            inbox.store({&payment, &repeat, &other}, FirstAttempt::LeasedToCaller, storedAt);
        QCOMPARE(pluck(receipts, &Receipt::isNew), (std::vector{true, false, true}));
        QVERIFY(!receipts[1].lease && !receipts[2].lease);
        QCOMPARE(inbox.queue(Handling::Forward).claim(1).size(), 1U);
        const Lease first = receipts[0].lease.value_or(Lease());
        QCOMPARE(first.body, "its body");

        WorkQueue queue = inbox.queue(Handling::Fulfill);
        QVERIFY(queue.claim(1, storedAt + leaseLength - 1us).empty());
        queue.renew({first});
        QVERIFY(queue.claim(1).empty());
        const Lease second = queue.claim(1, currentTime() + leaseLength).at(0);
        QCOMPARE(queue.finish({{second, {WorkState::Waiting, "busy"}}}).size(), 1U);
        const InboxEvent waiting = inbox.get(EventId{first.id});
        queue.renew({first, second});
        QCOMPARE(inbox.get(waiting.id).progress.dueAt, waiting.progress.dueAt);

        const auto attempts = inbox.attemptsAt(waiting);
        QCOMPARE(pluck(attempts, &WorkAttempt::outcome), (std::vector<QString>{"", "busy"}));
        QCOMPARE(attempts[0].startedAt, storedAt);
    }
};

CHARGEONCE_SUITE(InboxTest)
#include "inbox_test.moc"

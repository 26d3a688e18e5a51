#include "app/sandbox/paystack_json.h"
#include "app/sandbox/webhook_log.h"
#include "models/replay/endpoint_health.h"
#include "models/replay/run_preview.h"
#include "models/replay/webhook_sender.h"
#include "tests/support/default_shop.h"
#include "tests/support/suite.h"

#include <mutex>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

/// An account that sends each event first to an analytics service, and then to the shop. Nothing listens at
/// either URL, and these tests send nothing to them.
struct TwoEndpoints : DefaultShop {
    std::map<TransactionId, PaystackEventId> shopsEvents;

    explicit TwoEndpoints(const QString& configured = "https://shop.example/paystack") {
        setup.profile.webhooks.endpoint = QUrl(configured);
        paystack.webhooks().setUrl(QUrl("https://analytics.example/in"), "WHK_other");
        paystack.webhooks().setUrl(QUrl("https://shop.example/paystack"), "WHK_shop");
    }

    Charge pay(int order, int shopsAnswer, int othersAnswer) {
        const Duration age = 3h - order * 1min;
        const QString email = fill("buyer%1@example.com", order);
        put(makeOrder(order, fill("ref%1", order), {OrderState::Open, price, age, email}));
        Charge charge = paystack.put(makeCharge(fill("ref%1", order), {.age = age, .email = email}));
        const QByteArray event = paystack_json::chargeSuccessEvent(charge);
        paystack.webhooks().record(event, *charge.paidAt, othersAnswer, {}, "WHK_other");
        shopsEvents[charge.id] =
            paystack.webhooks().record(event, *charge.paidAt, shopsAnswer, {}, "WHK_shop");
        return charge;
    }

    QString failing() const {
        Session session(setup);
        const auto failure = checkEndpoint(session);
        const auto alerts = session.alerts().list({.kind = FindingKind::EndpointFailing}, {}).rows;
        if (!alerts.empty()) {
            return alerts.front().finding.advice.verdict;
        }
        return failure ? failure->message() : QString();
    }

    EndpointRecord record() const {
        Session session(setup);
        return readEndpointRecord(session);
    }
};

} // namespace

class EndpointsTest : public QObject {
    Q_OBJECT

private slots:
    void onlyTheShopsOwnAnswersCount_data() {
        QTest::addColumn<QString>("configured");
        QTest::newRow("its public URL") << "https://shop.example/paystack";
        QTest::newRow("its inside address") << "http://127.0.0.1:1/paystack/";
    }
    void onlyTheShopsOwnAnswersCount() {
        QFETCH(QString, configured);
        TwoEndpoints shop(configured);
        for (int order = 1; order <= 4; ++order) {
            shop.pay(order, 200, 500);
        }
        QCOMPARE(shop.failing(), "");
        QVERIFY(shop.record().undelivered.events.empty());

        for (int order = 5; order <= 7; ++order) {
            shop.pay(order, 502, 200);
        }
        QCOMPARE(shop.failing(), "The shop is not accepting Paystack's webhooks.");
        QCOMPARE(shop.record().outages.at(0).events, 3);
        QCOMPARE(shop.record().outages.at(0).answers, "HTTP 502");

        shop.pay(8, 200, 500);
        QCOMPARE(shop.failing(), "");
    }

    void anEndpointThatMayBeTheShopsIsNamed() {
        TwoEndpoints shop("");
        for (int order = 1; order <= 3; ++order) {
            shop.pay(order, 502, 200);
        }
        VERIFY_CONTAINS(shop.failing(), "https://shop.example/paystack, which may be the shop's");
        VERIFY_CONTAINS(shop.record().caveat, "webhooks.endpoint");
    }

    void theShopsEventIsTheOneResent_data() {
        QTest::addColumn<int>("orders");
        QTest::newRow("looked up") << 2;
        QTest::newRow("listed") << 40;
    }
    void theShopsEventIsTheOneResent() {
        QFETCH(int, orders);
        TwoEndpoints shop;
        for (int order = 1; order <= orders; ++order) {
            shop.pay(order, 502, 200);
        }
        // The other endpoint's is both the first and the last of the payment's events.
        const Charge first = shop.paystack.find(Reference("ref1")).value();
        shop.paystack.webhooks().record(paystack_json::chargeSuccessEvent(first), *first.paidAt - 1s, 200, {},
                                        "WHK_other");
        Session session(shop.setup);
        const RunPreview preview = previewRun(session, {.period = Period{ago(4h), ago(0s)}}, {});
        QCOMPARE(std::ssize(preview.items), orders);
        for (const RunItem& item : preview.items) {
            QCOMPARE(item.event, shop.shopsEvents.at(shop.paystack.find(item.reference)->id));
        }
    }

    void noEventIsResentOnAGuess() {
        TwoEndpoints shop("http://127.0.0.1:1/elsewhere");
        const Charge charge = shop.pay(1, 502, 200);
        Session session(shop.setup);
        WebhookSender sender(session, false);
        const OutgoingWebhook webhook = sender.prepare(charge.id, {});
        QVERIFY(!sender.willResend(webhook));
        VERIFY_CONTAINS(sender.describe(webhook), "several URLs");
    }

    void anAccountWithASigningSecretMayGetEitherHeader() {
        std::mutex mutex;
        QStringList received;
        const HttpServer server([&](const ServerRequest& request) {
            const std::scoped_lock lock(mutex);
            received.append(fill("%1%2", request.header("x-paystack-signature").isEmpty() ? "" : "older",
                                 request.header("Paystack-Signature").isEmpty() ? "" : "timed"));
            return ServerResponse{200};
        });
        DefaultShop shop;
        Session session(shop.setup);
        WebhookLog& log = shop.paystack.webhooks();
        log.setUrl(server.url());
        const PaystackEventId event =
            log.record(R"({"event":"charge.success","data":{"id":1}})", ago(1h), 500);
        const auto last = [&] {
            const std::scoped_lock lock(mutex);
            return received.value(received.size() - 1);
        };
        using enum WebhookLog::Signatures;
        for (const auto& sent : {std::pair(Both, "oldertimed"), {OlderOnly, "older"}, {TimedOnly, "timed"}}) {
            log.setSigningSecret(Secret("whsec_simulated"), sent.first);
            WebhookHistory(session.paystack()).resend({event});
            QTRY_COMPARE(last(), sent.second);
        }
    }
};

CHARGEONCE_SUITE(EndpointsTest)
#include "endpoints_test.moc"

#include "models/paystack/webhook_event.h"
#include "models/paystack/webhook_signature.h"
#include "tests/gateway/rig.h"

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

const Secret key("sk_test_of_the_routing_test");
const QByteArray body = R"({"event":"charge.success","data":{"id":7}})";

QByteArray signatureLine(const Secret& signer, const QByteArray& content = body) {
    return "X-Paystack-Signature: " + webhookSignature(signer, content) + "\r\n";
}

} // namespace

class RoutingTest : public QObject {
    Q_OBJECT

private slots:
    void aSignedWebhookReachesTheShopOnAnyPath() {
        Rig rig;
        rig.setup.credentials.paystackKey = key;
        rig.setup.profile.checkout.isEnabled = true;
        const Gateway gateway(rig.setup);
        const QByteArray large = body + QByteArray(100'000, ' ');
        for (const QByteArray target :
             {"/?wc-api=Tbz_WC_Paystack_Webhook", "//hooks/../paystack", "/checkout"}) {
            for (const QByteArray& content : {body, large}) {
                QCOMPARE(ask(gateway.url(), "POST " + target, signatureLine(key, content), content).status,
                         201);
                QCOMPARE(rig.shop.last().body, content);
                QCOMPARE(rig.shop.last().header(signatureHeader), webhookSignature(key, content));
            }
        }
        QCOMPARE(ask(gateway.url(), "POST /hook?status=500", signatureLine(key), body).status, 500);
        QCOMPARE(rig.shop.runs(), 7);
    }

    void aBadSignatureEarnsNothing() {
        Rig rig;
        rig.setup.credentials.paystackKey = key;
        const Gateway gateway(rig.setup);
        for (const QByteArray& line : {signatureLine(Secret("sk_test_other")), signatureLine(key, "{}"),
                                       QByteArray("Paystack-Signature: t=1,v1=a:00\r\n")}) {
            QCOMPARE(ask(gateway.url(), "POST /hook", line, body).status, 400);
        }
        QCOMPARE(rig.shop.runs(), 0);
        QCOMPARE(post(gateway.url(), "/hook", "k", body, signatureLine(key)).body, "run 1");
        QVERIFY(post(gateway.url(), "/hook", "k", body, signatureLine(key)).isReplay());
    }

    void aTimedSignatureCountsWhileItIsFresh() {
        Rig rig;
        const Secret secret("whsec_of_the_routing_test");
        rig.setup.credentials = {.paystackKey = key, .webhookSecret = secret};
        const Gateway gateway(rig.setup);
        const auto statusAt = [&](Moment signedAt) {
            return ask(gateway.url(), "POST /hook",
                       "Paystack-Signature: " + timedWebhookSignature(secret, body, signedAt) + "\r\n", body)
                .status;
        };
        QCOMPARE(statusAt(currentTime()), 201);
        QCOMPARE(statusAt(currentTime() - 1h), 400);
    }

    void aGatewayThatCannotCheckASignatureLeavesItToTheShop() {
        for (const char* own : {"", "rk_test_restricted"}) {
            Rig rig;
            rig.setup.credentials.paystackKey = Secret(own);
            const Gateway gateway(rig.setup);
            QCOMPARE(ask(gateway.url(), "POST /hook", signatureLine(key), body).status, 201);
            QCOMPARE(ask(gateway.url(), "POST /hook", {}, body).status, 400);
        }
    }

    void checkoutAndCallbackAreTheShopsUnlessTheProfileAsks() {
        Rig rig;
        const auto pagesServedByTheShop = [&](const Setup& setup) {
            const Gateway gateway(setup);
            const int before = rig.shop.runs();
            post(gateway.url(), "/checkout", QByteArray::number(before));
            post(gateway.url(), "/checkout", QByteArray::number(before));
            ask(gateway.url(), "GET /callback?code=1");
            return rig.shop.runs() - before;
        };
        QCOMPARE(pagesServedByTheShop(rig.setup), 2);
        Setup withCheckout = rig.setup;
        withCheckout.profile.checkout.isEnabled = true;
        QCOMPARE(pagesServedByTheShop(withCheckout), 0);
        Setup withDelivery = rig.setup;
        withDelivery.profile.delivery.giveUpAfter = 1h;
        QCOMPARE(pagesServedByTheShop(withDelivery), 0);
    }
};

CHARGEONCE_SUITE(RoutingTest)
#include "routing_test.moc"

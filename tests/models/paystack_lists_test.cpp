#include "app/sandbox/paystack_json.h"
#include "app/sandbox/simulated_paystack.h"
#include "models/core/collections.h"
#include "models/paystack/reply_parser.h"
#include "models/paystack/webhook_history.h"
#include "tests/support/records.h"
#include "tests/support/suite.h"

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

PaystackClient clientOf(const SimulatedPaystack& paystack) {
    return {paystack.settings(), paystack.key(), std::make_shared<Pacer>(Mode::Test), Priority::Person};
}

Charge chargeWith(const QByteArray& members) {
    return parseCharge(R"({"id":1,"reference":"r","status":"success","amount":10000,"currency":"NGN",)"
                       R"("created_at":"2026-06-01T12:00:00Z",)" +
                       members + '}');
}

/// A page of a list of 600 charges, each with 140 KB of metadata.
ServerResponse heavyPage(const PaystackRequest& request) {
    constexpr int total = 600;
    const auto number = [&](const QString& name) {
        return request.parameters.contains(name) ? request.parameters.at(name).toInt() : 0;
    };
    const int rows = number("perPage");
    const int first = number("page") > 0 ? (number("page") - 1) * rows : number("next");
    const QByteArray metadata =
        paystack_json::object({{"cart", paystack_json::string(QString(140000, 'x'))}});
    QByteArrayList charges;
    for (int id = first + 1; id <= std::min(first + rows, total); ++id) {
        Charge charge = makeCharge(toText(id));
        charge.id = static_cast<TransactionId>(id);
        charges.append(R"({"metadata":)" + metadata + ',' + paystack_json::transaction(charge).mid(1));
    }
    const QString meta = number("page") > 0
                             ? fill(R"({"pageCount":%1})", (total + rows - 1) / rows)
                             : fill(R"({"next":%1})", first + rows < total ? toText(first + rows) : "null");
    return {200,
            {},
            R"({"status":true,"data":)" + paystack_json::array(charges) + R"(,"meta":)" + meta.toUtf8() +
                '}'};
}

} // namespace

class PaystackListsTest : public QObject {
    Q_OBJECT

private slots:
    void readsWhatKindOfPaymentAChargeIs() {
        QVERIFY(chargeWith(R"("metadata":{"invoice_action":"create"})").hasInvoiceAction);
        QVERIFY(chargeWith(R"("metadata":)" + paystack_json::string(R"({"invoice_action":"update"})"))
                    .hasInvoiceAction);
        QVERIFY(!chargeWith(R"("metadata":{"invoice_action":null})").hasInvoiceAction);
        QVERIFY(!chargeWith(R"("metadata":"{invoice_action}")").hasInvoiceAction);

        QVERIFY(!chargeWith(R"("plan":{},"plan_object":{"id":null})").hasPlan);
        QVERIFY(chargeWith(R"("plan":"PLN_1","plan_object":{})").hasPlan);
        QVERIFY(chargeWith(R"("plan_object":{"interval":"hourly"},"plan":null)").isPlanHourly);
        QVERIFY(!chargeWith(R"("plan":{"interval":"monthly"})").isPlanHourly);

        QVERIFY(chargeWith(R"("source":{"source":"pos","type":"offline"})").isOffline);
        QVERIFY(!chargeWith(R"("source":{"source":"offline","type":"api"})").isOffline);

        QCOMPARE(
            chargeWith(R"("split":{"formula":{"integration":80},"shares":{"integration":7860}})").shareMinor,
            7860);
        QCOMPARE(chargeWith(R"("split":{},"fees_split":)" + paystack_json::string(R"({"integration":0})"))
                     .shareMinor,
                 0);
        QCOMPARE(chargeWith(R"("fees_split":{"integration":"25"})").shareMinor, 25);
        QVERIFY(!chargeWith(R"("fees_split":7,"split":null)").shareMinor);
    }

    void aListShowsAllButThePlan() {
        SimulatedPaystack paystack;
        Charge charge = paystack.put(with(makeCharge("renewal"), [](Charge& each) {
            each.hasPlan = each.isPlanHourly = each.hasInvoiceAction = each.isOffline = true;
            each.shareMinor = 1000;
        }));
        auto client = clientOf(paystack);
        QCOMPARE(client.verify(charge.reference)->charge, charge);
        QCOMPARE(parseCharge(memberOf(paystack_json::chargeSuccessEvent(charge), "data")), charge);
        charge.hasPlan = charge.isPlanHourly = false;
        QCOMPARE(client.listCharges({}).charges, std::vector{charge});
    }

    void aRefundIsFoundWhenItsReferenceIsIgnored() {
        SimulatedPaystack paystack;
        paystack.setIgnoresRefundReferences(true);
        const Charge charge = paystack.put(makeCharge("order_1"));
        auto client = clientOf(paystack);
        QVERIFY(client.createRefund({charge.id, naira(1000), "co_refund_0"}));
        QVERIFY(paystack.find(charge.reference)->refunds.at(0).reference.isEmpty());
        QCOMPARE(client.findRefund(charge.id, "co_refund_0").value().amountMinor, 1000);
        QVERIFY(!client.findRefund(charge.id, "co_refund_1"));

        QVERIFY(client.createRefund({charge.id, naira(1000), "co_refund_0"}));
        paystack.advanceRefunds("processed");
        QCOMPARE(paystack.find(charge.reference)->status, "reversed");
        QCOMPARE(paystack.find(charge.reference)->held(), naira(price - 2000));
    }

    void anotherChargesRefundIsNotFound() {
        SimulatedPaystack paystack;
        const Charge other = paystack.put(makeCharge("other", {.refunded = 100}));
        const QByteArray row =
            paystack_json::refund(other.refunds.at(0), other, "ChargeOnce refund co_refund_0");
        paystack.intercept([&](const PaystackRequest& /*request*/) {
            return ServerResponse{200, {}, R"({"data":[)" + row + R"(],"meta":{"pageCount":1}})"};
        });
        QVERIFY(clientOf(paystack).findRefund(other.id, "co_refund_0"));
        QVERIFY(!clientOf(paystack).findRefund(TransactionId{1}, "co_refund_0"));
    }

    void aCheckoutLinkCanExpire() {
        SimulatedPaystack paystack;
        const QString url =
            clientOf(paystack)
                .initialize({Reference("order_1"), naira(price), normalEmail("a@example.com")})
                ->url;
        paystack.put(with(paystack.openLink(url).value(), [](Charge& charge) { charge.createdAt -= 2h; }));
        QVERIFY(paystack.openLink(url));
        paystack.setLinkLifetime(1h);
        QVERIFY(!paystack.openLink(url));
    }

    void aPageThatFailsOrDoesNotSayWhatFollowsEndsNoList() {
        SimulatedPaystack paystack;
        for (const char* body :
             {R"({"status":false,"message":"An error occurred","data":[]})",
              R"({"data":[],"meta":{"next":null,"page":1,"pageCount":1},"status":false})",
              R"({"status":true,"data":[]})", R"({"status":true,"data":[],"meta":null})",
              R"({"status":true,"data":[],"meta":{"perPage":50}})", R"({"status":false,"data":{}})"}) {
            paystack.intercept(
                [body](const PaystackRequest& /*request*/) { return ServerResponse{200, {}, body}; });
            auto client = clientOf(paystack);
            Charge charge = makeCharge("order_1");
            const std::vector<std::function<void()>> reads{
                [&] { client.listCharges({}); },
                [&] { client.listRefunds(ago(day)); },
                [&] { client.listDisputes(ago(day)); },
                [&] { client.listSettlements(ago(day)); },
                [&] { client.readSettledCharges(SettlementId{1}, [](const auto& /*page*/) {}); },
                [&] { client.addReturns(charge); },
                [&] { client.findRefund(charge.id, "co_refund_0"); },
                [&] { client.verify(charge.reference); },
                [&] { client.customerId(charge.email); },
                [&] { WebhookHistory(client).list({}, 10); },
                [&] { WebhookHistory(client).paymentOf(charge.id); }};
            for (const auto& read : reads) {
                QCOMPARE(failureOf(read).kind(), FailureKind::Unreachable);
            }
            QCOMPARE(failureOf([&] { WebhookHistory(client).resend({PaystackEventId("1")}); }).kind(),
                     FailureKind::OutcomeUnknown);
        }
    }

    void anEmptyPageBeforeTheLastEndsNoList() {
        SimulatedPaystack paystack;
        paystack.setPageCap(1);
        paystack.put(makeCharge("first", {.refunded = 100}));
        paystack.put(makeCharge("second", {.refunded = 100}));
        paystack.intercept([](const PaystackRequest& request) {
            const ServerResponse empty{
                200, {}, R"({"status":true,"data":[],"meta":{"page":1,"pageCount":2}})"};
            return request.parameters.at("page") == u"1" ? std::optional(empty) : std::nullopt;
        });
        QCOMPARE(clientOf(paystack).listRefunds(ago(9 * day)).size(), 1);
    }

    void aPageThatIsTooLongIsAskedForInParts() {
        SimulatedPaystack paystack;
        paystack.intercept(heavyPage);
        auto client = clientOf(paystack);
        std::vector<Charge> listed;
        ChargePage page;
        do {
            page = client.listCharges({}, page.nextCursor);
            append(listed, page.charges);
        } while (!page.nextCursor.isEmpty());
        QCOMPARE(distinct(listed, &Charge::id).size(), 600);
        QCOMPARE(paystack.requests().size(), 1 + 6);

        std::vector<Charge> settled;
        client.readSettledCharges(SettlementId{1}, [&](const auto& charges) { append(settled, charges); });
        QCOMPARE(settled, listed);
    }
};

CHARGEONCE_SUITE(PaystackListsTest)
#include "paystack_lists_test.moc"

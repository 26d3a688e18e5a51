#include "app/sandbox/simulated_paystack.h"
#include "models/paystack/paystack_client.h"
#include "models/paystack/reply_parser.h"
#include "models/paystack/webhook_event.h"
#include "tests/support/file_content.h"
#include "tests/support/suite.h"

#include <QDir>
#include <QJsonDocument>
#include <QJsonObject>
#include <QMessageAuthenticationCode>

#include <atomic>
#include <latch>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

const Moment noon = *parseUtcMoment("2026-06-01T12:00:00Z");

Charge paidCharge(const QString& reference, Moment at = noon) {
    return {.reference = Reference(reference),
            .status = "success",
            .amount = {40333, Currency::naira()},
            .requestedMinor = 30050,
            .feesMinor = 10283,
            .createdAt = at,
            .paidAt = at + 30s,
            .email = normalEmail("a+b@example.com"),
            .customerName = "Test Customer",
            .channel = "card",
            .cardBrand = "visa",
            .last4 = "4081",
            .cardSignature = "SIG_1",
            .gatewayResponse = "Successful"};
}

PaystackClient clientOf(const SimulatedPaystack& paystack) {
    return {paystack.settings(), paystack.key(), std::make_shared<Pacer>(Mode::Test), Priority::Person};
}

std::vector<Charge> listAll(PaystackClient& client, const ChargeQuery& query) {
    std::vector<Charge> charges;
    ChargePage page;
    do {
        page = client.listCharges(query, page.nextCursor);
        charges.insert(charges.end(), page.charges.begin(), page.charges.end());
    } while (!page.nextCursor.isEmpty());
    return charges;
}

/// Paystack's published samples are not ours to ship, so they are read from beside the source tree.
QDir samples(const QString& folder) {
    return {qEnvironmentVariable("CHARGEONCE_PAYSTACK_SAMPLES", CHARGEONCE_SOURCE_DIR "/../shared/paystack") +
            '/' + folder};
}
constexpr auto noSamples = "Paystack's samples are absent. Name their folder in CHARGEONCE_PAYSTACK_SAMPLES.";

} // namespace

class PaystackTest : public QObject {
    Q_OBJECT

private slots:
    void aPostIsSentOnceWhenTheServerHangsUp() {
        std::atomic<int> posts = 0;
        const HttpServer server([&](const ServerRequest& request) -> std::optional<ServerResponse> {
            posts += request.method == "POST" ? 1 : 0;
            return request.method == "POST" ? std::nullopt : std::optional(ServerResponse{200});
        });
        HttpClient client;
        for (const QByteArray body : {"refund", ""}) {
            QCOMPARE(client.send({server.url()}).status, 200); // Leaves a connection open for reuse.
            QCOMPARE(failureOf([&] { client.send({.url = server.url(), .body = body}); }).kind(),
                     FailureKind::OutcomeUnknown);
        }
        QCOMPARE(posts, 2);
    }

    void aRedirectIsNotFollowed() {
        std::atomic<int> requests = 0;
        const HttpServer server([&](const ServerRequest& /*request*/) {
            ++requests;
            return ServerResponse{307, {{"Location", "/elsewhere"}}};
        });
        QCOMPARE(HttpClient().send({.url = server.url(), .body = "x"}).header("location"), "/elsewhere");
        QCOMPARE(requests, 1);
    }

    void aSilentServerMeetsTheDeadlineOrTheCancellation() {
        std::latch testIsOver(1);
        std::stop_source stop;
        const HttpServer server([&](const ServerRequest& request) {
            if (request.path == "/cancel") {
                stop.request_stop();
            }
            testIsOver.wait();
            return ServerResponse{200};
        });
        const auto release = qScopeGuard([&] { testIsOver.count_down(); });
        QCOMPARE(failureOf([&] { HttpClient().send({.url = server.url(), .deadline = 100ms}); }).kind(),
                 FailureKind::Unreachable);
        Cancellation cancellation;
        cancellation.follow(stop.get_token());
        QCOMPARE(failureOf([&] { HttpClient(cancellation).send({server.url("/cancel")}); }).kind(),
                 FailureKind::Cancelled);
    }

    void backgroundWorkKeepsToAQuarterOfTheLimit() {
        Pacer pacer(Mode::Test);
        Pacer::Instant now = Pacer::Instant() + 1h;
        const auto burst = [&] {
            int sent = 0;
            while (pacer.reserve(Endpoint::General, Priority::Background, now) == 0s) {
                ++sent;
            }
            return sent;
        };
        QCOMPARE(burst(), 25);
        QCOMPARE(pacer.reserve(Endpoint::Verify, Priority::Person, now), 0s);
        now += 59s;
        QCOMPARE(burst(), 0);
        now += 1s;
        pacer.observe(Endpoint::General, {.limit = 400, .remaining = 399}, now);
        QCOMPARE(burst(), 100);

        now += 1min;
        pacer.observe(Endpoint::General, {.limit = 400, .remaining = 10, .reset = 20s}, now);
        QCOMPARE(pacer.reserve(Endpoint::General, Priority::Background, now), 20s);
        QCOMPARE(pacer.reserve(Endpoint::General, Priority::Person, now), 0s);
        pacer.observe(Endpoint::General, {.reset = 7s, .wasRefused = true}, now);
        QCOMPARE(pacer.reserve(Endpoint::General, Priority::Person, now), 7s);
    }

    void chargesComeBackExactly() {
        SimulatedPaystack paystack;
        auto client = clientOf(paystack);
        std::uint64_t id = std::numeric_limits<std::uint64_t>::max();
        // The simulation writes metadata in another shape for each id.
        for (const char* reference : {"order_1", "a/b?c#d e+f%20", "..", "ọ̀rẹ́\"", "5", "6", "7", "8"}) {
            Charge charge = paidCharge(reference);
            charge.id = TransactionId{id--};
            charge.metadataOrderId = OrderId(charge.reference.text().size() > 1 ? "A\"1" : "");
            charge.hasPlan = id % 2 == 0;
            charge = paystack.put(charge);
            const auto verified = client.verify(charge.reference);
            QVERIFY2(verified && verified->charge == charge, reference);
            QCOMPARE(client.fetch(charge.id)->charge, charge);
            QVERIFY(verified->json.contains("AUTH_3"));
            QVERIFY(!masked(verified->json).contains("AUTH_3"));
        }
        QVERIFY(!client.verify(Reference("ORDER_1")));
        QVERIFY(!client.fetch(TransactionId{1}));
    }

    void followsPagesWhateverTheirSize() {
        SimulatedPaystack paystack;
        paystack.setPageCap(3);
        std::vector<Charge> made;
        for (int number = 0; number < 10; ++number) {
            Charge charge = paidCharge(toText(number), noon + number / 2 * 1h);
            charge.status = number == 4 ? "failed" : "success";
            charge.email = number == 7 ? normalEmail("other@example.com") : charge.email;
            made.insert(made.begin(), paystack.put(charge));
        }
        auto client = clientOf(paystack);
        QCOMPARE(listAll(client, {}), made);
        QCOMPARE(paystack.requests().size(), 4);
        QCOMPARE(listAll(client, {.created = Period{noon + 1h, noon + 150min}}).size(), 4);
        QCOMPARE(listAll(client, {.status = "failed"}).size(), 1);
        QCOMPARE(listAll(client, {.customerId = *client.customerId(made[0].email)}).size(), 9);
        QVERIFY(!client.customerId(normalEmail("nobody@example.com")));
    }

    void readsRefundsAndDisputes() {
        SimulatedPaystack paystack;
        paystack.setPageCap(2);
        Charge charge = paidCharge("returned");
        for (int number = 0; number < 5; ++number) {
            charge.refunds.push_back(
                {.amountMinor = 100, .status = "processed", .createdAt = noon + number * 1h});
        }
        charge.disputes.push_back(
            {.amountMinor = 50, .status = "pending", .createdAt = noon + 2h, .dueAt = noon + 48h});
        charge = paystack.put(charge);
        Charge untouched = paystack.put(paidCharge("untouched"));

        auto client = clientOf(paystack);
        QCOMPARE(client.listRefunds(noon + 90min).size(), 3);
        QCOMPARE(client.listDisputes(noon), charge.disputes);
        Charge read = client.verify(charge.reference)->charge;
        client.addReturns(read);
        QVERIFY(std::ranges::is_permutation(read.refunds, charge.refunds));
        QCOMPARE(read.disputes, charge.disputes);
        client.addReturns(untouched);
        QVERIFY(untouched.refunds.empty() && untouched.disputes.empty());
    }

    void waitsOutARateLimit() {
        SimulatedPaystack paystack;
        const Charge charge = paystack.put(paidCharge("r"));
        paystack.setRateLimit(0, 1s);
        paystack.intercept([&](const PaystackRequest& /*request*/) {
            if (!paystack.requests().empty()) {
                paystack.setRateLimit(100);
            }
            return std::nullopt;
        });
        QCOMPARE(clientOf(paystack).verify(charge.reference)->charge, charge);
        QCOMPARE(paystack.requests().size(), 2);
        QCOMPARE(paystack.requests().front().status, 429);
    }

    void anErrorIsNeverReadAsNotFound() {
        SimulatedPaystack paystack;
        auto client = clientOf(paystack);
        paystack.setOutage(true);
        const Failure outage = failureOf([&] { client.verify(Reference("r")); });
        QCOMPARE(outage.kind(), FailureKind::Unreachable);
        VERIFY_CONTAINS(outage.message(), "502");
        QVERIFY(!outage.message().contains('<'));

        for (const ServerResponse& odd :
             std::vector<ServerResponse>{{404, {}, "<html>Not found</html>"},
                                         {200, {}, "<html>Sign in</html>"},
                                         {200, {}, ""},
                                         {200, {}, R"({"status":true,"data":null})"},
                                         {200, {}, R"({"status":true,"data":[{"id":1)"},
                                         {200, {}, R"({"status":false,"message":"No"})"}}) {
            paystack.intercept([odd](const PaystackRequest& /*request*/) { return odd; });
            QCOMPARE(failureOf([&] { client.verify(Reference("r")); }).kind(), FailureKind::Unreachable);
            QCOMPARE(failureOf([&] { client.listCharges({}); }).kind(), FailureKind::Unreachable);
            QCOMPARE(failureOf([&] { client.listRefunds(noon); }).kind(), FailureKind::Unreachable);
        }
    }

    void aWrongKeyIsNamedAndNotRepeated() {
        const SimulatedPaystack paystack;
        const SimulatedPaystack other;
        const SimulatedPaystack live(Mode::Live);
        for (const Secret& key : {other.key(), live.key()}) {
            const Failure failure = failureOf([&] {
                PaystackClient(paystack.settings(), key, std::make_shared<Pacer>(Mode::Test),
                               Priority::Person)
                    .testKey();
            });
            QCOMPARE(failure.kind(), FailureKind::Invalid);
            VERIFY_CONTAINS(failure.message(), "key");
            QVERIFY(!failure.message().contains(key.reveal()));
        }
        QCOMPARE(paystack.requests().size(), 1); // The key of the other mode never left.
    }

    void signsRawBytesAndTellsEventsApart() {
        const QByteArray body = "{ \"event\":\"charge.dispute.create\", \"data\":{\"id\":7} }\n";
        QCOMPARE(webhookSignature(Secret("sk_test_x"), body),
                 QMessageAuthenticationCode::hash(body, "sk_test_x", QCryptographicHash::Sha512).toHex());
        QVERIFY(parseWebhookEvent(body).markerId !=
                parseWebhookEvent(QByteArray(body).replace("create", "remind")).markerId);
        for (const char* wrong :
             {"", "[]", "{}", "<html>", R"({"event":"charge.success","data":{"id":1}})"}) {
            QVERIFY2(!attempt([&] { return parseWebhookEvent(wrong); }), wrong);
        }
    }

    void everyWebhookSampleParses() {
        const QFileInfoList files = samples("webhooks").entryInfoList({"*.json"});
        if (files.isEmpty()) {
            QSKIP(noSamples);
        }
        for (const QFileInfo& file : files) {
            const QByteArray body = contentOf(file.filePath());
            const auto event = attempt([&] { return parseWebhookEvent(body); });
            QVERIFY2(event, qPrintable(file.fileName()));
            QVERIFY(!event->markerId.isEmpty() && event->markerId.size() <= 50);
            const QJsonObject expected = QJsonDocument::fromJson(body).object();
            QCOMPARE(event->name, expected["event"].toString());
            QCOMPARE(event->charge.has_value(), event->name == u"charge.success");
            if (event->charge) {
                QCOMPARE(event->markerId, expected["data"]["id"].toVariant().toString());
                QCOMPARE(event->charge->amount.minor, expected["data"]["amount"].toVariant().toLongLong());
                QCOMPARE(event->charge->amount.currency.code(), expected["data"]["currency"].toString());
            }
        }
    }

    void everyResponseSampleThatWeAskForParses() {
        const QDir folder = samples("responses");
        if (!folder.exists()) {
            QSKIP(noSamples);
        }
        const auto reply = [&](const QString& name) {
            return memberOf(memberOf(contentOf(folder.filePath(name + ".json")), "200"), "data");
        };
        for (const char* name : {"transactions-verify", "transactions-fetch"}) {
            QCOMPARE(parseCharge(memberOf(reply(name), "data")).credited().minor, 30050);
        }
        for (const char* name : {"transactions-list", "settlements-transactions"}) {
            QVERIFY(!parseChargeList(reply(name)).records.empty());
        }
        QCOMPARE(parseChargeList(reply("transactions-list")).paging.nextCursor,
                 "dW5kZWZpbmVkOjQwMTM3MDk2MzU=");
        const auto settlements = parseSettlementList(reply("settlements-list")).records;
        QCOMPARE(settlements.size(), 15);
        for (const Settlement& settlement : settlements) {
            QCOMPARE(settlement.paidOut, settlement.processed - settlement.fees - settlement.deductions);
        }
        const Charge settled = parseChargeList(reply("settlements-transactions")).records.at(0);
        QCOMPARE(settlements.at(1).id, SettlementId{2856168});
        QCOMPARE(settlements.at(1).paidOut.minor, settled.amount.minor - *settled.feesMinor);
        QCOMPARE(isoText(settlements.at(1).settledAt), "2022-09-02T00:00:00.000Z");
        QVERIFY(settlements.at(1).isPaid() && !settlements.at(7).isPaid());
        QCOMPARE(parseRefundList(reply("refunds-list")).records.at(0).transaction, TransactionId{1641});
        QCOMPARE(parseDisputeList(reply("disputes-list")).records.at(0).transaction, TransactionId{5991760});
        QCOMPARE(parseError(contentOf(folder.filePath("error-sample.json")))->code, "missing_params");
    }
};

CHARGEONCE_SUITE(PaystackTest)
#include "paystack_test.moc"

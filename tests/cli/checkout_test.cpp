#include "app/sandbox/paystack_json.h"
#include "models/checkout/checkout_store.h"
#include "models/checkout/customer_job.h"
#include "models/delivery/signing.h"
#include "models/paystack/reply_parser.h"
#include "models/workspace/hand_ties.h"
#include "tests/cli/served_shop.h"
#include "tests/support/suite.h"

#include <QScopeGuard>

#include <future>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

constexpr auto initializePath = "/transaction/initialize";

int initializeCalls(const ServedShop& shop) {
    return static_cast<int>(
        std::ranges::count(shop.paystack.requests(), initializePath, &PaystackRequest::path));
}

QByteArray referenceIn(const HttpResponse& response) {
    return response.status == 200 ? memberOf(response.body, "reference") : response.body;
}

Charge setStatus(ServedShop& shop, const char* reference, const char* status) {
    Charge charge = shop.paystack.find(Reference(reference)).value();
    charge.status = status;
    return shop.paystack.put(charge);
}

} // namespace

class CheckoutTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { addDialectRows({Dialect::Sqlite, Dialect::Postgres}); }

    void clicksInTwoProcessesShareOneLink() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        shop.addOrder(1, "pending");
        shop.paystack.setLatency(200ms);
        const std::array gateways{shop.serve(), shop.serve()};
        std::vector<HttpResponse> answers(12);
        atOnce(12, [&](int index) { answers[index] = gateways.at(index % 2)->checkout(1); });
        answers.push_back(gateways[0]->checkout(1));
        for (const HttpResponse& answer : answers) {
            QCOMPARE(referenceIn(answer), "order_1");
            QCOMPARE(answer.body, answers.front().body);
        }
        QCOMPARE(initializeCalls(shop), 1);
        QCOMPARE(shop.paystack.find(Reference("order_1"))->amount.minor, 500'000);

        const QByteArray token = checkoutToken(shop.secrets, OrderId("1"), currentTime() + 1h);
        const HttpResponse form = gateways[1]->send("/checkout", "token=" + token);
        QCOMPARE(form.status, 303);
        QCOMPARE(form.header("location"), memberOf(answers.front().body, "authorization_url"));

        const Charge paid = setStatus(shop, "order_1", "success");
        VERIFY_CONTAINS(gateways[0]->checkout(1).body, "Already paid");
        QCOMPARE(shop.statusOf(1), "fulfilled");
        QCOMPARE(gateways[1]->webhook(paystack_json::chargeSuccessEvent(paid)), 200);
        QTRY_COMPARE_WITH_TIMEOUT(shop.endpoint.count(), 1, 30'000);
        QCOMPARE(gateways[0]->checkout(1).status, 409);
        QCOMPARE(initializeCalls(shop), 1);
    }

    void opensAnotherOnlyOnceTheEarlierOnesAreUnpaid() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        shop.addOrder(1, "pending");
        const auto gateway = shop.serve();
        QCOMPARE(referenceIn(gateway->checkout(1)), "order_1");
        shop.database.connection().execute("UPDATE orders SET amount = 600000");

        shop.paystack.setOutage(true);
        QCOMPARE(gateway->checkout(1).status, 503);
        shop.paystack.setOutage(false);
        setStatus(shop, "order_1", "ongoing");
        VERIFY_CONTAINS(gateway->checkout(1).body, "under way");
        QCOMPARE(initializeCalls(shop), 1);

        setStatus(shop, "order_1", "failed");
        QCOMPARE(referenceIn(gateway->checkout(1)), "order_1_2");
        QCOMPARE(shop.paystack.find(Reference("order_1_2"))->amount.minor, 600'000);
        setStatus(shop, "order_1", "success");
        VERIFY_CONTAINS(gateway->checkout(1).body, "1,000.00 is still due");
    }

    void servesOnlyALinkThatCanPayThisOrder() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        shop.addOrder(1, "pending");
        shop.paystack.put(makeCharge("order_1", {.email = "another-shops@example.com"}));
        const auto gateway = shop.serve();
        const auto linkAfter = [&](const char* change) {
            shop.execute(fill("UPDATE orders SET %1", change));
            return referenceIn(gateway->checkout(1));
        };
        QCOMPARE(linkAfter("amount = 500000"), "order_1_2");
        QCOMPARE(linkAfter("amount = 600000"), "order_1_3");
        QCOMPARE(linkAfter("amount = 500000"), "order_1_2");
        QCOMPARE(linkAfter("customer_email = 'corrected@example.com'"), "order_1_2");
        setStatus(shop, "order_1_2", "reversed");
        QCOMPARE(referenceIn(gateway->checkout(1)), "order_1_4");
    }

    void aLinkThatMayHaveExpiredIsReplacedUnlessSomeoneIsPayingAtIt() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        shop.addOrder(1, "pending");
        shop.execute("UPDATE orders SET paystack_reference = NULL");
        shop.paystack.setLinkLifetime(10min);
        const auto gateway = shop.serve();
        const auto linkAfter = [&](Duration wait) {
            Connection& connection = shop.database.connection();
            connection.execute(Workspace(connection).sql("UPDATE @checkouts SET started_at = started_at - ?"),
                               {wait.count()});
            return referenceIn(gateway->checkout(1));
        };
        QCOMPARE(linkAfter(0min), "order_1");
        QCOMPARE(linkAfter(5min), "order_1");
        setStatus(shop, "order_1", "ongoing");
        QCOMPARE(linkAfter(6min), "order_1");
        setStatus(shop, "order_1", "abandoned");
        shop.paystack.setOutage(true);
        QCOMPARE(linkAfter(0min), "order_1");
        shop.paystack.setOutage(false);
        QCOMPARE(linkAfter(0min), "order_1_2");
        setStatus(shop, "order_1_2", "failed");
        QCOMPARE(linkAfter(0min), "order_1_3");
        // The first link had not expired after all.
        setStatus(shop, "order_1", "success");
        VERIFY_CONTAINS(linkAfter(0min), "Already paid");
    }

    void aTieByHandPaysForTheOrder() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        shop.addOrder(1, "pending");
        const Charge transfer = shop.paystack.put(makeCharge("transfer", {.email = "aunt@example.com"}));
        QVERIFY(HandTieStore(Workspace(shop.database.connection()))
                    .add({transfer.id, transfer.reference, OrderId("1")}));
        VERIFY_CONTAINS(shop.serve()->checkout(1).body, "Already paid");
        QCOMPARE(initializeCalls(shop), 0);
        QCOMPARE(shop.statusOf(1), "fulfilled");
    }

    void clicksWhileInitializeFailsMakeFewCallsEach() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        shop.addOrder(1, "pending");
        const auto gateway = shop.serve();
        shop.paystack.dropReplies(60);
        for (int click = 0; click < 60; ++click) {
            shop.paystack.clearRequests();
            QCOMPARE(gateway->checkout(1).status, 503);
            QVERIFY(shop.paystack.requests().size() <= 4);
        }
        QCOMPARE(referenceIn(gateway->checkout(1)), "order_1_61");
    }

    void slowCheckoutsHoldUpNoOther() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        constexpr int slowOrders = 6;
        for (int id = 0; id <= slowOrders; ++id) {
            shop.addOrder(id, "pending");
        }
        const auto gateway = shop.serve();
        QCOMPARE(referenceIn(gateway->checkout(0)), "order_0");
        std::promise<void> release;
        const auto stalled = std::make_shared<std::atomic<int>>();
        shop.paystack.intercept(
            [stalled, released = release.get_future().share()](const PaystackRequest& request) {
                if (request.path == initializePath) {
                    ++*stalled;
                    released.wait();
                }
                return std::nullopt;
            });
        std::vector<std::future<HttpResponse>> tabs;
        {
            const auto whenDone = qScopeGuard([&] { release.set_value(); });
            for (int tab = 0; tab < slowOrders * 5; ++tab) {
                tabs.push_back(std::async(std::launch::async,
                                          [&, tab] { return gateway->checkout(1 + (tab % slowOrders)); }));
            }
            AWAIT(*stalled == slowOrders);
            QCOMPARE(referenceIn(gateway->checkout(0)), "order_0");
        }
        for (auto& tab : tabs) {
            QCOMPARE(tab.get().status, 200);
        }
        QCOMPARE(initializeCalls(shop), 1 + slowOrders);
    }

    void aCallbackCallsNoShortOrderPaidAndNoPaidOrderFailed() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        shop.configure("[checkout]\n");
        const auto gateway = shop.serve();
        QCOMPARE(gateway->webhook(shop.sell(1)), 200);
        Session(shop.setup()).charges().save({shop.paystack.find(Reference("ref1")).value()}, currentTime());
        shop.paystack.put(with(CliShop::chargeFor(1), [](Charge& declined) {
            declined.reference = Reference("declined");
            declined.status = "failed";
        }));
        VERIFY_CONTAINS(gateway->send("/callback?reference=declined").body, "do not pay again");
        VERIFY_CONTAINS(gateway->send("/callback?reference=ref1").body, "was received");
        shop.execute("UPDATE orders SET amount = 700000");
        VERIFY_CONTAINS(gateway->send("/callback?reference=ref1").body, "being confirmed");
    }

    void recoversFromLostAndRefusedCalls() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        for (int id = 1; id <= 4; ++id) {
            shop.addOrder(id, "pending");
        }
        const auto gateway = shop.serve();
        const auto answerInitialize = [&](const ServerResponse& response) {
            shop.paystack.intercept([response](const PaystackRequest& request) {
                return request.path == initializePath ? std::optional(response) : std::nullopt;
            });
        };
        answerInitialize({504, {}, "<html>"});
        QCOMPARE(gateway->checkout(1).status, 503);
        QCOMPARE(initializeCalls(shop), 1);
        answerInitialize(paystackError(400, "Currency not supported", "unsupported_currency"));
        QCOMPARE(gateway->checkout(2).status, 503);
        shop.paystack.intercept({});
        QCOMPARE(referenceIn(gateway->checkout(1)), "order_1_2");
        QCOMPARE(referenceIn(gateway->checkout(2)), "order_2");

        // A process died between its claim and Paystack's reply.
        QVERIFY(CheckoutStore(Workspace(shop.database.connection()))
                    .claim({OrderId("3"), 1, Reference("order_3"), naira(price),
                            normalEmail("customer3@example.com"), currentTime() - 1min}));
        QCOMPARE(referenceIn(gateway->checkout(3)), "order_3_2");

        Charge shopsOwn = CliShop::chargeFor(4);
        shopsOwn.reference = Reference("order_4");
        shop.paystack.put(shopsOwn);
        VERIFY_CONTAINS(gateway->checkout(4).body, "Already paid");
    }

    void refusesWhatTheShopDidNotSignOrCannotCharge() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        shop.addOrder(1, "pending");
        shop.addOrder(2, "cancelled");
        shop.addSale(3, "pending");
        const auto gateway = shop.serve();
        const auto statusWith = [&](const QByteArray& token) {
            return gateway->send("/checkout", fill(R"({"token":"%1"})", QString(token)).toUtf8()).status;
        };
        QCOMPARE(statusWith(""), 401);
        QCOMPARE(statusWith('1' + checkoutToken(shop.secrets, OrderId("2"), currentTime() + 1h).mid(1)), 401);
        QCOMPARE(statusWith(checkoutToken(shop.secrets, OrderId("1"), currentTime() - 1s)), 401);
        QCOMPARE(gateway->send("/checkout", "not json").status, 401);
        QCOMPARE(gateway->checkout(9).status, 404);
        QCOMPARE(gateway->checkout(2).status, 409);
        VERIFY_CONTAINS(gateway->checkout(3).body, "Already paid");
        shop.database.connection().execute("UPDATE orders SET customer_email = NULL");
        QCOMPARE(gateway->checkout(1).status, 422);

        Setup guessing = shop.setup();
        guessing.profile.orders.amountUnit.reset();
        VERIFY_CONTAINS(checkoutJob(guessing, {}).error().body, "amount_unit");
        QCOMPARE(initializeCalls(shop), 0);
    }

    void callbackTellsOnlyTheBrowserThatOpenedTheCheckout() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        shop.addOrder(1, "pending");
        shop.addOrder(2, "pending");
        const auto gateway = shop.serve();
        const QByteArray cookie = gateway->checkout(1).header("set-cookie");
        VERIFY_CONTAINS(cookie, "Path=/callback");
        gateway->checkout(2);
        setStatus(shop, "order_1", "success");
        const auto told = [&](int order, const QByteArray& cookies) {
            return gateway->send(fill("/callback?reference=order_%1", order), {}, {"Cookie: " + cookies})
                .body;
        };
        const QByteArray own = "a=b; " + cookie.split(';').front();
        VERIFY_CONTAINS(told(1, "a=b"), "being confirmed");
        QCOMPARE(shop.statusOf(1), "fulfilled");
        QCOMPARE(told(2, own), told(1, "a=b"));
        QCOMPARE(told(3, own), told(1, "a=b"));
        VERIFY_CONTAINS(told(1, own), "was received");
    }

    void callbackVerifiesFulfillsAndRedirects() {
        QFETCH_GLOBAL(Dialect, dialect);
        ServedShop shop(dialect);
        const QString pages = "[checkout]\nsuccess_url = \"https://shop.example/thanks?a=b\"\n"
                              "failure_url = \"https://shop.example/cart\"\n";
        shop.sell(1);
        shop.configure(pages);
        const QByteArray thanks = "https://shop.example/thanks?a=b&reference=ref1&status=paid";
        QCOMPARE(shop.serve()->send("/callback?reference=ref1").header("location"), thanks);
        QCOMPARE(shop.statusOf(1), "pending");

        shop.configure(shop.deliveryUrlLine() + pages);
        const auto gateway = shop.serve();
        QCOMPARE(gateway->send("/callback?trxref=ref1&next=https://other.example").header("location"),
                 thanks);
        QCOMPARE(shop.statusOf(1), "fulfilled");
        QTRY_COMPARE_WITH_TIMEOUT(shop.endpoint.count(), 1, 30'000);
        QCOMPARE(gateway->send("/callback?reference=a%26b%0D%0A").header("location"),
                 "https://shop.example/cart?reference=a%26b%0D%0A&status=failed");
        QCOMPARE(gateway->send("/callback").status, 400);

        shop.addOrder(2, "pending");
        Charge refunded = CliShop::chargeFor(2);
        refunded.refunds = {{.amountMinor = 500'000, .status = "pending", .createdAt = currentTime()}};
        shop.paystack.put(refunded);
        VERIFY_CONTAINS(gateway->send("/callback?reference=ref2").body, "do not pay again");
        QCOMPARE(shop.statusOf(2), "pending");
    }
};

CHARGEONCE_SUITE(CheckoutTest)
#include "checkout_test.moc"

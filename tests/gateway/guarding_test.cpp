#include "app/gateway/route_table.h"
#include "models/keys/key_reports.h"
#include "models/keys/open_key_store.h"
#include "tests/gateway/rig.h"

using namespace chargeonce;
using namespace chargeonce::test;

class GuardingTest : public QObject {
    Q_OBJECT

private slots:
    void followsTheKeyTable_data() { addStoreRows(); }
    void followsTheKeyTable() {
        QFETCH(QString, store);
        Rig rig(store);
        const Gateway gateway(rig.setup);
        const QUrl url = gateway.url();
        QCOMPARE(ask(url, "POST " + rig.path).status, 400);
        QCOMPARE(ask(url, "PATCH " + rig.path).header("Content-Type"), "application/problem+json");
        QCOMPARE(post(url, rig.path, QByteArray(256, 'k')).status, 400);
        QCOMPARE(post(url, rig.path, "deep", QByteArray(65, '[') + QByteArray(65, ']')).status, 400);
        QCOMPARE(rig.shop.runs(), 0);

        const QByteArray body = R"({"a":1,"b":2})";
        const Reply first = post(url, rig.path, "k", body);
        QCOMPARE(first.status, 201);
        QCOMPARE(first.header("Set-Cookie"), "a=1, b=2");
        QVERIFY(!first.isReplay());
        QCOMPARE(rig.shop.last().header("Idempotency-Key"), "k");
        const Reply second = post(url, rig.path, "\"k\"", R"({ "b": 2, "a": 1 })");
        QVERIFY(second.isReplay());
        QCOMPARE(second.status, 201);
        QCOMPARE(second.body, first.body);
        QCOMPARE(second.header("X-Shop"), "yes");
        QCOMPARE(second.header("Set-Cookie"), "");
        QCOMPARE(post(url, rig.path, "k", R"({"a":1,"b":3})").status, 422);
        QCOMPARE(post(url, rig.path + "?x=1", "k", body).status, 422);
        QCOMPARE(post(url, rig.path, "k", body, "Authorization: other\r\n").status, 422);
        QCOMPARE(rig.shop.runs(), 1);

        QCOMPARE(post(url, rig.path + "?status=429", "turned").body, "run 2");
        QCOMPARE(post(url, rig.path + "?status=429", "turned").body, "run 3");
        QCOMPARE(post(url, rig.path + "?status=500", "broke").body, "run 4");
        QCOMPARE(post(url, rig.path + "?status=500", "broke").body, "run 4");
        QCOMPARE(rig.key("broke")->storedState, KeyState::Failed);
        QCOMPARE(post(url, rig.path + "?drop", "lost").status, 504);
        const Reply conflict = post(url, rig.path + "?drop", "lost");
        QCOMPARE(conflict.status, 409);
        QVERIFY(!conflict.header("Retry-After").isEmpty());
        QCOMPARE(post(url, rig.path + "?bytes=3000000", "large").body, QByteArray(3000000, 'x'));
        QCOMPARE(post(url, rig.path + "?bytes=3000000", "large").status, 410);
        QCOMPARE(rig.shop.runs(), 6);
    }

    void runsAnExpiredKeyAgain_data() { addStoreRows(); }
    void runsAnExpiredKeyAgain() {
        QFETCH(QString, store);
        Rig rig(store);
        rig.setup.profile.gateway.routes = {{.path = rig.path, .ttl = 300ms}};
        const Gateway gateway(rig.setup);
        QCOMPARE(post(gateway.url(), rig.path, "k").body, "run 1");
        QCOMPARE(post(gateway.url(), "/other" + rig.path, "k").body, "run 2");
        QTRY_VERIFY(post(gateway.url(), rig.path, "k").body != "run 1");
        QCOMPARE(rig.shop.last().path, rig.path);
        QCOMPARE(post(gateway.url(), "/other" + rig.path, "k").body, "run 2");
    }

    void aKeyDoesNotExpireWhileItRuns_data() { addStoreRows(); }
    void aKeyDoesNotExpireWhileItRuns() {
        QFETCH(QString, store);
        Rig rig(store);
        rig.setup.profile.gateway.routes = {{.path = rig.path, .ttl = 300ms}};
        const Gateway gateway(rig.setup);
        auto first = postLater(gateway.url(), rig.path + "?hold", "k");
        QTRY_COMPARE(rig.shop.runs(), 1);
        QCOMPARE(post(gateway.url(), rig.path + "?hold", "k").status, 409);
        rig.shop.release();
        QCOMPARE(first.get().body, "run 1");
        QCOMPARE(rig.shop.runs(), 1);
    }

    void runsAKeyThatNeverReachedTheUpstream() {
        Rig rig;
        Setup broken = rig.setup;
        broken.profile.gateway.upstream = CountingShop().url();
        QCOMPARE(post(Gateway(broken).url(), rig.path, "k").status, 502);
        QCOMPARE(post(Gateway(rig.setup).url(), rig.path, "k").body, "run 1");
    }

    void leavesATimedOutKeyPendingUnlessItsRouteIsSafe() {
        Rig rig;
        rig.setup.profile.gateway.upstreamTimeout = 1s;
        rig.setup.profile.gateway.routes = {{.path = "/safe", .isSafeToRerun = true}};
        const Gateway gateway(rig.setup);
        QCOMPARE(post(gateway.url(), "/pay?hold", "k").status, 504);
        QCOMPARE(post(gateway.url(), "/safe?hold", "k").status, 504);
        rig.shop.release();
        QCOMPARE(post(gateway.url(), "/pay?hold", "k").status, 409);
        QCOMPARE(post(gateway.url(), "/safe?hold", "k").body, "run 3");
    }

    void forwardsNothingWhileTheStoreIsDown() {
        Rig rig;
        rig.setup.profile.keys.store = QUrl(fill("redis://127.0.0.1:%1", CountingShop().url().port()));
        const Gateway gateway(rig.setup);
        QCOMPARE(post(gateway.url(), rig.path, "k").status, 503);
        QCOMPARE(rig.shop.runs(), 0);
        QCOMPARE(ask(gateway.url(), "GET /page").status, 201);
        VERIFY_CONTAINS(ask(gateway.url(), "GET /healthz").body, "keys_unavailable");
    }

    void tellsCallersApartAsTheRouteSays() {
        Rig rig;
        rig.setup.profile.gateway.routes = {{.path = "/api", .callerHeader = "X-Tenant"},
                                            {.path = "/form", .callerCookie = "session"}};
        const Gateway gateway(rig.setup);
        const auto as = [&](const char* path, const QByteArray& headers) {
            return post(gateway.url(), path, "k", "{}", headers + "\r\n");
        };
        QCOMPARE(as("/api", "X-Tenant: a\r\nAuthorization: old").status, 201);
        QVERIFY(as("/api", "X-Tenant: a\r\nAuthorization: renewed").isReplay());
        QCOMPARE(as("//api", "X-Tenant: b\r\nAuthorization: old").status, 422);
        QCOMPARE(as("/form", "Cookie: session=a; seen=1").status, 201);
        QVERIFY(as("/form", "Cookie: session=a; seen=2").isReplay());
        QCOMPARE(as("/form", "Cookie: session=b; seen=1").status, 422);
    }

    void noSpellingOfAPathDodgesTheGuard() {
        Rig rig;
        rig.setup.profile.gateway.routes = {{.path = "/open/**", .method = "POST", .isExempt = true}};
        const Gateway gateway(rig.setup);
        for (const QByteArray line :
             {"POST /open/../pay", "POST /open/%2e%2E/pay", "POST /open/..%2Fpay", "POST /open/..;/pay",
              "POST /open/%252e%252e/pay", "POST /open/a\\b", "POST //open/a", "POST /pay/../open/a",
              "POST /%6Fpen/a", "POST /opener", "PATCH /open/a", "post /pay", "POST /pay?/open/a",
              "POST /open/a#b"}) {
            QVERIFY2(ask(gateway.url(), line).status == 400, line);
        }
        QCOMPARE(rig.shop.runs(), 0);
        for (const QByteArray path : {"/pay", "//pay", "/a/../pay", "/./%70ay", "http://shop.example/pay"}) {
            QCOMPARE(post(gateway.url(), path, "k").body, "run 1");
        }
        for (const QByteArray path : {"/open", "/open/a/b%20c.json?x=..//"}) {
            QCOMPARE(ask(gateway.url(), "POST " + path).status, 201);
        }
        QCOMPARE(ask(gateway.url(), "POST //webhooks/./paystack").header("X-Shop"), "");
    }

    void keepsAnsweringWhileRequestsWait() {
        Rig rig;
        const Gateway gateway(rig.setup, {.limits = {.maxGuardedRequests = 20, .maxPassedRequests = 1}});
        const auto letGo = qScopeGuard([&] { rig.shop.release(); });
        std::vector<std::future<Reply>> waiting;
        waiting.reserve(21);
        for (int i = 0; i < 20; ++i) {
            waiting.push_back(postLater(gateway.url(), "/pay?hold", QByteArray::number(i)));
        }
        waiting.push_back(std::async(std::launch::async, [&] { return ask(gateway.url(), "GET /?hold"); }));
        QTRY_COMPARE(rig.shop.runs(), 21);
        const Reply refused = post(gateway.url(), "/pay", "late");
        QCOMPARE(refused.status, 503);
        QCOMPARE(refused.header("Retry-After"), "2");
        QCOMPARE(ask(gateway.url(), "GET /").status, 503);
        QCOMPARE(ask(gateway.url(), "GET /healthz").status, 200);
        QVERIFY(!ask(gateway.url(), "POST /webhooks/paystack").body.contains("Too many"));
        rig.shop.release();
        for (auto& reply : waiting) {
            QCOMPARE(reply.get().status, 201);
        }
        QCOMPARE(post(gateway.url(), "/pay", "late").body, "run 22");
    }

    void answers409WhenTheWaitIsOver() {
        Rig rig;
        const Gateway gateway(rig.setup, {.limits = {.pendingWait = 50ms}});
        auto first = postLater(gateway.url(), "/pay?hold", "k");
        QTRY_COMPARE(rig.shop.runs(), 1);
        const int status = post(gateway.url(), "/pay?hold", "k").status;
        rig.shop.release();
        QCOMPARE(status, 409);
        QCOMPARE(first.get().status, 201);
    }

    void countsByRouteInTheWorkspaceAndForPrometheus() {
        Rig rig;
        rig.setup.profile.gateway.routes = {{.path = "/orders/*/pay"}};
        rig.setup.profile.gateway.metricsListen = "127.0.0.1:0";
        auto gateway = std::make_unique<Gateway>(rig.setup);
        for (const char* path : {"/orders/1/pay", "/orders/1/pay", "/orders/2/pay", "/cart"}) {
            post(gateway->url(), path, "k");
        }
        const QByteArray metrics = ask(gateway->metricsUrl(), "GET /metrics").body;
        VERIFY_CONTAINS(metrics,
                        "chargeonce_key_requests_total{route=\"POST /orders/*/pay\",outcome=\"miss\"} 2");
        VERIFY_CONTAINS(metrics, "chargeonce_request_seconds_bucket{kind=\"guarded\",le=\"+Inf\"} 4");
        VERIFY_CONTAINS(metrics, "\nchargeonce_key_store_up 1\n");
        QCOMPARE(ask(gateway->url(), "GET /metrics").header("X-Shop"), "yes");
        gateway.reset();
        Session session(rig.setup);
        QCOMPARE(guardedRoutes(session), QStringList({"POST /cart", "POST /orders/*/pay"}));
        const Period hour{currentTime() - 1h, currentTime()};
        QVERIFY(readKeySeries(session, hour, 1min).total == (KeyCounts{.hits = 1, .misses = 3}));
    }

    void listsTheKeysOfACountedRoute_data() { addStoreRows(); }
    void listsTheKeysOfACountedRoute() {
        QFETCH(QString, store);
        Rig rig(store);
        const Gateway gateway(rig.setup);
        for (const char* tail : {"", "/1/pay", "/2/pay", "/1/2/pay", "/1/ship", "x/1/pay"}) {
            QCOMPARE(post(gateway.url(), rig.path + tail, "k").status, 201);
        }
        Session session(rig.setup);
        const auto keysOn = [&](const char* tail) {
            return openKeyStore(session)
                ->list({.route = "POST " + rig.path + tail}, {}, currentTime())
                .rows.size();
        };
        QCOMPARE(keysOn("/*/pay"), 2);
        QCOMPARE(keysOn("/**"), 5);
    }

    void namesOnlySoManyPaths() {
        RouteTable routes({}, {});
        const auto nameOfPath = [&](std::size_t number) {
            return routes
                .policyFor({"POST", '/' + QByteArray::number(number), {}, {{"Idempotency-Key", "k"}}})
                ->countedAs;
        };
        for (std::size_t i = 0; i < RouteTable::maxCountedPaths; ++i) {
            QCOMPARE(nameOfPath(i), fill("POST /%1", i));
        }
        QCOMPARE(nameOfPath(RouteTable::maxCountedPaths), "POST /**");
        QCOMPARE(nameOfPath(7), "POST /7");
    }
};

CHARGEONCE_SUITE(GuardingTest)
#include "guarding_test.moc"

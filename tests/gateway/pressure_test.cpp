#include "app/gateway/gateway.h"
#include "models/keys/open_key_store.h"
#include "models/paystack/webhook_event.h"
#include "tests/gateway/raw_upstream.h"
#include "tests/gateway/rig.h"
#include "tests/support/own_redis.h"

#include <list>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

QTcpSocket& opening(std::list<QTcpSocket>& sockets, const QUrl& server, const QByteArray& bytes) {
    QTcpSocket& socket = sockets.emplace_back();
    socket.connectToHost(server.host(), server.port());
    socket.write(bytes);
    socket.waitForBytesWritten();
    return socket;
}

} // namespace

class PressureTest : public QObject {
    Q_OBJECT

private slots:
    void aSlowUpstreamKeepsNobodyFromAStoredAnswer_data() { addStoreRows(); }
    void aSlowUpstreamKeepsNobodyFromAStoredAnswer() {
        QFETCH(QString, store);
        Rig rig(store);
        const Gateway gateway(rig.setup, {.limits = {.maxGuardedRequests = 1}});
        QCOMPARE(post(gateway.url(), rig.path, "stored").body, "run 1");
        auto slow = postLater(gateway.url(), rig.path + "?hold", "slow");
        const auto letGo = qScopeGuard([&] { rig.shop.release(); });
        QTRY_COMPARE(rig.shop.runs(), 2);
        QCOMPARE(post(gateway.url(), rig.path, "new").status, 503);
        QVERIFY(!rig.key("new"));
        QVERIFY(post(gateway.url(), rig.path, "stored").isReplay());
        QCOMPARE(ask(gateway.url(), "GET /page").status, 201);
        rig.shop.release();
        QCOMPARE(slow.get().body, "run 2");
    }

    void clientsThatNeverFinishAskingGiveWay() {
        Rig rig;
        const Gateway gateway(rig.setup, {.limits = {.maxConnections = 4, .idleTimeout = 1h}});
        auto running = postLater(gateway.url(), rig.path + "?hold", "k");
        const auto letGo = qScopeGuard([&] { rig.shop.release(); });
        QTRY_COMPARE(rig.shop.runs(), 1);
        std::list<QTcpSocket> slow;
        for (const char* start : {"", "POST /pay HT", "POST /pay HTTP/1.1\r\nContent-Length: 9\r\n\r\n{"}) {
            opening(slow, gateway.url(), start);
        }
        QTRY_COMPARE(ask(gateway.url(), "GET /healthz").status, 200);
        rig.shop.release();
        QCOMPARE(running.get().body, "run 1");
    }

    void answersThatNobodyTakesAreLetGo() {
        constexpr qsizetype size = 16L << 20; // More than a socket's own buffers hold.
        Rig rig("redis");
        rig.setup.profile.keys.ttl = 1min;
        const Gateway gateway(rig.setup, {.limits = {.maxBufferedBytes = size, .maxStoredBodyBytes = size}});
        const QByteArray target = rig.path + "?bytes=" + QByteArray::number(size);
        QCOMPARE(post(gateway.url(), target, "k", {}).body.size(), size);
        std::list<QTcpSocket> slow;
        for (int count = 0; count < 3; ++count) {
            QTcpSocket& socket =
                opening(slow, gateway.url(),
                        "POST " + target + " HTTP/1.1\r\nHost: shop.example\r\nIdempotency-Key: k\r\n\r\n");
            socket.setReadBufferSize(1);
            QVERIFY(socket.waitForReadyRead());
        }
        slow.front().setReadBufferSize(0);
        QVERIFY(slow.front().waitForDisconnected());
        QVERIFY(slow.front().bytesAvailable() < size);
        QCOMPARE(post(gateway.url(), target, "k", {}).body.size(), size);
        QCOMPARE(rig.shop.runs(), 1);
    }

    void pipedRequestsEachGetTheirOwnAnswer() {
        Rig rig("redis");
        const Gateway gateway(rig.setup);
        const auto bodyOf = [](int key) {
            return QByteArray(1 + (key * 3000), static_cast<char>('a' + key));
        };
        std::vector<std::future<Reply>> replies;
        replies.reserve(96);
        for (int index = 0; index < 96; ++index) {
            replies.push_back(std::async(std::launch::async, [&, key = index % 24] {
                return post(gateway.url(), rig.path + "?echo", QByteArray::number(key), bodyOf(key));
            }));
        }
        for (int index = 0; index < 96; ++index) {
            QCOMPARE(replies[index].get().body, bodyOf(index % 24));
        }
        QCOMPARE(rig.shop.runs(), 24);
    }

    void aReleaseElsewhereIsSeenByTheNextRequest() {
        Rig rig("redis");
        const Gateway gateway(rig.setup);
        QCOMPARE(post(gateway.url(), rig.path + "?status=500", "k").body, "run 1");
        QVERIFY(post(gateway.url(), rig.path + "?status=500", "k").isReplay());
        Session session(rig.setup);
        QVERIFY(openKeyStore(session)->release(rig.key("k").value()));
        QCOMPARE(post(gateway.url(), rig.path + "?status=500", "k").body, "run 2");
    }

    void outlivesWhatHappensToRedis() {
        Rig rig;
        OwnRedis redis;
        rig.setup.profile.keys.store = redis.url();
        const Gateway gateway(rig.setup);
        const auto send = [&](const char* key) { return post(gateway.url(), rig.path, key); };
        auto running = postLater(gateway.url(), rig.path + "?hold", "running");
        const auto letGo = qScopeGuard([&] { rig.shop.release(); });
        QTRY_COMPARE(rig.shop.runs(), 1);
        QCOMPARE(send("first").body, "run 2");

        redis.kill();
        QCOMPARE(send("second").status, 503);
        redis.start();
        QTRY_VERIFY(send("first").isReplay());
        rig.shop.release();
        QCOMPARE(running.get().body, "run 1");
        QCOMPARE(rig.key("running")->storedState, KeyState::Completed);

        // The pipe is back once it has loaded its scripts again.
        QTRY_VERIFY(redis.run({"INFO", "commandstats"}).bytes.contains("cmdstat_script"));
        redis.run({"SCRIPT", "FLUSH"});
        QTRY_COMPARE(send("second").body, "run 3");

        redis.run({"CLIENT", "PAUSE", "5000"});
        QCOMPARE(send("third").status, 503);
        QTRY_COMPARE_WITH_TIMEOUT(send("third").body, "run 4", 30'000);
    }

    void aResultIsStoredOnceTheStoreIsBack() {
        Rig rig;
        OwnRedis redis({"--appendfsync", "always"});
        rig.setup.profile.keys.store = redis.url();
        const Gateway gateway(rig.setup);
        auto running = postLater(gateway.url(), rig.path + "?hold", "k");
        const auto letGo = qScopeGuard([&] { rig.shop.release(); });
        QTRY_COMPARE(rig.shop.runs(), 1);
        redis.kill();
        rig.shop.release();
        QCOMPARE(running.get().body, "run 1");
        redis.start();
        QTRY_COMPARE(rig.key("k").value().storedState, KeyState::Completed);
        QVERIFY(post(gateway.url(), rig.path + "?hold", "k").isReplay());
    }

    void aConnectionThatMayHoldLeftoversIsNotUsedAgain_data() {
        QTest::addColumn<QByteArray>("line");
        QTest::addColumn<QByteArray>("body");
        QTest::addColumn<QByteArray>("status");
        QTest::newRow("turned away") << QByteArray("PUT /") << QByteArray("{}") << QByteArray("401");
        QTest::newRow("accepted unread") << QByteArray("PUT /") << QByteArray("{}") << QByteArray("200");
        QTest::newRow("a page") << QByteArray("GET /") << QByteArray("{}") << QByteArray("200");
        QTest::newRow("head") << QByteArray("HEAD /") << QByteArray() << QByteArray("200");
    }
    void aConnectionThatMayHoldLeftoversIsNotUsedAgain() {
        QFETCH(QByteArray, line);
        QFETCH(QByteArray, body);
        QFETCH(QByteArray, status);
        Rig rig;
        RawUpstream upstream;
        rig.setup.profile.gateway.upstream = upstream.url();
        const Gateway gateway(rig.setup);
        auto first = std::async([&] { return ask(gateway.url(), line, {}, body); });
        QTcpSocket& used = upstream.answer("HTTP/1.1 " + status + " \r\nContent-Length: 0\r\n\r\n");
        QCOMPARE(first.get().status, status.toInt());
        // Told so, a server does not go on to read the body as a request.
        VERIFY_CONTAINS(used.readAll(), "\r\nConnection: close\r\n");
        auto second = std::async([&] { return ask(gateway.url(), "GET /"); });
        upstream.answer("HTTP/1.1 200 \r\nContent-Length: 3\r\n\r\nown");
        QCOMPARE(second.get().body, "own");
        QVERIFY(used.state() == QTcpSocket::UnconnectedState || used.waitForDisconnected());
    }

    void eachForwardHasAConnectionOfItsOwn() {
        Rig rig;
        RawUpstream upstream;
        const Secret key("sk_test_of_the_pressure_test");
        rig.setup.credentials.paystackKey = key;
        rig.setup.profile.gateway.upstream = upstream.url();
        const Gateway gateway(rig.setup);
        for (const QByteArray id : {"1", "2"}) {
            const QByteArray body = R"({"event":"transfer.success","data":{"id":)" + id + "}}";
            const QByteArray signature = "x-paystack-signature: " + webhookSignature(key, body) + "\r\n";
            QCOMPARE(ask(gateway.url(), "POST /webhooks/paystack", signature, body).status, 200);
            QTcpSocket& used = upstream.answer("HTTP/1.1 200 \r\nContent-Length: 0\r\n\r\n");
            VERIFY_CONTAINS(used.readAll(), "\r\nConnection: close\r\n");
            QVERIFY(used.state() == QTcpSocket::UnconnectedState || used.waitForDisconnected());
        }
    }

    void pagesShareAConnectionThatNoChangeUses() {
        Rig rig;
        RawUpstream upstream;
        rig.setup.profile.gateway.upstream = upstream.url();
        const Gateway gateway(rig.setup);
        auto page = std::async([&] { return ask(gateway.url(), "GET /"); });
        QTcpSocket& shared = upstream.answer("HTTP/1.1 200 \r\nContent-Length: 0\r\n\r\n");
        QCOMPARE(page.get().status, 200);
        QVERIFY(!shared.readAll().contains("Connection: close"));
        auto change = postLater(gateway.url(), rig.path, "k");
        upstream.answer("HTTP/1.1 201 \r\nContent-Length: 0\r\n\r\n");
        QCOMPARE(change.get().status, 201);
    }

    void aQuietStreamStartsAtOnceAndEndsWithItsClient() {
        Rig rig;
        RawUpstream upstream;
        rig.setup.profile.gateway.upstream = upstream.url();
        const Gateway gateway(rig.setup);
        std::list<QTcpSocket> clients;
        QTcpSocket& client = opening(clients, gateway.url(), "GET /events HTTP/1.1\r\nHost: a\r\n\r\n");
        QTcpSocket& stream = upstream.answer("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n");
        QVERIFY(client.waitForReadyRead());
        client.abort();
        QVERIFY(stream.waitForDisconnected());
    }

    void readsEveryFormOfAnswer() {
        Rig rig;
        RawUpstream upstream;
        rig.setup.profile.gateway.upstream = upstream.url();
        const Gateway gateway(rig.setup);
        int keys = 0;
        const auto answerTo = [&](const QByteArray& bytes) {
            auto reply = postLater(gateway.url(), rig.path, QByteArray::number(++keys));
            QTcpSocket& socket = upstream.answer(bytes);
            socket.disconnectFromHost();
            const Reply got = reply.get();
            return got.status == 504 ? "504" : QByteArray::number(got.status) + ' ' + got.body;
        };
        QCOMPARE(answerTo("HTTP/1.0 200 OK\r\n\r\nto the end"), "200 to the end");
        // The connection looks reusable, but it has been closed by the time that the next request comes.
        QCOMPARE(
            answerTo(
                "HTTP/1.1 103 Early Hints\r\nLink: a\r\n\r\nHTTP/1.1 201 \r\nContent-Length: 2\r\n\r\nhi"),
            "201 hi");
        QCOMPARE(
            answerTo("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\nLate: b\r\n\r\n"),
            "200 a");
        QCOMPARE(answerTo("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nshort"), "504");
        QCOMPARE(answerTo("not HTTP\r\n\r\n"), "504");
        QCOMPARE(answerTo("HTTP/1.1 200 OK\r\nA: " + QByteArray(70'000, 'a') + "\r\n\r\n"), "504");
    }
};

CHARGEONCE_SUITE(PressureTest)
#include "pressure_test.moc"

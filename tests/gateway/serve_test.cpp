#include "tests/gateway/rig.h"

#include <QTcpServer>
#include <QTcpSocket>

using namespace chargeonce;
using namespace chargeonce::test;

class ServeTest : public QObject {
    Q_OBJECT

private slots:
    void racersInTwoProcessesRunOnce_data() { addStoreRows(); }
    void racersInTwoProcessesRunOnce() {
        QFETCH(QString, store);
        Rig rig(store);
        const std::array<Served, 2> gateways{Served(rig.setup), Served(rig.setup)};
        for (int round = 1; round <= 5; ++round) {
            std::vector<std::future<Reply>> racers;
            racers.reserve(32);
            for (int i = 0; i < 32; ++i) {
                racers.push_back(
                    postLater(gateways[i % 2].url, rig.path + "?hold", QByteArray::number(round)));
            }
            QTRY_VERIFY(rig.shop.runs() >= round);
            rig.shop.release();
            int replays = 0;
            for (auto& racer : racers) {
                const Reply reply = racer.get();
                QCOMPARE(reply.body, "run " + QByteArray::number(round));
                replays += reply.isReplay() ? 1 : 0;
            }
            QCOMPARE(replays, 31);
            QCOMPARE(rig.shop.runs(), round);
        }
    }

    void aKillAfterEachStepDoublesNothing_data() { addStoreRows(); }
    void aKillAfterEachStepDoublesNothing() {
        QFETCH(QString, store);
        Rig rig(store);
        // An upstream that never finishes its TLS handshake holds the gateway between claim and send.
        QTcpServer silent;
        QVERIFY(silent.listen(QHostAddress::LocalHost));
        Setup stalled = rig.setup;
        stalled.profile.gateway.upstream = QUrl(fill("https://127.0.0.1:%1", silent.serverPort()));
        Served first(stalled);
        auto claimed = postLater(first.url, rig.path, "claimed");
        QVERIFY(silent.waitForNewConnection(30'000));
        first.crash();
        QCOMPARE(claimed.get().status, 0);

        Served second(rig.setup);
        auto forwarded = postLater(second.url, rig.path + "?hold", "forwarded");
        QTRY_COMPARE(rig.shop.runs(), 1);
        QCOMPARE(post(second.url, rig.path, "stored").body, "run 2");
        second.crash();
        QCOMPARE(forwarded.get().status, 0);
        rig.shop.release();

        const Gateway third(rig.setup, {.limits = {.pendingWait = 50ms}});
        QCOMPARE(post(third.url(), rig.path, "claimed").status, 409);
        QCOMPARE(post(third.url(), rig.path + "?hold", "forwarded").status, 409);
        QCOMPARE(post(third.url(), rig.path, "stored").body, "run 2");
        QCOMPARE(rig.key("forwarded")->storedState, KeyState::Pending);
        QCOMPARE(rig.shop.runs(), 2);
    }

    void drainsOnSigterm() {
        Rig rig;
        Served gateway(rig.setup);
        QTcpSocket idle;
        idle.connectToHost(gateway.url.host(), gateway.url.port());
        QVERIFY(idle.waitForConnected());
        auto running = postLater(gateway.url, rig.path + "?hold", "k");
        QTRY_COMPARE(rig.shop.runs(), 1);
        gateway.terminate();
        QVERIFY(idle.waitForDisconnected());
        QCOMPARE(ask(gateway.url, "GET /healthz").status, 0);
        rig.shop.release();
        QCOMPARE(running.get().body, "run 1");
        QVERIFY(gateway.waitForFinished());
        QCOMPARE(gateway.exitStatus(), QProcess::NormalExit);
        QCOMPARE(gateway.exitCode(), 0);
        QCOMPARE(rig.key("k")->storedState, KeyState::Completed);
    }

    void logsNothingPrivate() {
        Rig rig;
        Served gateway(rig.setup);
        post(gateway.url, "/pay?token=private", "private", "private",
             "Authorization: private\r\nCookie: private\r\n");
        ask(gateway.url, "GET /reset/private?drop");
        ask(gateway.url, "GET /callback?reference=private");
        gateway.terminate();
        QVERIFY(gateway.waitForFinished());
        const QByteArray log = gateway.readAllStandardError();
        VERIFY_CONTAINS(log, "guarded POST /pay 201 miss");
        VERIFY_CONTAINS(log, "passed GET 504");
        QVERIFY2(!log.contains("private"), log);
    }

    void servesWhileNobodyReadsItsLog() {
        Rig rig;
        const Served gateway(rig.setup);
        for (int i = 0; i < 150; ++i) {
            QCOMPARE(post(gateway.url, '/' + QByteArray(1000, 'a'), "k").body, "run 1");
        }
    }
};

CHARGEONCE_SUITE(ServeTest)
#include "serve_test.moc"

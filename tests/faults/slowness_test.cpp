#include "tests/faults/watched_shop.h"
#include "tests/support/own_redis.h"

#include <QRegularExpression>
#include <QTcpSocket>

#include <list>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

/// A client that sends its request in pieces, when it is told to.
class SlowClient : public QTcpSocket {
public:
    SlowClient(const ServeProcess& gateway, int key, qsizetype bodyBytes) {
        static const QRegularExpression address(R"(listening on http://127\.0\.0\.1:(\d+))");
        connectToHost(QHostAddress::LocalHost, address.match(gateway.log()).captured(1).toUShort());
        send(fill("POST /orders HTTP/1.1\r\nHost: 127.0.0.1\r\nIdempotency-Key: %1\r\nContent-Length: "
                  "%2\r\n\r\n",
                  key, bodyBytes)
                 .toUtf8());
    }

    void send(const QByteArray& bytes) {
        write(bytes);
        while (bytesToWrite() > 0 && waitForBytesWritten()) {
        }
    }

    /// Zero until the answer begins.
    int status() { return peek(12).mid(9).toInt(); }
};

qsizetype countAnswered(std::list<SlowClient>& clients, int status) {
    return std::ranges::count(clients, status, &SlowClient::status);
}

} // namespace

class SlownessTest : public QObject {
    Q_OBJECT

private slots:
    void slowClientsHoldUpNobody() {
        ServedShop shop(Dialect::Sqlite);
        const auto gateway = shop.serve();
        std::list<SlowClient> clients;
        for (int key = 0; key < 400; ++key) {
            clients.emplace_back(*gateway, key, 2).send("{");
        }
        QCOMPARE(postKeyed(*gateway, "brisk").status, 200);
        QCOMPARE(gateway->webhook(shop.sell(1)), 200);
        QCOMPARE(shop.endpoint.count("/orders"), 1);

        // Half a request claims no key, and a slow one is served once it is whole.
        clients.pop_front();
        QCOMPARE(postKeyed(*gateway, "0").status, 200);
        clients.front().send("}");
        AWAIT(clients.front().status() == 200);
        QCOMPARE(postKeyed(*gateway, "1").header("idempotent-replayed"), "true");
        QCOMPARE(shop.endpoint.count("/orders"), 3);
    }

    void largeUploadsAreRefusedBeforeTheyFillMemory() {
        ServedShop shop(Dialect::Sqlite);
        const auto gateway = shop.serve();
        const QByteArray body(10'000'000, 'a');
        std::list<SlowClient> clients;
        for (int key = 0; key < 60; ++key) {
            clients.emplace_back(*gateway, key, body.size() + 1).send(body);
        }
        // 128 MiB hold 13 of them.
        AWAIT(countAnswered(clients, 503) >= 60 - 13);
        QCOMPARE(postKeyed(*gateway, "small").status, 200);
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
        static const QRegularExpression peak(R"(VmHWM:\s+(\d+) kB)");
        const int peakMegabytes =
            peak.match(contentOf(fill("/proc/%1/status", gateway->processId()))).captured(1).toInt() / 1024;
        QVERIFY2(peakMegabytes > 0 && peakMegabytes < 300, qPrintable(toText(peakMegabytes)));
#endif
    }

    void aSlowUpstreamShedsLoadAndRunsNothingTwice() {
        ServedShop shop(Dialect::Sqlite);
        const OwnRedis redis;
        shop.configure(shop.deliveryUrlLine() + fill("[keys]\nstore = \"%1\"", redis.url().toString()));
        const auto gateway = shop.serve();
        shop.endpoint.hold(true);
        constexpr int limit = 256;
        constexpr int excess = 20;
        std::list<SlowClient> clients;
        for (int key = 0; key < limit + excess; ++key) {
            clients.emplace_back(*gateway, key, 2).send("{}");
        }
        AWAIT(countAnswered(clients, 503) == excess);
        QCOMPARE(gateway->send("/healthz").status, 200);
        QCOMPARE(gateway->webhook(shop.sell(1)), 200);
        AWAIT(shop.statusOf(1) == u"fulfilled");

        // Even a client that has given up gets its answer by asking again.
        clients.clear();
        shop.endpoint.hold(false);
        for (int key = 0; key < limit + excess; ++key) {
            AWAIT(postKeyed(*gateway, QByteArray::number(key)).status == 200);
        }
        QCOMPARE(shop.endpoint.count("/orders"), limit + excess);
    }
};

CHARGEONCE_SUITE(SlownessTest)
#include "slowness_test.moc"

#include "tests/gateway/rig.h"

#include <QTcpSocket>

using namespace chargeonce;
using namespace chargeonce::test;

class ProxyingTest : public QObject {
    Q_OBJECT

private slots:
    void passesOnOnlyEndToEndHeaders() {
        Rig rig;
        rig.setup.profile.gateway.upstream.setPath("/base/");
        const Gateway gateway(rig.setup);
        const Reply reply =
            ask(gateway.url(), "PUT /a//b%2f?q=%20|",
                "Connection: X-Hop\r\nX-Hop: 1\r\nTE: trailers\r\nUpgrade: h2c\r\nX-Empty:\r\n"
                "Proxy-Authorization: x\r\nX-Forwarded-For: 192.0.2.1\r\nX-Forwarded-Proto: https\r\n",
                "body");
        QCOMPARE(reply.body, "run 1");
        QCOMPARE(reply.header("Keep-Alive"), "");
        const ServerRequest seen = rig.shop.last();
        QCOMPARE(seen.method + ' ' + seen.path + '?' + seen.query + ' ' + seen.body,
                 "PUT /base/a//b%2f?q=%20| body");
        QByteArrayList lines;
        for (const auto& [name, value] : seen.headers) {
            lines.append(name + '=' + (name == "Via" ? value.left(14) : value));
        }
        std::ranges::sort(lines);
        QCOMPARE(
            lines.join('|'),
            "Connection=close|Content-Length=4|Host=shop.example|Via=1.1 chargeonce|X-Empty=|"
            "X-Forwarded-For=192.0.2.1, 127.0.0.1|X-Forwarded-Host=shop.example|X-Forwarded-Proto=https");
    }

    void takesChunksExpectAndSeveralRequestsOnOneConnection() {
        Rig rig;
        const Gateway gateway(rig.setup);
        QTcpSocket socket;
        socket.connectToHost(gateway.url().host(), gateway.url().port());
        socket.write("POST /a HTTP/1.1\r\nIdempotency-Key: k\r\nExpect: 100-continue\r\nTransfer-Encoding: "
                     "chunked\r\n\r\n");
        QVERIFY(socket.waitForReadyRead());
        QCOMPARE(socket.readAll(), "HTTP/1.1 100 Continue\r\n\r\n");
        socket.write(
            "1\r\nh\r\n1\r\ni\r\n0\r\nAuthorization: late\r\n\r\n"
            "POST /a HTTP/1.1\r\nIdempotency-Key: k\r\nContent-Length: 2\r\nConnection: close\r\n\r\nhi");
        QVERIFY(socket.waitForDisconnected());
        QCOMPARE(socket.readAll().count("run 1"), 2);
        QCOMPARE(rig.shop.last().body, "hi");
        QCOMPARE(rig.shop.last().header("Expect"), "");
    }

    void leavesCompressedBodiesAlone() {
        Rig rig;
        const Gateway gateway(rig.setup);
        const QByteArray packed = qCompress(QByteArray(5000, 'a')).mid(4);
        for (int round = 0; round < 2; ++round) {
            const Reply reply = post(gateway.url(), "/a?echo", "k", packed, "Content-Encoding: deflate\r\n");
            QCOMPARE(reply.body, packed);
            QCOMPARE(reply.header("Content-Encoding"), "deflate");
        }
        QCOMPARE(rig.shop.runs(), 1);
    }

    void keepsTheLengthOfAHeadAndGivesA204None() {
        Rig rig;
        const Gateway gateway(rig.setup);
        const Reply head = ask(gateway.url(), "HEAD /?bytes=77");
        QCOMPARE(head.header("Content-Length"), "77");
        QCOMPARE(head.body, "");
        const Reply empty = post(gateway.url(), "/?status=204", "k");
        QCOMPARE(empty.status, 204);
        QCOMPARE(empty.header("Content-Length"), "");
    }

    void streamsPagesAndStoresChunkedAnswersWhole() {
        Rig rig;
        const Gateway gateway(rig.setup);
        QTcpSocket socket;
        socket.connectToHost(gateway.url().host(), gateway.url().port());
        socket.write("GET /?stream&hold HTTP/1.1\r\n\r\n");
        QTRY_VERIFY(socket.peek(1000).endsWith("5\r\nrun 1\r\n"));
        rig.shop.release();
        QTRY_VERIFY(socket.peek(1000).endsWith(" and more\r\n0\r\n\r\n"));
        QVERIFY(
            exchangeBytes(gateway.url(), "GET /?stream HTTP/1.0\r\n\r\n").endsWith("\r\n\r\nrun 2 and more"));
        QCOMPARE(post(gateway.url(), "/?stream", "k").body, "run 3 and more");
        QCOMPARE(post(gateway.url(), "/?stream", "k").body, "run 3 and more");

        QVERIFY(!ask(gateway.url(), "GET /?stream&drop").body.endsWith("0\r\n\r\n"));
        QCOMPARE(post(gateway.url(), "/?stream&drop", "cut").status, 504);
        QVERIFY(!post(gateway.url(), "/?stream&drop&bytes=2000000", "large").body.endsWith("0\r\n\r\n"));
        QCOMPARE(post(gateway.url(), "/?stream&drop&bytes=2000000", "large").status, 410);
    }

    void neverSendsAgainWhenAConnectionDies() {
        Rig rig;
        const Gateway gateway(rig.setup);
        for (const QByteArray method : {"GET", "POST", "PUT", "DELETE"}) {
            QCOMPARE(ask(gateway.url(), "GET /warm").status, 201);
            const int before = rig.shop.runs();
            QCOMPARE(ask(gateway.url(), method + " /?drop", "Idempotency-Key: k\r\n").status, 504);
            QCOMPARE(rig.shop.runs(), before + 1);
        }
    }

    void refusesWhatIsPastItsLimits() {
        Rig rig;
        const Gateway gateway(rig.setup, {.limits = {.maxBufferedBytes = 1 << 20}});
        QCOMPARE(ask(gateway.url(), "GET /", "A: " + QByteArray(33'000, 'a') + "\r\n").status, 431);
        QCOMPARE(ask(gateway.url(), "PUT /", "Content-Length: 10485761\r\n").status, 413);
        QCOMPARE(ask(gateway.url(), "PUT /", {}, QByteArray(2 << 20, 'a')).status, 503);
        QCOMPARE(ask(gateway.url(), "PUT /", "Transfer-Encoding: gzip\r\n").status, 400);
        QCOMPARE(ask(gateway.url(), "PUT /", "Transfer-Encoding: chunked\r\n", "0\r\n\r\n").status, 400);
        QCOMPARE(rig.shop.runs(), 0);
        for (int round = 0; round < 3; ++round) {
            QCOMPARE(ask(gateway.url(), "PUT /", "A: " + QByteArray(30'000, 'a') + "\r\n",
                         QByteArray(1 << 20, 'a'))
                         .status,
                     201);
        }
    }

    void refusesToBeItsOwnUpstream() {
        Rig rig;
        rig.setup.profile.gateway.upstream = CountingShop().url();
        rig.setup.profile.gateway.forwardUrl = rig.shop.url();
        rig.setup.profile.gateway.listen = rig.setup.profile.gateway.upstream.authority();
        QCOMPARE(ask(Gateway(rig.setup).url(), "GET /").status, 508);
    }

    void verifiesAnHttpsUpstream() {
        Rig rig;
        QProcess openssl;
        openssl.setWorkingDirectory(rig.folder.path());
        openssl.startCommand(
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=shop "
            "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out ca.pem");
        QVERIFY(openssl.waitForFinished());
        openssl.startCommand("openssl s_server -www -accept 127.0.0.1:0 -cert ca.pem -key key.pem");
        const auto stop = qScopeGuard([&] {
            openssl.kill();
            openssl.waitForFinished();
        });
        QTRY_VERIFY(openssl.peek(1000).contains("ACCEPT"));
        GatewaySettings& settings = rig.setup.profile.gateway;
        settings.upstream = QUrl("https://" + openssl.readAll().trimmed().split(' ').last());
        QCOMPARE(post(Gateway(rig.setup).url(), "/", "k").status, 502);
        settings.upstreamCa = rig.folder.filePath("ca.pem");
        QCOMPARE(ask(Gateway(rig.setup).url(), "GET /").status, 200);
        settings.upstream.setHost("localhost");
        QCOMPARE(ask(Gateway(rig.setup).url(), "GET /").status, 502);
    }
};

CHARGEONCE_SUITE(ProxyingTest)
#include "proxying_test.moc"

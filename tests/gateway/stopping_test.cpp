#include "models/delivery/signing.h"
#include "models/paystack/webhook_event.h"
#include "models/profile/profile_file.h"
#include "tests/gateway/raw_upstream.h"
#include "tests/gateway/rig.h"
#include "tests/support/default_shop.h"
#include "tests/support/own_redis.h"

#include <QThread>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

/// Passes bytes to a server on loopback until it is silenced. From then on it accepts and reads, and no more.
class Relay {
public:
    explicit Relay(int serverPort) {
        m_listener->listen(QHostAddress::LocalHost);
        port = m_listener->serverPort();
        QObject::connect(m_listener, &QTcpServer::newConnection, m_listener, [this, serverPort] {
            QTcpSocket* client = m_listener->nextPendingConnection();
            auto* server = new QTcpSocket(client);
            server->connectToHost(QHostAddress::LocalHost, serverPort);
            pass(client, server);
            pass(server, client);
        });
        QObject::connect(&m_thread, &QThread::finished, m_listener, &QObject::deleteLater);
        m_listener->moveToThread(&m_thread);
        m_thread.start();
    }
    ~Relay() {
        m_thread.quit();
        m_thread.wait();
    }
    Q_DISABLE_COPY_MOVE(Relay)

    int port = 0;
    std::atomic<bool> isSilent = false;
    std::atomic<int> unanswered = 0;

private:
    void pass(QTcpSocket* from, QTcpSocket* to) {
        QObject::connect(from, &QTcpSocket::readyRead, to, [this, from, to] {
            const QByteArray bytes = from->readAll();
            if (isSilent) {
                ++unanswered;
            } else {
                to->write(bytes);
            }
        });
    }

    QThread m_thread;
    QTcpServer* m_listener = new QTcpServer;
};

/// A shop on PostgreSQL with one unpaid order, whose gateway fulfills and so runs every kind of thread.
struct StoppedShop : DefaultShop {
    StoppedShop() : DefaultShop(Dialect::Postgres) {
        execute("INSERT INTO orders (id, customer_email, amount, currency, status, created_at) "
                "VALUES (1, 'ada@example.com', 500000, 'NGN', 'pending', now())");
        Profile& profile = setup.profile;
        profile.orders.amountUnit = AmountUnit::Minor;
        profile.delivery.statusOnly = true;
        profile.gateway = {.listen = "127.0.0.1:0", .upstream = upstream.url(), .upstreamTimeout = 1s};
    }

    std::future<Reply> checkoutLater(const QUrl& gateway) const {
        const QByteArray token = checkoutToken(setup.credentials, OrderId("1"), currentTime() + 1h);
        return std::async(std::launch::async,
                          [=] { return post(gateway, "/checkout", "k", R"({"token":")" + token + "\"}"); });
    }

    std::future<Reply> webhookLater(const QUrl& gateway) const {
        const QByteArray body = R"({"event":"transfer.success","data":{"id":7}})";
        const QByteArray line =
            "x-paystack-signature: " + webhookSignature(setup.credentials.paystackKey, body) + "\r\n";
        return std::async(std::launch::async,
                          [=] { return ask(gateway, "POST /webhooks/paystack", line, body); });
    }

    bool stopsInTime(QProcess& gateway) const {
        gateway.terminate();
        return gateway.waitForFinished(static_cast<int>(Gateway::stopLimit(setup.profile) / 1ms)) &&
               gateway.exitStatus() == QProcess::NormalExit && gateway.exitCode() == 0;
    }

    CountingShop upstream;
};

} // namespace

class StoppingTest : public QObject {
    Q_OBJECT

private slots:
    void whilePaystackIsSilent() {
        StoppedShop shop;
        RawUpstream paystack;
        shop.setup.profile.paystack.baseUrl = paystack.url();
        Served gateway(shop.setup);
        auto callback = std::async([&] { return ask(gateway.url, "GET /callback?reference=ref1"); });
        paystack.answer({});
        auto checkout = shop.checkoutLater(gateway.url);
        paystack.answer({});
        QVERIFY(shop.stopsInTime(gateway));
        QVERIFY2(callback.get().status != 0, "The callback was cut off, and not interrupted and answered.");
        QVERIFY(checkout.get().status != 200);
    }

    void whileTheDatabaseIsSilent() {
        StoppedShop shop;
        const TestDatabase workspace(Dialect::Postgres);
        Profile& profile = shop.setup.profile;
        Relay relay(profile.shopUrl.port);
        profile.shopUrl.port = relay.port;
        profile.workspaceUrl = workspace.url();
        profile.workspaceUrl->port = relay.port;
        Served gateway(shop.setup);
        auto running = postLater(gateway.url, "/pay?hold", "running");
        QTRY_COMPARE_WITH_TIMEOUT(shop.upstream.runs(), 1, 30'000);
        relay.isSilent = true;
        auto fresh = postLater(gateway.url, "/pay", "fresh");
        auto webhook = shop.webhookLater(gateway.url);
        auto checkout = shop.checkoutLater(gateway.url);
        QTRY_VERIFY_WITH_TIMEOUT(relay.unanswered >= 7, 30'000);
        QVERIFY(shop.stopsInTime(gateway));
        QCOMPARE(running.get().status, 504);
        QVERIFY(webhook.get().status != 200);
        QVERIFY(fresh.get().status / 100 != 2);
        QVERIFY(checkout.get().status / 100 != 2);
        QCOMPARE(shop.upstream.runs(), 1);
    }

    void whileRedisIsSilent() {
        StoppedShop shop;
        const OwnRedis redis;
        Relay relay(redis.url().port());
        shop.setup.profile.keys.store = fill("redis://127.0.0.1:%1", relay.port);
        shop.setup.profile.gateway.upstreamTimeout = 3s;
        Served gateway(shop.setup);
        std::vector<std::future<Reply>> running;
        running.reserve(40);
        for (int key = 0; key < 40; ++key) {
            running.push_back(postLater(gateway.url, "/pay?hold", QByteArray::number(key)));
        }
        QTRY_COMPARE_WITH_TIMEOUT(shop.upstream.runs(), 40, 30'000);
        relay.isSilent = true;
        QVERIFY(shop.stopsInTime(gateway));
        QVERIFY(!gateway.readAllStandardError().contains("still silent"));
    }

    void whileItWaitsForTheDatabaseToStart() {
        StoppedShop shop;
        RawUpstream database;
        shop.setup.profile.shopUrl.port = database.serverPort();
        saveProfile(shop.setup.profile);
        QProcess gateway;
        gateway.start(CHARGEONCE_BIN_DIR "/chargeonce-cli", {"--profile", shop.setup.profile.path, "serve"});
        database.answer({});
        QVERIFY(shop.stopsInTime(gateway));
        QCOMPARE(gateway.readAllStandardOutput(), "");
    }
};

CHARGEONCE_SUITE(StoppingTest)
#include "stopping_test.moc"

#include "models/webhooks/payment_endpoints.h"
#include "tests/cli/served_shop.h"
#include "tests/support/suite.h"

#include <QScopeGuard>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

constexpr auto transferEvent = R"({"event":"transfer.success","data":{"id":1}})";

void pointAt(const ServedShop& shop, const QString& url, const QString& gatewayLines = {}) {
    shop.writeProfile(
        shop.database.url(), true,
        fill("[workspace]\nurl = \"shop\"\n[gateway]\nlisten = \"127.0.0.1:0\"\nupstream = \"%1\"\n"
             "%2[delivery]\nurl = \"%1/deliver\"\n",
             url, gatewayLines));
}

} // namespace

class ReachingTheShopTest : public QObject {
    Q_OBJECT

private slots:
    void forwardsAndDeliveriesBypassTheProxy() {
        ServedShop shop(Dialect::Sqlite);
        ShopEndpoint proxy;
        qputenv("http_proxy", proxy.url().toUtf8());
        qputenv("no_proxy", "nothing.invalid");
        const auto restore = qScopeGuard([] {
            qunsetenv("http_proxy");
            qunsetenv("no_proxy");
        });
        // libcurl resolves this name to loopback, which our own test of loopback does not know.
        pointAt(shop, shop.endpoint.url().replace("127.0.0.1", "shop.localhost"));
        const auto gateway = shop.serve();
        QCOMPARE(gateway->webhook(transferEvent), 200);
        QCOMPARE(gateway->webhook(shop.sell(1)), 200);
        AWAIT(shop.isIdle());
        QCOMPARE(shop.endpoint.count(webhookPath), 1);
        QCOMPARE(shop.endpoint.count(), 1);
    }

    void aForwardTrustsTheUpstreamsAuthority() {
        ServedShop shop(Dialect::Sqlite);
        const QTemporaryDir folder;
        QProcess openssl;
        openssl.setWorkingDirectory(folder.path());
        openssl.startCommand(
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=shop "
            "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out ca.pem");
        QVERIFY(openssl.waitForFinished());
        openssl.startCommand("openssl s_server -accept 127.0.0.1:0 -cert ca.pem -key key.pem");
        const auto stop = qScopeGuard([&] {
            openssl.kill();
            openssl.waitForFinished();
        });
        AWAIT(openssl.peek(1000).contains("ACCEPT"));
        const QString url = "https://" + openssl.readAll().trimmed().split(' ').last();
        pointAt(shop, url);
        auto gateway = shop.serve();
        QCOMPARE(gateway->webhook(transferEvent), 200);
        AWAIT(shop.cell("SELECT max(detail) FROM @attempts").contains("certificate"));

        gateway.reset();
        pointAt(shop, url, fill("upstream_ca = \"%1\"\n", folder.filePath("ca.pem")));
        gateway = shop.serve();
        AWAIT(openssl.peek(100'000).contains(transferEvent));
    }

    void aShopThatCannotBeUpdatedIsRefusedAtStart_data() {
        addDialectRows({Dialect::Sqlite, Dialect::Postgres});
    }
    void aShopThatCannotBeUpdatedIsRefusedAtStart() {
        QFETCH(Dialect, dialect);
        const ServedShop shop(dialect);
        shop.execute("ALTER TABLE orders RENAME TO sales");
        shop.execute("CREATE VIEW orders AS SELECT id, paystack_reference, customer_email, amount, currency, "
                     "lower(status) AS status, created_at FROM sales");
        VERIFY_CONTAINS(failureOf([&] { shop.serve(); }).message(), "cannot be updated");
        shop.configure("");
        QCOMPARE(shop.serve()->webhook(transferEvent), 200);
    }

    void aShopThatTakesNoFulfilledStatusIsRefusedAtStart_data() {
        QTest::addColumn<QStringList>("changes");
        QTest::addColumn<bool>("isRefused");
        const auto typed = [](const char* type) {
            return QStringList{fill("CREATE %1", type), "ALTER TABLE orders ALTER status DROP DEFAULT",
                               "ALTER TABLE orders ALTER status TYPE state USING status::state"};
        };
        const auto viewed = [](const char* condition) {
            return QStringList{"ALTER TABLE orders RENAME TO sales",
                               fill("CREATE VIEW orders AS SELECT * FROM sales WHERE %1", condition)};
        };
        QTest::newRow("enum") << typed("TYPE state AS ENUM ('pending', 'paid')") << true;
        QTest::newRow("whole enum") << typed("TYPE state AS ENUM ('pending', 'fulfilled')") << false;
        QTest::newRow("domain") << typed("DOMAIN state AS text CHECK (VALUE <> 'fulfilled')") << true;
        QTest::newRow("short") << QStringList{"ALTER TABLE orders ALTER status TYPE varchar(7)"} << true;
        QTest::newRow("check") << QStringList{"ALTER TABLE orders ADD CHECK (status IN ('pending', 'paid'))"}
                               << true;
        QTest::newRow("checked view") << viewed("status = 'pending' WITH CHECK OPTION") << true;
        QTest::newRow("wide view") << viewed("status <> 'draft' WITH CHECK OPTION") << false;
        QTest::newRow("unchecked view") << viewed("status = 'pending'") << false;
        QTest::newRow("trigger")
            << QStringList{"CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE "
                           "division_by_zero; END'",
                           "CREATE TRIGGER fails BEFORE UPDATE ON orders EXECUTE FUNCTION fail()",
                           "CREATE TRIGGER fails BEFORE INSERT ON processed_webhooks EXECUTE FUNCTION fail()"}
            << false;
    }
    void aShopThatTakesNoFulfilledStatusIsRefusedAtStart() {
        QFETCH(QStringList, changes);
        QFETCH(bool, isRefused);
        DefaultShop shop(Dialect::Postgres);
        shop.setup.profile.delivery.statusOnly = true;
        for (const QString& change : changes) {
            shop.execute(change);
        }
        Session session(shop.setup);
        const auto checked = attempt([&] { requirePaymentSettings(session); });
        QCOMPARE(!checked, isRefused);
        if (!checked) {
            VERIFY_CONTAINS(checked.error().message(), "does not take the status \"fulfilled\"");
        }
    }

    void aLoginIsRefusedAtStartUntilItHasEveryRight() {
        DefaultShop shop(Dialect::Postgres);
        shop.setup.profile.shopUrl = shop.database.readOnlyUrl();
        shop.setup.profile.delivery.statusOnly = true;
        const auto refusalAfter = [&](const char* grant) {
            shop.execute(fill("GRANT %1 TO reader", grant));
            Session session(shop.setup);
            const auto checked = attempt([&] { requirePaymentSettings(session); });
            return checked ? QString() : checked.error().message();
        };
        VERIFY_CONTAINS(refusalAfter("UPDATE (status) ON orders"), "cannot be updated");
        VERIFY_CONTAINS(refusalAfter("UPDATE ON orders"), "processed_webhooks");
        VERIFY_CONTAINS(refusalAfter("INSERT ON processed_webhooks"), "processed_webhooks_id_seq");
        QCOMPARE(refusalAfter("USAGE ON SEQUENCE processed_webhooks_id_seq"), "");
    }
};

CHARGEONCE_SUITE(ReachingTheShopTest)
#include "reaching_the_shop_test.moc"

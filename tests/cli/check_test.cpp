#include "app/gateway/gateway.h"
#include "models/core/platform.h"
#include "models/paystack/reply_parser.h"
#include "models/profile/profile_file.h"
#include "tests/cli/check_results.h"
#include "tests/cli/served_shop.h"
#include "tests/support/suite.h"

#include <QJsonObject>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

/// A merchant's own Idempotency-Key handling, sound unless it is given a flaw.
class KeyHandler {
public:
    explicit KeyHandler(QString flaw) : m_flaw(std::move(flaw)) {}

    QString url() const { return m_server.url("/pay").toString(); }

private:
    ServerResponse serve(const ServerRequest& request) {
        const QByteArray key = request.header("Idempotency-Key");
        if (m_flaw == u"login" && request.header("Authorization") != "Bearer staging-token") {
            return {401};
        }
        if (key.isEmpty() && m_flaw != u"key-optional") {
            return {400};
        }
        std::unique_lock lock(m_mutex);
        if (const auto stored = m_stored.find(key); stored != m_stored.end() && m_flaw != u"no-replay") {
            return stored->second.first == request.body || m_flaw == u"no-fingerprint" ? stored->second.second
                                                                                       : ServerResponse{422};
        }
        const QByteArray id = m_flaw == u"constant" ? "1" : QByteArray::number(++m_runs);
        const ServerResponse made{201, {}, R"({"payment":)" + id + '}'};
        if (m_flaw.startsWith(u"check-then-insert")) {
            // The work takes until a second request has also passed the check, if one comes.
            m_rival.notify_all();
            m_rival.wait_for(lock, 200ms);
        }
        const bool isFirst = m_stored.insert({key, {request.body, made}}).second;
        return isFirst || !m_flaw.endsWith(u"unique") ? made : ServerResponse{500};
    }

    const QString m_flaw;
    std::mutex m_mutex;
    std::condition_variable m_rival;
    int m_runs = 0;
    std::map<QByteArray, std::pair<QByteArray, ServerResponse>> m_stored;
    HttpServer m_server{[this](const ServerRequest& request) { return serve(request); },
                        {.workerThreads = 20}};
};

} // namespace

class CheckTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_folder;

    QString fileWith(const QString& name, const QByteArray& content) const {
        writePrivateFile(m_folder.filePath(name), content);
        return m_folder.filePath(name);
    }

private slots:
    void passesTheGateway_data() { addDialectRows({Dialect::Sqlite, Dialect::Postgres}); }
    void passesTheGateway() {
        QFETCH(Dialect, dialect);
        ServedShop shop(dialect);
        shop.configure(shop.deliveryUrlLine() + "[keys]\nttl = \"3s\"\n");
        shop.sell(1);
        shop.addOrder(2, "pending");
        const Gateway gateway(shop.setup());

        const CliResult webhook =
            checkWebhook(shop, gateway.url("/webhooks/paystack").toString(), {"--wait", "2s"});
        VERIFY_STATUS(webhook, 0);
        AWAIT(shop.endpoint.count() == 1);
        // The underpaid event must not live on as a second payment.
        const CliResult scan = shop.json({"scan"});
        VERIFY_STATUS(scan, 0);
        QCOMPARE(shop.cell("SELECT count(*) FROM @charges WHERE reference = 'ref1'"), "1");

        const CliResult keys = shop.json({"check", "keys", "--url", gateway.url("/pay").toString()});
        VERIFY_STATUS(keys, 0);
        QCOMPARE(listed(keys, "not_checked"), "");

        const QStringList checkout{"check", "checkout", "--url", gateway.url("/checkout").toString()};
        const CliResult first = shop.run(checkout);
        VERIFY_STATUS(first, 0);
        VERIFY_CONTAINS(first.output, "Both got order_2.");
        const CliResult again = shop.run(checkout);
        VERIFY_STATUS(again, 3);
        VERIFY_CONTAINS(again.output, "did not race");
    }

    void namesAKeyHandlersFlaw_data() {
        QTest::addColumn<QString>("flaw");
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("named");
        QTest::addColumn<QString>("unchecked");
        QTest::newRow("sound") << "" << 0 << "" << "expiry";
        QTest::newRow("racy") << "check-then-insert" << 1 << "check_then_insert" << "expiry";
        QTest::newRow("racy, unique") << "check-then-insert unique" << 1 << "check_then_insert" << "expiry";
        QTest::newRow("optional") << "key-optional" << 1 << "key_not_required" << "expiry";
        QTest::newRow("any body") << "no-fingerprint" << 1 << "no_fingerprint" << "expiry";
        QTest::newRow("no replay") << "no-replay" << 1 << "no_replay no_fingerprint" << "race expiry";
        QTest::newRow("one answer") << "constant" << 3 << "" << "replay race expiry";
        QTest::newRow("login") << "login" << 1 << "first_call_fails"
                               << "missing_key replay other_body race expiry";
    }
    void namesAKeyHandlersFlaw() {
        QFETCH(QString, flaw);
        QFETCH(int, status);
        const CliShop shop;
        const KeyHandler handler(flaw);
        const CliResult result = shop.json({"check", "keys", "--url", handler.url()});
        VERIFY_STATUS(result, status);
        QTEST(listed(result, "flaws"), "named");
        QTEST(listed(result, "not_checked"), "unchecked");
    }

    void judgesAKeysLife() {
        ServedShop shop(Dialect::Sqlite);
        const KeyHandler lasting("");
        QCOMPARE(listed(shop.json({"check", "keys", "--url", lasting.url(), "--key-life", "1s"}), "flaws"),
                 "never_expires");
        shop.configure(shop.deliveryUrlLine() + "[keys]\nttl = \"1s\"\n");
        const Gateway brief(shop.setup());
        const CliResult early =
            shop.json({"check", "keys", "--url", brief.url("/pay").toString(), "--key-life", "3s"});
        VERIFY_CONTAINS(listed(early, "flaws"), "expires_early");
    }

    void sendsTheGivenRequestAndRepeatsNoSecret() {
        const CliShop shop;
        shop.writeProfile(DatabaseUrl::sqliteFile(m_folder.filePath("absent.db")), false);
        const KeyHandler handler("login");
        const QString junit = m_folder.filePath("keys.xml");
        const QStringList command{"check",   "keys", "--url", handler.url() + "?token=staging-token",
                                  "--junit", junit};
        const CliResult result =
            shop.run(command + QStringList{"--body", fileWith("body", "item=1"), "--headers",
                                           fileWith("headers", "Authorization: Bearer staging-token\r\n")});
        VERIFY_STATUS(result, 0);
        VERIFY_CONTAINS(result.output, "Passed, with 1 step not checked.");
        QCOMPARE(junitCounts(junit), "6/0/0/1");
        QFile saved(junit);
        QVERIFY(saved.open(QFile::ReadOnly));
        QString said = result.output + result.errors + saved.readAll() + shop.json({"audit"}).output;
        VERIFY_CONTAINS(said, "Integration check of http://127.0.0.1");

        for (const QStringList& mistake :
             {QStringList{"--headers", fileWith("bad", "Bearer staging-token")},
              QStringList{"--headers", "Authorization: Bearer staging-token"},
              QStringList{"--key-life", "soon"}, QStringList{"--url", "staging/pay"},
              QStringList{"--junit", saved.fileName() + "/below.xml"}}) {
            const CliResult refused = shop.run(command + mistake);
            VERIFY_STATUS(refused, 2);
            said += refused.output + refused.errors;
        }
        QVERIFY2(!said.contains("staging-token"), qPrintable(said));
    }

    void knowsNothingOfAnEndpointThatIsSilent() {
        CliShop shop;
        shop.addSale(1, "pending");
        shop.addOrder(2, "pending");
        const HttpServer silent([](const ServerRequest&) { return std::optional<ServerResponse>(); });
        const QString url = silent.url().toString();
        for (const CliResult& result : {checkWebhook(shop, url), shop.json({"check", "keys", "--url", url}),
                                        shop.json({"check", "checkout", "--url", url, "--order", "2"})}) {
            VERIFY_STATUS(result, 3);
            QVERIFY(!result.each("steps", "outcome").contains("passed"));
        }
    }

    void failsANaiveCheckout_data() {
        QTest::addColumn<bool>("isNumbered");
        QTest::addColumn<QString>("named");
        QTest::newRow("a reference per click") << true << "two_checkouts";
        QTest::newRow("one reference, initialized twice") << false << "second_click_fails";
    }
    void failsANaiveCheckout() {
        QFETCH(bool, isNumbered);
        CliShop shop;
        shop.addOrder(7, "pending");
        std::atomic<int> clicks = 0;
        const HttpServer naive([&](const ServerRequest& request) {
            const OrderId order(memberOf(request.body, "order_id"));
            const Reference reference(fill("order_%1_%2", order, isNumbered ? ++clicks : 0));
            const auto link = Session(shop.setup)
                                  .paystack()
                                  .initialize({reference,
                                               {500'000, Currency::naira()},
                                               normalEmail(memberOf(request.body, "email")),
                                               order});
            const QJsonObject data{{"reference", reference.text()},
                                   {"authorization_url", link ? link->url : ""}};
            return link ? ServerResponse{200, {}, QJsonDocument(QJsonObject{{"data", data}}).toJson()}
                        : ServerResponse{400};
        });
        const CliResult result = shop.json({"check", "checkout", "--url", naive.url().toString()});
        VERIFY_STATUS(result, 1);
        QTEST(listed(result, "flaws"), "named");
    }

    void takesNoLoginPageForACheckout() {
        CliShop shop;
        shop.addOrder(7, "pending");
        for (const char* body : {R"({"ok":false,"error":"login required","url":"/login"})",
                                 R"({"url":"https://shop.example/login"})",
                                 R"({"authorization_url":"https://shop.example/oauth"})",
                                 R"({"status":false,"reference":"E401","url":"/login"})"}) {
            const HttpServer locked([&](const ServerRequest&) { return ServerResponse{200, {}, body}; });
            const CliResult result = shop.json({"check", "checkout", "--url", locked.url().toString()});
            VERIFY_STATUS(result, 3);
            QCOMPARE(listed(result, "not_checked"), "both_answered one_reference one_url");
        }
    }

    void readsIndexes_data() { addDialectRows(); }
    void readsIndexes() {
        QFETCH(Dialect, dialect);
        CliShop shop(dialect);
        shop.writeProfile(shop.database.readOnlyUrl(), false);
        const auto outcomes = [&] {
            return shop.json({"check", "schema"}).each("steps", "outcome").mid(0, 2).join(' ');
        };
        shop.execute("CREATE INDEX by_status ON orders (status, paystack_reference)");
        QCOMPARE(outcomes(), "passed failed");
        shop.execute(fill("CREATE INDEX by_reference ON orders (paystack_reference, status)%1",
                          dialect == Dialect::MySql ? "" : " WHERE paystack_reference IS NOT NULL"));
        const CliResult sound = shop.json({"check", "schema"});
        VERIFY_STATUS(sound, 0);
        QCOMPARE(listed(sound, "not_checked"), "stable_references key_life");

        shop.execute("DROP TABLE processed_webhooks");
        shop.execute("CREATE TABLE processed_webhooks (id INTEGER PRIMARY KEY, event_id VARCHAR(50), "
                     "event_type VARCHAR(50), provider VARCHAR(50), UNIQUE (event_id, id))");
        shop.execute("CREATE INDEX by_event ON processed_webhooks (event_id)");
        QCOMPARE(outcomes(), "failed passed");
        shop.execute("CREATE UNIQUE INDEX per_provider ON processed_webhooks (provider, event_id)");
        QCOMPARE(outcomes(), "not_checked passed");
        shop.execute("CREATE UNIQUE INDEX per_type ON processed_webhooks (event_type, event_id)");
        QCOMPARE(outcomes(), "passed passed");

        shop.execute("CREATE VIEW sales AS SELECT * FROM orders");
        shop.writeProfile(shop.database.url(), false, "[orders]\ntable = \"sales\"");
        const CliResult view = shop.run({"check", "schema"});
        VERIFY_STATUS(view, 3);
        VERIFY_CONTAINS(view.output, "sales is a view");
    }

    void readsRecentTrade_data() {
        QTest::addColumn<QString>("kept");
        QTest::addColumn<QString>("abandoned");
        QTest::addColumn<QString>("outcome");
        QTest::newRow("from the id") << "order_1" << "" << "passed";
        QTest::newRow("numbered attempts") << "order_1_2" << "order_1" << "passed";
        QTest::newRow("random, retried") << "x7Kq92mZ" << "p0Lw38aT" << "failed";
        QTest::newRow("random, never retried") << "x7Kq92mZ" << "" << "not_checked";
        QTest::newRow("timed") << "1_1798000000" << "" << "failed";
    }
    void readsRecentTrade() {
        QFETCH(QString, kept);
        QFETCH(QString, abandoned);
        CliShop shop;
        shop.addOrder(1, "fulfilled");
        shop.execute(fill("UPDATE orders SET paystack_reference = '%1'", kept));
        Charge charge = CliShop::chargeFor(1);
        charge.metadataOrderId = {};
        charge.reference = Reference(kept);
        shop.paystack.put(charge);
        if (!abandoned.isEmpty()) {
            charge.reference = Reference(abandoned);
            charge.status = "abandoned";
            charge.paidAt.reset();
            shop.paystack.put(charge);
        }
        const QStringList before = shop.snapshot();
        QTEST(shop.json({"check", "schema"}).each("steps", "outcome").at(2), "outcome");
        QCOMPARE(shop.snapshot(), before);
    }

    void comparesKeyLifeWithPaystacksRetries() {
        const CliShop shop;
        const auto outcome = [&](const QString& profile, const QStringList& options = {}) {
            shop.writeProfile(shop.database.url(), false, profile);
            return shop.json(QStringList{"check", "schema"} + options).each("steps", "outcome").at(3);
        };
        const QString route = "[[gateway.routes]]\npath = \"/pay\"\nttl = \"12h\"\n";
        QCOMPARE(outcome("[keys]\nttl = \"71h\""), "failed");
        QCOMPARE(outcome("[keys]\nttl = \"72h\""), "passed");
        QCOMPARE(outcome("", {"--key-life", "24h"}), "failed");
        QCOMPARE(outcome(route), "failed");
        QCOMPARE(outcome(route + "retry_window = \"1h\""), "passed");
    }

    void settlesACheckThatWasCutOff() {
        CliShop shop;
        Session session({loadProfile(shop.profilePath()), shop.secrets});
        session.audit().begin(session.actor(), {"check keys", "old", "why"}, currentTime() - 1h);
        session.audit().begin(session.actor(), {"check keys", "running", "why"});
        QCOMPARE(shop.run({"scan"}).status, 0);
        QCOMPARE(session.audit().about({"old"}).at(0).result.value().outcome, "not_checked");
        QVERIFY(!session.audit().about({"running"}).at(0).result);
    }
};

CHARGEONCE_SUITE(CheckTest)
#include "check_test.moc"

#include "models/core/platform.h"
#include "models/paystack/webhook_event.h"
#include "models/profile/profile_file.h"
#include "tests/cli/check_results.h"
#include "tests/cli/node_handler.h"
#include "tests/cli/served_shop.h"
#include "tests/support/suite.h"

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

/// A merchant's webhook handler, sound unless it is given a flaw.
class WebhookHandler {
public:
    WebhookHandler(CliShop& shop, QString flaw)
        : m_key(shop.paystack.key()), m_flaw(std::move(flaw)), m_database(shop.database.connect()) {}

    QString url() const { return m_server.url("/hook").toString(); }
    std::atomic<int> requests = 0;

private:
    bool has(const char* flaw) const { return m_flaw.split(' ').contains(flaw); }

    ServerResponse serve(const ServerRequest& request) {
        ++requests;
        // A queue so slow that nothing is worked on until the real, indented event has come.
        if (has("queued")) {
            m_queue.append(request);
            if (request.body.contains('\n')) {
                std::ranges::for_each(std::exchange(m_queue, {}), [this](const auto& each) { work(each); });
            }
            return {has("says-401") && !request.body.contains('\n') ? 401 : 200};
        }
        return work(request);
    }

    ServerResponse work(const ServerRequest& request) {
        const bool skipsSignature = has("no-signature") || (has("optional-signature") &&
                                                            request.header("x-paystack-signature").isEmpty());
        const QByteArray reprinted = QByteArray(request.body).replace(": ", ":").replace('\n', "");
        const QByteArray due = webhookSignature(m_key, has("reserialise") ? reprinted : request.body);
        if (has("wrong-key") || (request.header("x-paystack-signature") != due && !skipsSignature)) {
            return {has("always-200") ? 200 : 401};
        }
        const Charge charge = *parseWebhookEvent(request.body).charge;
        const bool isNew =
            has("no-dedupe") ||
            m_database->execute("INSERT INTO processed_webhooks (event_id, event_type, reference) "
                                "VALUES (?, 'charge.success', ?) ON CONFLICT DO NOTHING",
                                {toText(charge.id), charge.reference}) == 1;
        if (isNew && !has("crash")) {
            m_database->execute(
                "UPDATE orders SET status = 'fulfilled' WHERE paystack_reference = ? AND (amount = ? OR ?)",
                {charge.reference, charge.amount.minor, has("no-amount")});
        }
        return {200};
    }

    const Secret m_key;
    const QString m_flaw;
    QList<ServerRequest> m_queue;
    std::unique_ptr<Connection> m_database;
    HttpServer m_server{[this](const ServerRequest& request) { return serve(request); },
                        {.workerThreads = 1}};
};

void addPeerRows() {
    QTest::addColumn<QString>("flaw");
    QTest::addColumn<QString>("named");
    QTest::newRow("sound") << "" << "";
    QTest::newRow("no-signature") << "no-signature" << "no_signature";
    QTest::newRow("reserialise") << "reserialise" << "reserialise";
    QTest::newRow("no-dedupe") << "no-dedupe" << "no_dedupe";
    QTest::newRow("no-amount") << "no-amount" << "no_amount";
    QTest::newRow("crash") << "crash" << "crash_after_marker";
}

} // namespace

class CheckWebhookTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_folder;

private slots:
    void namesAWebhookHandlersFlaw_data() {
        addPeerRows();
        QTest::newRow("reserialise behind 200") << "reserialise always-200" << "reserialise";
        QTest::newRow("sound, queued") << "queued" << "";
        QTest::newRow("no signature, queued") << "no-signature queued" << "no_signature";
        QTest::newRow("401, then works") << "no-signature queued says-401" << "no_signature";
        QTest::newRow("signature only if present") << "optional-signature" << "no_signature";
        QTest::newRow("wrong key") << "wrong-key" << "not_fulfilled";
    }
    void namesAWebhookHandlersFlaw() {
        QFETCH(QString, flaw);
        QFETCH(QString, named);
        CliShop shop;
        shop.addSale(1, "pending");
        const WebhookHandler handler(shop, flaw);
        const QString junit = m_folder.filePath("webhook.xml");
        const CliResult result = checkWebhook(shop, handler.url(), {"--junit", junit});
        VERIFY_STATUS(result, named.isEmpty() ? 0 : 1);
        QCOMPARE(listed(result, "flaws"), named);
        QCOMPARE(junitCounts(junit).left(6), named.isEmpty() ? "4/0/0/" : "4/1/0/");
        QCOMPARE(result.each("steps", "fix").join("").isEmpty(), named.isEmpty());
        if (flaw == u"wrong-key") {
            QCOMPARE(listed(result, "not_checked"), "forged underpaid once");
        }
        const AuditEntry entry =
            Session({loadProfile(shop.profilePath()), shop.secrets}).audit().about({"ref1"}).at(0);
        QCOMPARE(entry.intent.action, "check webhook");
        QCOMPARE(entry.intent.before, "order 1: pending");
        QCOMPARE(entry.result->outcome, result["outcome"].toString());
        VERIFY_CONTAINS(entry.result->after, "order 1: " + shop.cell("SELECT status FROM orders"));
    }

    void namesTheNodeHandlersFlaw_data() { addPeerRows(); }
    void namesTheNodeHandlersFlaw() {
        QFETCH(QString, flaw);
        QFETCH(QString, named);
        if (!NodeHandler::isAvailable()) {
            QSKIP(NodeHandler::needs);
        }
        CliShop shop(Dialect::Postgres);
        shop.addSale(1, "pending");
        const NodeHandler handler(shop, flaw);
        AWAIT(!handler.deliveries().isEmpty());
        const CliResult result = checkWebhook(shop, handler.endpoint(), {"--wait", "2s"});
        VERIFY_STATUS(result, named.isEmpty() ? 0 : 1);
        QCOMPARE(listed(result, "flaws"), named);
    }

    void countsRepeatedMarkersAndMissesNone() {
        CliShop shop;
        shop.addSale(1, "pending");
        shop.execute("DROP TABLE processed_webhooks");
        const WebhookHandler unrecorded(shop, "no-dedupe");
        const QString junit = m_folder.filePath("unknown.xml");
        const CliResult unknown = checkWebhook(shop, unrecorded.url(), {"--junit", junit});
        VERIFY_STATUS(unknown, 3);
        QCOMPARE(listed(unknown, "not_checked"), "once");
        QCOMPARE(junitCounts(junit), "4/0/1/0");

        shop.addOrder(1, "pending");
        shop.execute(
            "CREATE TABLE processed_webhooks (id INTEGER PRIMARY KEY, event_id, event_type, reference)");
        const WebhookHandler unconstrained(shop, "");
        const CliResult repeated = checkWebhook(shop, unconstrained.url());
        QCOMPARE(listed(repeated, "flaws"), "no_dedupe");
        VERIFY_CONTAINS(repeated.output, "recorded 20 times");
    }

    void sendsNothingForAnUnsuitableChargeOrInLiveMode() {
        CliShop shop;
        const WebhookHandler handler(shop, "");
        for (const char* status : {"cancelled", "fulfilled"}) {
            shop.addSale(1, status);
            const CliResult refused = checkWebhook(shop, handler.url());
            VERIFY_STATUS(refused, 1);
            VERIFY_CONTAINS(refused.errors, "needs a paid test charge");
        }
        shop.addOrder(1, "pending");
        shop.addMarker(*shop.paystack.find(Reference("ref1")));
        VERIFY_CONTAINS(checkWebhook(shop, handler.url()).errors, "already recorded");

        shop.writeProfile(shop.database.url(), false, "mode = \"live\"");
        shop.secrets.paystackKey = SimulatedPaystack(Mode::Live).key();
        const QString junit = m_folder.filePath("live.xml");
        writePrivateFile(junit, "an earlier pass");
        for (const QStringList& words :
             {QStringList{"webhook", "--reference", "ref1", "--url", handler.url()},
              QStringList{"keys", "--url", handler.url()}, QStringList{"checkout", "--url", handler.url()},
              QStringList{"schema"}}) {
            const CliResult live = shop.json(QStringList{"check"} + words + QStringList{"--junit", junit});
            VERIFY_STATUS(live, 1);
            VERIFY_CONTAINS(live.errors, "refused in live mode");
            QCOMPARE(live["outcome"].toString(), "not_checked");
            QCOMPARE(junitCounts(junit).section('/', 1, 2), "0/1");
        }
        QCOMPARE(handler.requests, 0);
    }
};

CHARGEONCE_SUITE(CheckWebhookTest)
#include "check_webhook_test.moc"

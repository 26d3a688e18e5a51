#include "models/core/version.h"
#include "tests/cli/cli_shop.h"
#include "tests/support/suite.h"

#include <QJsonArray>
#include <QJsonObject>
#include <QRegularExpression>

#include <atomic>
#include <future>

using namespace chargeonce;
using namespace chargeonce::test;

class ReadingTest : public QObject {
    Q_OBJECT

    /// Order 1 is a clean sale, and order 2 was paid twice.
    static void addTrade(CliShop& shop) {
        shop.addSale(1, "fulfilled");
        shop.addSale(2, "fulfilled");
        Charge second = CliShop::chargeFor(2);
        second.id = TransactionId{18446744073709551615ULL};
        second.reference = Reference("again");
        shop.paystack.put(second);
    }

private slots:
    void explainsItself() {
        const CliResult help = CliProcess({"--help"}).finish();
        VERIFY_STATUS(help, 0);
        for (const QString command : {"install", "sync", "scan", "lookup", "verify", "fulfill", "replay",
                                      "keys list", "audit", "demo", "alert dismiss"}) {
            VERIFY_CONTAINS(help.output, command);
            VERIFY_CONTAINS(CliProcess(command.split(' ') << "--help").finish().output,
                            "Usage: chargeonce-cli " + command);
        }
        VERIFY_CONTAINS(CliProcess({"--version"}).finish().output, version());
        const CliResult bare = CliProcess({"scan"}).finish();
        VERIFY_STATUS(bare, 2);
        VERIFY_CONTAINS(bare.errors, "--profile");
    }

    void rejectsBadUsageBeforeAskingPaystack() {
        const CliShop shop;
        const std::map<QString, QString> complaints{{"", "Name one of the commands"},
                                                    {"scna", "no command \"scna\""},
                                                    {"keys", "Name one of the commands"},
                                                    {"scan --colour", "colour"},
                                                    {"scan --yes", "does not take --yes"},
                                                    {"scan now", "too many"},
                                                    {"verify", "too few"},
                                                    {"verify -", "No reference"},
                                                    {"sync --from 2026-02-30", "2026-02-30"},
                                                    {"sync --from 2999-01-01", "future"},
                                                    {"scan --from 2020-02-02 --to 2020-02-01", "after --to"},
                                                    {"fulfill ref1 --yes", "--reason"},
                                                    {"replay --reason x --yes", "either"},
                                                    {"replay ref1 --from 2020-01-01 --reason x", "either"},
                                                    {"alert acknowledge first", "no alert id"},
                                                    {"alert dismiss 1", "--reason"},
                                                    {"keys list --state stuck", "pending, completed"},
                                                    {"audit --limit 0", "--limit"}};
        for (const auto& [words, complaint] : complaints) {
            const CliResult result = shop.json(words.split(' ', Qt::SkipEmptyParts));
            VERIFY_STATUS(result, 2);
            VERIFY_CONTAINS(result.errors, complaint);
            VERIFY_CONTAINS(result["error"]["message"].toString(), complaint);
        }
        QVERIFY(shop.paystack.requests().empty());
    }

    void namesWhatIsWrongWithTheSetup() {
        CliShop shop(Dialect::Postgres);
        const auto complaint = [&] {
            const CliResult result = shop.json({"scan"});
            return fill("exit %1: %2", result.status, result.errors);
        };
        const auto about = [](const QString& cause) { return QRegularExpression("^exit 2: .*" + cause); };
        shop.writeProfile(shop.database.url(), false, "[orders]\ntable = \"purchases\"");
        VERIFY_CONTAINS(complaint(), about("purchases"));
        shop.writeProfile(shop.database.url(), false, "[orders]\namout = \"amount\"");
        VERIFY_CONTAINS(complaint(), about("amout"));
        shop.writeProfile(shop.database.url(), false);
        shop.secrets.paystackKey = Secret("sk_live_hunter2");
        VERIFY_CONTAINS(complaint(), about("live key"));
        shop.secrets = {shop.paystack.key(), Secret("hunter2")};
        VERIFY_CONTAINS(complaint(), about("password"));
        QVERIFY(!complaint().contains("hunter2"));
    }

    void findsADoubleChargeWithAReadOnlyLogin_data() { addDialectRows(); }
    void findsADoubleChargeWithAReadOnlyLogin() {
        QFETCH(Dialect, dialect);
        CliShop shop(dialect);
        shop.writeProfile(shop.database.readOnlyUrl(), false);
        addTrade(shop);
        CliResult result = shop.json({"scan"});
        VERIFY_STATUS(result, 1);
        QCOMPARE(result.each("findings", "kind"), QStringList{"duplicate_charge"});
        const QJsonValue finding = result["findings"][0];
        QCOMPARE(finding["order_ids"].toArray(), QJsonArray{"2"});
        QCOMPARE(finding["references"].toArray(), QJsonArray({"ref2", "again"}));
        QCOMPARE(finding["amount_minor"].toInteger(), 500'000);
        QCOMPARE(finding["currency"].toString(), "NGN");
        VERIFY_CONTAINS(shop.run({"scan"}).output, "Owed to customers: ₦5,000.00.");

        result = shop.json({"lookup", "Customer2@example.com"});
        VERIFY_STATUS(result, 1);
        QCOMPARE(result["verdict"].toString(), "charged_twice");
        QVERIFY(result.each("charges", "id").contains("18446744073709551615"));
        result = shop.json({"lookup", "ref1"});
        VERIFY_STATUS(result, 0);
        QCOMPARE(result["verdict"].toString(), "charged_once");

        result = shop.start({"--json", "verify", "ref1", "-"})->finish("nothing\nref1\n");
        VERIFY_STATUS(result, 1);
        QCOMPARE(result.each("results", "agreement"), QStringList({"agrees", "unknown"}));
        result = shop.json({"keys", "list", "--limit", "1"});
        QCOMPARE(result.each("keys", "state"), QStringList{"completed"});
        QVERIFY(result["has_more"].toBool());
    }

    void saysWhatItKnowsAndExits3WhenPaystackIsDown() {
        CliShop shop;
        shop.paystack.setOutage(true);
        CliResult result = shop.run({"scan"});
        VERIFY_STATUS(result, 3);
        QVERIFY2(result.output.startsWith("Cannot tell"), qPrintable(result.output));
        QCOMPARE(shop.run({"scan", "--offline"}).status, 3);

        shop.paystack.setOutage(false);
        addTrade(shop);
        QCOMPARE(shop.run({"scan"}).status, 1);
        shop.paystack.setOutage(true);
        result = shop.json({"scan"});
        VERIFY_STATUS(result, 3);
        QCOMPARE(result.each("findings", "kind"), QStringList{"duplicate_charge"});
        QCOMPARE(result["error"]["kind"].toString(), "unreachable");
        QVERIFY(!result["not_checked"].toArray().isEmpty());
        result = shop.json({"lookup", "ref1"});
        VERIFY_STATUS(result, 3);
        QCOMPARE(result["verdict"].toString(), "cannot_tell");
        result = shop.json({"verify", "ref1", "ref2"});
        VERIFY_STATUS(result, 3);
        QCOMPARE(result["not_checked"].toArray(), QJsonArray({"ref1", "ref2"}));

        shop.paystack.clearRequests();
        QCOMPARE(shop.run({"scan", "--offline"}).status, 1);
        QVERIFY(shop.paystack.requests().empty());
    }

    void aKilledSyncCarriesOn() {
        std::atomic<int> pages = 0;
        CliShop shop;
        std::promise<void> killed;
        for (int id = 1; id <= 60; ++id) {
            shop.addSale(id, "pending");
        }
        shop.paystack.setPageCap(10);
        shop.paystack.intercept(
            [&pages, wasKilled = killed.get_future().share()](const PaystackRequest& request) {
                if (request.path == "/transaction" && request.parameters.contains("next") && ++pages == 3) {
                    wasKilled.wait();
                }
                return std::nullopt;
            });
        const auto first = shop.start({"sync"});
        QTRY_COMPARE_WITH_TIMEOUT(pages.load(), 3, 60'000);
        first->kill();
        QCOMPARE(first->finish().status, -1);
        killed.set_value();
        // The pages before the kill were kept, and the period does not pass for copied.
        CliResult result = shop.json({"scan", "--offline"});
        QCOMPARE(result["findings"].toArray().size(), 30);
        QVERIFY(!result["not_checked"].toArray().isEmpty());

        shop.paystack.clearRequests();
        result = shop.json({"sync"});
        VERIFY_STATUS(result, 0);
        const auto requests = shop.paystack.requests();
        QVERIFY(
            std::ranges::find(requests, "/transaction", &PaystackRequest::path)->parameters.contains("next"));
        QCOMPARE(shop.json({"scan", "--offline"}).each("findings", "kind"),
                 QStringList(60, "paid_not_fulfilled"));
    }

    void installKeepsTheHistory_data() { addDialectRows(); }
    void installKeepsTheHistory() {
        QFETCH(Dialect, dialect);
        CliShop shop(dialect);
        addTrade(shop);
        const QString id = shop.json({"scan"}).each("findings", "id").at(0);
        QCOMPARE(shop.json({"alert", "acknowledge", id})["alert"]["state"].toString(), "acknowledged");
        QCOMPARE(shop.run({"alert", "note", id, "Asked", "the", "bank"}).status, 0);
        QCOMPARE(
            shop.json({"alert", "dismiss", id, "--reason", "Kept as credit"})["alert"]["state"].toString(),
            "dismissed");
        const QJsonValue history = shop.json({"audit"})["entries"];
        QCOMPARE(history.toArray().size(), 3);
        const QStringList before = shop.snapshot();

        CliResult result = shop.json({"install"});
        if (dialect == Dialect::MySql) {
            QVERIFY(result.status > 0);
            VERIFY_CONTAINS(result.errors, "MySQL");
        } else {
            VERIFY_STATUS(result, 0);
            QVERIFY(QFile::remove(result["previous_workspace"].toString()));
            QVERIFY(shop.json({"install"})["was_installed"].toBool());
        }
        QJsonArray entries = shop.json({"audit"})["entries"].toArray();
        for (int installs = dialect == Dialect::MySql ? 0 : 2; installs > 0; --installs) {
            QCOMPARE(entries.takeAt(0).toObject()["action"].toString(), "install");
        }
        QCOMPARE(entries, history.toArray());
        result = shop.json({"scan"});
        VERIFY_STATUS(result, 0);
        QCOMPARE(shop.json({"alert", "reopen", id})["alert"]["state"].toString(), "new");
        VERIFY_CONTAINS(shop.run({"alert", "show", id}).output, "Asked the bank");
        QCOMPARE(shop.snapshot(), before);
    }

    void aCustomersTextCannotDriveTheTerminal() {
        CliShop shop;
        Charge charge = CliShop::chargeFor(1);
        charge.email = normalEmail(QString("a\x1b[2j\nb") + QChar(0x9b) + QChar(0x202e) + "@example.com");
        shop.paystack.put(charge);
        for (const QStringList& command : {QStringList{"scan"}, {"lookup", "ref1"}, {"verify", "ref1"}}) {
            VERIFY_CONTAINS(shop.run(command).output, "a\uFFFD[2j b\uFFFD\uFFFD@example.com");
        }
        QCOMPARE(shop.json({"scan"}).each("findings", "customer"), QStringList{charge.email.text()});
    }
};

CHARGEONCE_SUITE(ReadingTest)
#include "reading_test.moc"

#include "app/sandbox/paystack_json.h"
#include "models/core/platform.h"
#include "models/paystack/webhook_signature.h"
#include "tests/faults/watched_shop.h"
#include "tests/support/own_redis.h"

#include <QDirIterator>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

constexpr auto redisPassword = "redis-password-5f1c9a";
constexpr auto wrongPassword = "mistyped-password-77e0b2";
constexpr auto customerToken = "customer-token-c41d07";
/// The simulated Paystack writes the transaction's id in hex after "AUTH_".
constexpr auto authorizationCode = "AUTH_3";
constexpr auto rawBodies = "table chargeonce.webhook_bodies";

/// Answers every request with an error page that quotes it, as a framework in debug mode does.
std::optional<ServerResponse> quoteRequest(const ServerRequest& request) {
    QByteArray page = request.body;
    for (const auto& [name, value] : request.headers) {
        page += '\n' + name + ": " + value;
    }
    return ServerResponse{500, {}, page};
}

QByteArray outputOf(const QString& program, const QStringList& arguments) {
    QProcess process;
    process.start(program, arguments);
    if (!process.waitForFinished() || process.exitCode() != 0) {
        throw std::runtime_error(fill("%1 failed: %2", program, process.errorString()).toStdString());
    }
    return process.readAllStandardOutput();
}

/// A shop with every kind of secret, and everything that ChargeOnce has said or stored about it.
class Search {
public:
    Search() {
        qputenv("CHARGEONCE_REDIS_PASSWORD", redisPassword);
        shop.secrets.webhookSecret = Secret("whsec_0d9e41b7c2");
        shop.secrets.signingSecret = Secret("signing-secret-a83b56");
        for (int id = 2; id <= 5; ++id) {
            shop.addSale(id, "pending");
        }
        shop.chargeAgain(1);
        writePrivateFile(m_files.filePath("headers"), QByteArray("Authorization: Bearer ") + customerToken);
        configure();
    }

    WatchedShop shop{Dialect::Postgres};
    std::map<QString, QByteArray> written;

    void configure(const QString& extra = {}) const {
        shop.writeProfile(shop.database.url(), true,
                          fill("[orders]\namount_unit = \"minor\"\n[webhooks]\nendpoint = "
                               "\"%1/hook\"\n[keys]\nstore = \"%2\"\n"
                               "[gateway]\nlisten = \"127.0.0.1:0\"\nupstream = \"%1\"\n[delivery]\nurl = "
                               "\"%1/deliver\"\n%3",
                               m_endpoint.url().toString(), m_redis.url().toString(), extra));
    }

    /// OUT, HEADERS, SHOP and DAYS in `line` stand for this shop's own.
    CliResult run(const QString& line) {
        const QDate today = QDate::currentDate();
        const CliResult result = shop.run(QProcess::splitCommand(
            QString(line)
                .replace("OUT", fill("%1/%2", m_exports.path(), written.size()))
                .replace("HEADERS", m_files.filePath("headers"))
                .replace("SHOP", m_endpoint.url().toString())
                .replace("DAYS", fill("--from %1 --to %2", today.addDays(-2).toString(Qt::ISODate),
                                      today.addDays(1).toString(Qt::ISODate)))));
        written[fill("command %1: %2", written.size(), line)] = (result.output + result.errors).toUtf8();
        return result;
    }

    int exportCount() const { return static_cast<int>(QDir(m_exports.path()).entryList(QDir::Files).size()); }

    /// "place: secret" for each one that is where it should not be.
    QStringList leaks() {
        readFiles();
        readTables();
        const QByteArrayList secrets{shop.paystack.key().reveal(),
                                     shop.database.password().reveal(),
                                     shop.secrets.webhookSecret.reveal(),
                                     shop.secrets.signingSecret.reveal(),
                                     redisPassword,
                                     wrongPassword,
                                     customerToken,
                                     authorizationCode};
        QStringList found;
        for (const auto& [place, content] : written) {
            for (const QByteArray& secret : secrets) {
                if (content.contains(secret) || content.contains(secret.toHex())) {
                    found.append(place + ": " + secret);
                }
            }
        }
        return found;
    }

private:
    void readFiles() {
        written["profile"] = contentOf(shop.profilePath());
        for (const QString& folder : {dataFolder(), configFolder(), shop.cacheFolder(), m_exports.path()}) {
            for (QDirIterator files(folder, QDir::Files | QDir::Hidden, QDirIterator::Subdirectories);
                 files.hasNext();) {
                const QString path = files.next();
                written[path] = path.endsWith(u".xlsx")  ? outputOf("unzip", {"-p", path})
                                : path.endsWith(u".pdf") ? outputOf("pdftotext", {path, "-"})
                                                         : contentOf(path);
            }
        }
    }

    void readTables() {
        Connection& database = shop.database.connection();
        for (const QString& table :
             database.rows("SELECT schemaname || '.' || tablename FROM pg_tables WHERE "
                           "schemaname IN ('public', 'chargeonce')",
                           {}, [](const Row& row) { return row.text(0); })) {
            written["table " + table] =
                shop.cell(fill("SELECT string_agg(whole::text, ' ') FROM %1 AS whole", table)).toUtf8();
        }
    }

    OwnRedis m_redis{{"--requirepass", redisPassword}};
    HttpServer m_endpoint{RequestHandler(quoteRequest)};
    QTemporaryDir m_files;
    QTemporaryDir m_exports;
};

const QStringList readings{"scan",      "lookup ref1", "verify ref1 ref2",
                           "keys list", "outages",     "reconcile DAYS"};
const QStringList changes{"fulfill ref2 --reason Asked --yes", "refund again1 --reason Twice --yes",
                          "replay ref3 --sign --reason Lost --yes",
                          "check webhook --reference ref4 --wait 1s --junit OUT.xml"};

} // namespace

class SecretsTest : public QObject {
    Q_OBJECT

private slots:
    void noCommandOrFileTellsOne() {
        Search search;
        for (const QString& line :
             readings + changes +
                 QStringList{"replay ref3 ref4 --sign --reason Lost --yes --out OUT.csv", "run list",
                             "run show 1 --out OUT.xlsx", "alert show 1", "check schema --junit OUT.xml",
                             "check keys --url SHOP/orders --headers HEADERS --junit OUT.xml",
                             "check checkout --url SHOP/checkout --headers HEADERS --junit OUT.xml",
                             "reconcile DAYS --out OUT.xlsx", "reconcile DAYS --out OUT.pdf",
                             "reconcile DAYS --out OUT.json", "install", "audit", "audit --out OUT.csv"}) {
            for (const QString& form : {"--json " + line, line}) {
                const CliResult result = search.run(form);
                QVERIFY2(result.status >= 0 && result.status != 2, qPrintable(form + ": " + result.errors));
            }
        }
        QCOMPARE(search.leaks().join('\n'), "");
        QVERIFY(search.exportCount() >= 16);
        QVERIFY(search.written["table public.orders"].contains("AUTH_*"));
        QVERIFY(search.written["table chargeonce.audit"].contains("Twice"));
    }

    void noFailureTellsOne() {
        Search search;
        const auto failEverything = [&](const QStringList& lines) {
            for (const QString& line : lines) {
                search.run(line);
            }
            return search.run("scan").status;
        };
        const QByteArray quoted = search.shop.paystack.key().reveal() + " for AUTH_3132";
        for (const ServerResponse& answer :
             {paystackError(400, "Bad header: Bearer " + quoted, "bad_request"),
              ServerResponse{
                  200, {}, R"({"status":true,"data":[{"id":)" + paystack_json::string(quoted) + "}]}"}}) {
            search.shop.paystack.intercept([answer](const PaystackRequest&) { return answer; });
            QCOMPARE(failEverything(readings + changes), 3);
            // Only the change itself is answered so.
            search.shop.paystack.intercept([answer](const PaystackRequest& request) {
                return request.method == u"POST" ? std::optional(answer) : std::nullopt;
            });
            search.run("refund again1 --reason Twice --yes");
            search.run("replay ref3 --reason Lost --yes");
        }
        search.shop.paystack.intercept({});

        qputenv("CHARGEONCE_REDIS_PASSWORD", wrongPassword);
        QVERIFY(failEverything({"keys list", "keys purge"}) > 0);
        const Credentials right = search.shop.secrets;
        for (const Credentials& wrong :
             {Credentials{right.paystackKey, Secret(wrongPassword)},
              Credentials{Secret(QByteArray("sk_test_") + wrongPassword), right.databasePassword},
              Credentials{right.webhookSecret, right.databasePassword}}) {
            search.shop.secrets = wrong;
            QCOMPARE(failEverything({"lookup ref1", "fulfill ref2 --reason Asked"}), 2);
        }
        search.shop.secrets = right;

        // People paste secrets into a profile, where the error must not repeat them.
        for (const char* pasted :
             {"[workspace]\nurl = \"postgresql://owner:%1@127.0.0.1:1/shop\"", "[workspace]\nurl = \"%1\"",
              "[workspace]\nurl = \"postgresql://127.0.0.1:1/shop?password=%1\"", "secret_key = \"%1\"",
              "secret_key = %1", "give_up_after = \"%1\"",
              "[checkout]\nsuccess_url = \"http://a:%1@127.0.0.1/\""}) {
            search.configure(fill(pasted, QString(right.paystackKey.reveal())));
            QCOMPARE(search.run("scan").status, 2);
        }
        search.configure();
        QCOMPARE(search.leaks().join('\n'), "");
    }

    void theGatewayTellsNone() {
        Search search;
        WatchedShop& shop = search.shop;
        VERIFY_STATUS(search.run("install"), 0);
        const ServeProcess gateway(shop.profilePath(), shop.secrets);
        const auto keep = [&](const HttpResponse& answer) {
            search.written[fill("answer %1", search.written.size())] = answer.body;
            return answer.status;
        };
        const auto announce = [&](const QByteArray& body, const Secret& secret) {
            return keep(
                gateway.send("/webhooks/paystack", body,
                             {"Paystack-Signature: " + timedWebhookSignature(secret, body, currentTime())}));
        };
        const QByteArray event =
            paystack_json::chargeSuccessEvent(shop.paystack.find(Reference("ref2")).value());
        QVERIFY(event.contains(authorizationCode));
        QCOMPARE(announce(event, Secret(wrongPassword)), 401);
        QCOMPARE(announce(event.chopped(9), shop.secrets.webhookSecret), 400);
        for (const QByteArray& body : {event, QByteArray(event).replace("charge.success", "invoice.update"),
                                       QByteArray(event).replace("500000", "\"AUTH_3132\"")}) {
            QCOMPARE(announce(body, shop.secrets.webhookSecret), 200);
        }
        QCOMPARE(gateway
                     .send(fill("/orders?token=%1", customerToken), "{}",
                           {"Idempotency-Key: k", QByteArray("Authorization: Bearer ") + customerToken})
                     .status,
                 500);
        QCOMPARE(keep(gateway.send("/callback?reference=ref3")), 200);
        shop.addOrder(6, "pending");
        shop.paystack.intercept([key = shop.paystack.key().reveal()](const PaystackRequest&) {
            return paystackError(401, "Invalid key " + key, "invalid_Key");
        });
        QCOMPARE(keep(gateway.checkout(6)), 503);
        AWAIT(shop.cell("SELECT count(DISTINCT queue) FROM chargeonce.attempts WHERE outcome = 'HTTP 500'") ==
              u"2");
        search.run("keys list");
        search.written["log"] = gateway.log().toUtf8();
        search.written["arguments"] = contentOf(fill("/proc/%1/cmdline", gateway.processId()));
        QCOMPARE(search.leaks().join('\n'), "");
        // The search does read the bodies, and the forward that keeps failing is among them.
        QVERIFY(search.written[rawBodies].contains(QByteArray("invoice.update").toHex()));
    }
};

CHARGEONCE_SUITE(SecretsTest)
#include "secrets_test.moc"

#include "models/core/platform.h"
#include "models/net/http_client.h"
#include "models/profile/keychain.h"
#include "models/profile/profile_file.h"
#include "models/profile/profile_keys.h"
#include "models/profile/saved_profiles.h"
#include "tests/support/history_rows.h"
#include "tests/support/suite.h"

#include <QTemporaryDir>

using namespace chargeonce;

namespace {

const QString shopSection = "[shop]\nurl = \"sqlite:///srv/shop.db\"\n";

const QString everyKey = CHARGEONCE_SOURCE_DIR "/tests/data/every_key.toml";

QString contentOf(const QString& path) {
    QFile file(path);
    return file.open(QFile::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
}

} // namespace

class ProfileTest : public QObject {
    Q_OBJECT

    QString written(const QString& text, const QString& name = "acme.toml") {
        writePrivateFile(m_folder.filePath(name), text.toUtf8());
        return m_folder.filePath(name);
    }

    QTemporaryDir m_folder;

private slots:
    void needsOnlyTheShopsUrl() {
        const Profile profile = loadProfile(written(shopSection));
        QCOMPARE(profile.name, "acme");
        QCOMPARE(profile.shopUrl.database, "/srv/shop.db");
        QVERIFY(!profile.writable);
        QVERIFY(profile.orders == OrdersMapping());
        QVERIFY(profile.workspaceLocation().database.startsWith(dataFolder() + "/workspaces/test-"));
        QVERIFY(QFile::link(profile.path, m_folder.filePath("link.toml")));
        QVERIFY(loadProfile(m_folder.filePath("link.toml")) == profile);
    }

    void readsAndSavesEveryKey() {
        const Profile profile = loadProfile(written(contentOf(everyKey)));
        for (const ProfileKey& key : profileKeys()) {
            QVERIFY2(key.write(profile) != key.write({}) || key.isExplicit(profile), qPrintable(key.path));
        }
        QCOMPARE(profile.name, "Ọjà \"Big\" \\ Shop");
        QCOMPARE(profile.orders.fulfilled, QStringList({"PAID", "2", "true"}));
        QCOMPARE(profile.orders.defaultCurrency.code(), "KES");
        QVERIFY(profile.orders.updatedAt == (MappedName{"updated_at", true}));
        QVERIFY(profile.keys.ttl == 90min);
        QVERIFY(profile.gateway.routes == (std::vector<RouteSettings>{{"/orders/*/pay", "POST", false, 12h,
                                                                       10h, "X-Tenant", "session", true},
                                                                      {"/login/**", {}, true}}));
        saveProfile(profile);
        QVERIFY(loadProfile(profile.path) == profile);
        QCOMPARE(QFileInfo(profile.path).permissions() & (QFile::ReadGroup | QFile::ReadOther), 0);
    }

    void anEmptyCheckoutSectionCountsAndIsKept() {
        QVERIFY(!loadProfile(written(shopSection)).checkout.isEnabled);
        const QString path = written(shopSection + "[checkout]\n");
        QVERIFY(loadProfile(path).checkout.isEnabled);
        saveProfile(loadProfile(path));
        recordInstalled(path);
        QVERIFY(loadProfile(path).checkout.isEnabled);
    }

    void savingKeepsTheFilesMode() {
        const QString path = written(shopSection, "shared.toml");
        QVERIFY(QFile::setPermissions(path, QFile::ReadOwner | QFile::WriteOwner | QFile::ReadGroup));
        const auto before = QFile::permissions(path);
        saveProfile(loadProfile(path));
        QCOMPARE(QFile::permissions(path), before);
    }

    void anExplicitListTakesItsStatusesFromTheDefaults() {
        const Profile profile =
            loadProfile(written(shopSection + "[orders]\nopen = [\"pending\", \"failed\"]"));
        QCOMPARE(profile.orders.cancelled, QStringList({"cancelled", "refunded"}));
        saveProfile(profile);
        QVERIFY(loadProfile(profile.path) == profile);
    }

    void namesTheLineTheKeyAndTheFix_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("message");
        const auto row = [](const char* tail, const char* message) {
            QTest::newRow(QByteArray(tail).simplified()) << shopSection + tail << message;
        };
        row("writeable = true", "line 3: unknown key shop.writeable. Did you mean shop.writable?");
        row("[[gateway.routes]]\npath = '/a'\nttl = '719m'\nretry_window = '10h'",
            "Give it a ttl of \"12h\" or more.");
        row("[[gateway.routes]]\npath = '/a'\nretry_window = '4d'", "line 3: this route's keys live 94h");
        row("[[gateway.routes]]\npath = '/a*'", "line 4: gateway.routes.path must be a plain path");
        row("[[gateway.routes]]\npath = '/a/../b'", "must be a plain path");
        row("[[gateway.routes]]\nexempt = true", "this route has no path");
        row("[[gateway.routes]]\nexmpt = true", "Did you mean gateway.routes.exempt?");
        row("[[gateway.routes]]\npath = '/'\nexempt = true\nttl = '1h'", "takes only path and method");
        row("[gateway.routes]\npath = '/'", "start each route with [[gateway.routes]].");
        row("[order]\ntable = 'x'", "line 3: unknown key order. Did you mean [orders]?");
        row("timezone = 'UTC'", "It belongs above the first section");
        row("amount_unit = 'major'", "It belongs under [orders]");
        row("[keys]\ncolour = 'red'", "The choices here are store, ttl, layout, table.");
        row("[paystack]\nsecret_key = 'hunter2'", "keeps no secrets");
        row("[[orders]]\ntable = 'x'", "Write it once, as [orders]");
        row("writable = 'true'", "line 3: shop.writable must be true or false");
        row("writable = 1", "must be true or false");
        row("writable = yes", "line 3: this is not valid TOML");
        row("[orders]\ntable = 5", "must be text in quotes");
        row("[orders]\nstatus = ''", "orders.status cannot be empty");
        row("[orders]\nfulfilled = 'paid'", "must be a list");
        row("[orders]\nfulfilled = [1.5]", "must list text");
        row("[orders]\nfulfilled = []", "orders.fulfilled is empty");
        row("[orders]\nopen = ['fulfilled']", "orders.fulfilled is empty");
        row("[orders]\nopen = ['a']\nfulfilled = ['a']", "\"a\" is in both orders.fulfilled and orders.open");
        row("[orders]\namount_unit = 'kobo'", R"(must be "minor" or "major")");
        row("[orders]\nstored_timezone = 'GMT+1'", "must name a time zone");
        row("[orders]\nstored_timezone = 'Africa/Lagoss'", "must name a time zone");
        row("[orders]\ndefault_currency = 'naira'", "three-letter");
        row("[matching]\nreference_patterns = ['order_{ID}']", "needs {id} once");
        row("[keys]\nttl = '94'", "such as \"94h\"");
        row("[keys]\nttl = '0h'", "above zero");
        row("[keys]\nstore = 'redis://:hunter2@127.0.0.1'", "holds a password");
        row("[gateway]\nlisten = '8080'", "an address and a port");
        row("[paystack]\nmode = 'hunter2'", R"(must be "test" or "live")");
        row("[paystack]\nbase_url = 'http://proxy.example'", "only on loopback");
        row("[paystack]\nbase_url = ''", "must be a whole URL");
        row("[webhooks]\nendpoint = 'shop.example/hook'", "must be a whole URL");
        row("[webhooks]\nendpoint = 'https://a:hunter2@shop.example'", "holds a password");
        row("[workspace]\nurl = 'mysql://a@127.0.0.1/b'", "MySQL cannot hold a workspace");
        row("[workspace]\nurl = 'sqlite:///srv/shop.db'", "the shop's own database");
        QTest::newRow("no url") << "name = 'x'" << "has no shop.url";
        QTest::newRow("password") << "shop.url = 'postgres://a:hunter2@127.0.0.1/b'"
                                  << "CHARGEONCE_DB_PASSWORD";
        QTest::newRow("password option")
            << "shop.url = 'postgres://a@127.0.0.1/b?password=hunter2'" << "password";
    }
    void namesTheLineTheKeyAndTheFix() {
        QFETCH(QString, text);
        QFETCH(QString, message);
        const Failure failure = test::failureOf([&] { loadProfile(written(text)); });
        QCOMPARE(failure.kind(), FailureKind::Invalid);
        VERIFY_CONTAINS(failure.message(), message);
        QVERIFY(!failure.message().contains("hunter2"));
    }

    void refusesWhatIsNoProfile() {
        VERIFY_CONTAINS(test::failureOf([&] { loadProfile(m_folder.path()); }).message(), "no such file");
        const QString huge = written(QString(2'000'000, '#'));
        VERIFY_CONTAINS(test::failureOf([&] { loadProfile(huge); }).message(), "over 1 MB");
    }

    void neverReplacesAGoodFileWithABadOne() {
        Profile profile = loadProfile(written(shopSection));
        profile.orders.fulfilled.clear();
        test::failureOf([&] { saveProfile(profile); });
        QCOMPARE(contentOf(profile.path), shopSection);
    }

    void recordsAnInstallAndKeepsTheRest_data() {
        QTest::addColumn<QString>("before");
        QTest::addColumn<QString>("after");
        const QString shop = "shop.url = 'sqlite:///s.db' # ₦\n";
        const auto row = [&](const char* name, const char* before, const char* after) {
            QTest::newRow(name) << shop + before << shop + after;
        };
        row("absent", "# end", "# end\n[workspace]\nurl = \"shop\"\n");
        row("replaced", "[workspace]\r\nurl = 'sqlite:///Ọjà.db' # ours\r\n",
            "[workspace]\r\nurl = \"shop\" # ours\r\n");
        row("last", "[workspace]\nurl = 'sqlite:///w.db'", "[workspace]\nurl = \"shop\"");
        row("empty section", "[workspace] # ours\n[keys]", "[workspace] # ours\nurl = \"shop\"\n[keys]");
        row("inline", "workspace = {url = 'sqlite:///w.db'}\n", "workspace = {url = \"shop\"}\n");
        row("empty inline", "workspace = {}\n", "workspace = { url = \"shop\" }\n");
    }
    void recordsAnInstallAndKeepsTheRest() {
        QFETCH(QString, before);
        QFETCH(QString, after);
        const QString path = written(before);
        recordInstalled(path);
        QCOMPARE(contentOf(path), after);
        QVERIFY(loadProfile(path).workspaceLocation() == loadProfile(path).shopUrl);
    }

    void aNewShopNeverInheritsAWorkspace() {
        const Profile shop{.name = "../Acme Store", .shopUrl = DatabaseUrl::sqliteFile("/srv/shop.db")};
        const Profile first = addProfile(shop);
        QCOMPARE(first.path, configFolder() + "/acme-store.toml");
        createPrivateFile(test::pathNamedWorkspace(dataFolder(), first.path));
        removeProfile(first.path);
        QCOMPARE(addProfile(shop).path, configFolder() + "/acme-store-2.toml");

        writePrivateFile(configFolder() + "/broken.toml", "name =");
        const auto saved = savedProfiles();
        QCOMPARE(saved.size(), 2);
        QCOMPARE(saved[0].profile->name, shop.name);
        VERIFY_CONTAINS(saved[1].profile.error().message(), "not valid TOML");
    }

    void tellsKeysApart() {
        const auto refusal = [](const char* key) {
            return test::failureOf([&] { requireKeyOfMode(Secret(key), Mode::Test); }).message();
        };
        QCOMPARE(modeOfKey(Secret("rk_live_1")), Mode::Live);
        QCOMPARE(modeOfKey(Secret("sk_test_1")), Mode::Test);
        VERIFY_CONTAINS(refusal("sk_live_1"), "is a live key, and this profile is in test mode");
        VERIFY_CONTAINS(refusal("pk_test_1"), "public key");
        VERIFY_CONTAINS(refusal("whsec_1"), "signing secret");
        VERIFY_CONTAINS(refusal("sk_test_1\nsk_test_2"), "line break");
        VERIFY_CONTAINS(refusal(""), "PAYSTACK_SECRET_KEY");
    }

    void withoutAKeychainSecretsComeFromTheEnvironmentAlone() {
        const Profile profile = loadProfile(written(contentOf(everyKey)));
        QVERIFY(loadCredentials(profile).paystackKey.isEmpty());
        qputenv("PAYSTACK_SECRET_KEY", "sk_live_1\n");
        const auto restore = qScopeGuard([] { qunsetenv("PAYSTACK_SECRET_KEY"); });
        QCOMPARE(loadCredentials(profile).paystackKey.reveal(), "sk_live_1");
        VERIFY_CONTAINS(overriddenByEnvironment({Secret("sk_live_2")}), "PAYSTACK_SECRET_KEY");

        std::optional<Result<void>> stored;
        storeCredentials(profile, {Secret("sk_live_2")}, this,
                         [&](const Result<void>& result) { stored = result; });
        QTRY_VERIFY(stored);
        VERIFY_CONTAINS(stored->error().message(), "asked for at each start");
    }

    void knowsLoopback() {
        for (const char* host : {"localhost", "127.0.0.1", "127.8.0.1", "::1"}) {
            QVERIFY2(isLoopbackHost(host), host);
        }
        for (const char* host : {"", "localhost.example", "127.0.0.1.example", "192.0.2.1"}) {
            QVERIFY2(!isLoopbackHost(host), host);
        }
    }
};

CHARGEONCE_SUITE(ProfileTest)
#include "profile_test.moc"

#include "models/core/moment.h"
#include "models/keys/open_key_store.h"
#include "models/profile/profile_file.h"
#include "models/session/session.h"
#include "tests/cli/cli_shop.h"
#include "tests/support/own_redis.h"
#include "tests/support/suite.h"

using namespace chargeonce;
using namespace chargeonce::test;

class KeysTest : public QObject {
    Q_OBJECT

private slots:
    void listsReleasesAndPurgesKeysInRedis() {
        const CliShop shop;
        OwnRedis redis;
        shop.writeProfile(shop.database.url(), false, fill("[keys]\nstore = \"%1\"", redis.url().toString()));
        Session session({.profile = loadProfile(shop.profilePath())});
        const auto store = openKeyStore(session);
        const auto claim = [&](const QString& path, const QString& name, Duration age) {
            const Moment at = currentTime() - age;
            const KeyRecord key{.id = {"POST", path, name},
                                .token = ClaimToken(name),
                                .claimedAt = at,
                                .expiresAt = at + 94h};
            store->claim(key, {});
            return key;
        };
        KeyRecord expired = claim("/pay", "expired", 95h);
        expired.storedState = KeyState::Completed;
        store->finish(expired);
        claim("/pay", "stuck", 95h);
        claim("/tip", "running", 0s);

        QCOMPARE(shop.json({"keys", "list"}).each("keys", "key"), (QStringList{"running", "stuck"}));
        QCOMPARE(
            shop.json({"keys", "list", "--route", "POST /pay", "--state", "pending"}).each("keys", "key"),
            {"stuck"});
        QCOMPARE(shop.json({"scan"}).each("findings", "kind"), {"stuck_key"});

        const QStringList release{"keys", "release", "POST", "/pay", "stuck", "--reason", "It never ran"};
        VERIFY_STATUS(shop.run({"keys", "release", "POST", "/pay", "stuck", "--yes"}), 2);
        QCOMPARE(shop.json(release)["outcome"], "would_release");
        VERIFY_CONTAINS(shop.run(release).output, "may have had effects");
        QVERIFY(store->find({"POST", "/pay", "stuck"}));
        const CliResult released = shop.json(release + QStringList{"--yes"});
        VERIFY_STATUS(released, 0);
        QCOMPARE(released["outcome"], "released");
        QVERIFY(!store->find({"POST", "/pay", "stuck"}));
        QCOMPARE(shop.json({"audit"}).each("entries", "reason"), {"It never ran"});
        VERIFY_STATUS(shop.run({"keys", "release", "POST", "/tip", "running", "--reason", "why", "--yes"}),
                      1);
        QCOMPARE(shop.json({"keys", "purge"})["keys"], 1);
        VERIFY_STATUS(shop.run({"scan"}), 0);

        redis.kill();
        VERIFY_STATUS(shop.run({"keys", "list"}), 3);
        const CliResult scanned = shop.run({"scan"});
        VERIFY_STATUS(scanned, 3);
        VERIFY_CONTAINS(scanned.output, "Stuck keys.");
    }

    void saysThatAnotherLibraryRecordsNoHits() {
        const CliShop shop;
        const OwnRedis redis;
        redis.run({"SET", "node-idempotency:POST:/pay:k1", R"({"status":"IN_PROGRESS"})"});
        shop.writeProfile(
            shop.database.url(), false,
            fill("[keys]\nstore = \"%1\"\nlayout = \"node-idempotency\"", redis.url().toString()));
        VERIFY_CONTAINS(shop.run({"keys", "list"}).output, "records no hits");
        const CliResult listed = shop.json({"keys", "list"});
        QCOMPARE(listed.each("keys", "key"), {"k1"});
        QVERIFY(listed["keys"][0]["claimed_at"].isNull());
        QVERIFY(listed["last_24_hours"].isUndefined());
        VERIFY_STATUS(shop.run({"keys", "purge"}), 2);
    }
};

CHARGEONCE_SUITE(KeysTest)
#include "keys_test.moc"

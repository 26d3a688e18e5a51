#include "models/core/collections.h"
#include "models/core/every_row.h"
#include "models/keys/key_release.h"
#include "models/keys/key_reports.h"
#include "models/keys/key_upkeep.h"
#include "models/keys/open_key_store.h"
#include "models/profile/profile_file.h"
#include "models/profile/shop_identity.h"
#include "tests/gateway/rig.h"
#include "tests/support/file_content.h"
#include "tests/support/own_redis.h"

#include <QJsonArray>
#include <QJsonDocument>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

/// What a running 0.2.0 gateway stored for the requests below. Its stuck keys' life is over.
QByteArray released(const QString& file) {
    return contentOf(CHARGEONCE_SOURCE_DIR "/tests/data/released_keys/" + file);
}

void restore(const OwnRedis& redis) {
    for (const auto& words : QJsonDocument::fromJson(released("redis.json")).array()) {
        RedisCommand command;
        for (const auto& word : words.toArray()) {
            command << word.toString().toUtf8();
        }
        redis.run(command);
        redis.run({"EXPIRE", command[1], "3600"});
    }
}

Reply postForm(const QUrl& gateway, const QByteArray& boundary) {
    return ask(gateway, "POST /pay",
               "Idempotency-Key: multipart\r\nContent-Type: multipart/form-data; boundary=" + boundary +
                   "\r\n",
               "--" + boundary + "\r\nContent-Disposition: form-data; name=\"item\"\r\n\r\n7\r\n--" +
                   boundary + "--\r\n");
}

struct UpgradedRig : Rig {
    explicit UpgradedRig(const QString& store) {
        setup.profile.gateway.routes = {{.path = "/form", .callerCookie = "session"}};
        if (store == u"redis") {
            setup.profile.keys.store = redis.url();
            restore(redis);
            return;
        }
        Session session(setup);
        for (const QByteArray& statement : released("workspace.sql").trimmed().split('\n')) {
            session.workspace().connection().execute(statement);
        }
    }

    OwnRedis redis;
};

QStringList keysOf(const Setup& setup, std::optional<KeyState> state = std::nullopt) {
    Session session(setup);
    const auto keys = everyRow([&](PageRequest request) {
        request.limit = 3;
        return listKeys(session, {.state = state}, request);
    });
    return toTexts(pluck(keys, [](const KeyRecord& key) { return key.id.key; }));
}

void addRows() {
    QTest::addColumn<QString>("store");
    QTest::newRow("workspace") << "workspace";
    QTest::newRow("redis") << "redis";
}

} // namespace

class ReleasedKeysTest : public QObject {
    Q_OBJECT

private slots:
    void stillReplay_data() { addRows(); }
    void stillReplay() {
        QFETCH(QString, store);
        const UpgradedRig rig(store);
        const QStringList stored = keysOf(rig.setup);
        QCOMPARE(stored.size(), 10);
        const Gateway gateway(rig.setup);
        const QUrl url = gateway.url();
        QCOMPARE(post(url, "/pay", "plain", "[]").status, 422);
        QCOMPARE(post(url, "/pay", "bearer", "{}", "Authorization: Bearer ben\r\n").status, 422);
        for (int round = 0; round < 2; ++round) {
            QCOMPARE(post(url, "/pay", "plain").body, "first plain");
            QCOMPARE(post(url, "/pay", "bearer", "{}", "Authorization: Bearer ada\r\n").body, "first bearer");
            QCOMPARE(post(url, "/pay", "api-key", "{}", "X-Api-Key: ada\r\n").body, "first api-key");
            QCOMPARE(post(url, "/pay", "cookies", "{}", "Cookie: z=1; a=2\r\n").header("X-Order"), "7");
            QCOMPARE(post(url, "/form", "named", "{}", "Cookie: session=ada; seen=2\r\n").body,
                     "first named");
            QCOMPARE(postForm(url, "edgeA").body, "first multipart");
            QCOMPARE(post(url, "/pay", "broke").status, 500);
        }
        const Reply otherBoundary = postForm(url, "edgeB");
        QCOMPARE(otherBoundary.status, 422);
        QVERIFY2(!otherBoundary.body.contains("new key"), otherBoundary.body);
        QCOMPARE(rig.shop.runs(), 0);
        QCOMPARE(keysOf(rig.setup), stored);

        QCOMPARE(post(url, "/pay", "expired-page").body, "run 1");
        QCOMPARE(keysOf(rig.setup).size(), 10);
        Session session(rig.setup);
        using enum KeyState;
        QCOMPARE(countKeys(session),
                 (std::map<KeyState, std::int64_t>{{Pending, 2}, {Completed, 7}, {Failed, 1}, {Expired, 0}}));
    }

    void stuckOnesAreHeldUntilReleased_data() { addRows(); }
    void stuckOnesAreHeldUntilReleased() {
        QFETCH(QString, store);
        const UpgradedRig rig(store);
        Session session(rig.setup);
        QCOMPARE(purgeKeys(session, currentTime() + 1h).keys, 0);
        if (store == u"redis") {
            QCOMPARE(rig.redis.run({"TTL", "chargeonce:test:key:POST /brief stuck"}).number, -1);
            QCOMPARE(rig.redis.run({"TTL", "chargeonce:test:pending"}).number, -1);
        }
        const Gateway gateway(rig.setup);
        QCOMPARE(post(gateway.url(), "/brief", "stuck").status, 409);
        QCOMPARE(keysOf(rig.setup, KeyState::Pending), (QStringList{"stuck-too", "stuck"}));
        for (const char* key : {"stuck", "stuck-too"}) {
            QCOMPARE(releaseKey(session, {"POST", "/brief", key}, "It never ran").outcome,
                     ReleaseOutcome::Released);
            QCOMPARE(post(gateway.url(), "/brief", key).status, 201);
        }
        QCOMPARE(keysOf(rig.setup, KeyState::Pending), QStringList());
    }

    void oneInRedisNeverRunsAgainWhateverAnotherShopDoes() {
        const UpgradedRig ada("redis");
        Rig ben;
        ben.setup.profile.keys.store = ada.redis.url();
        const Gateway adas(ada.setup);
        const Gateway bens(ben.setup);
        QCOMPARE(post(bens.url(), "/pay", "bearer", "[]").status, 422);
        QCOMPARE(post(adas.url(), "/pay", "bearer", "{}", "Authorization: Bearer ada\r\n").body,
                 "first bearer");
        QVERIFY(post(bens.url(), "/pay", "plain").isReplay());
        QCOMPARE(post(adas.url(), "/pay", "plain").body, "first plain");

        Session session(ben.setup);
        QCOMPARE(releaseKey(session, {"POST", "/brief", "stuck"}, "Not ours").outcome,
                 ReleaseOutcome::Released);
        QCOMPARE(post(bens.url(), "/brief", "stuck").status, 201);
        QCOMPARE(post(adas.url(), "/brief", "stuck").status, 409);
        QVERIFY(keysOf(ada.setup, KeyState::Pending).contains("stuck"));
        QCOMPARE(ada.shop.runs(), 0);
    }

    void twoShopsOnOneRedisShareNoKeys() {
        const OwnRedis redis;
        std::array<Rig, 3> shops{Rig(), Rig(), Rig()};
        shops[2].setup.profile.shopUrl = shops[0].setup.profile.shopUrl;
        shops[2].setup.profile.paystack.mode = Mode::Live;
        for (Rig& rig : shops) {
            rig.setup.profile.keys.store = redis.url();
            {
                const Gateway gateway(rig.setup);
                QVERIFY(!post(gateway.url(), "/pay", "k").isReplay());
                QVERIFY(post(gateway.url(), "/pay", "k").isReplay());
            }
            QCOMPARE(rig.shop.runs(), 1);
            QCOMPARE(keysOf(rig.setup), {"k"});
            Session session(rig.setup);
            QCOMPARE(countKeys(session).at(KeyState::Completed), 1);
            const Period hour{currentTime() - 1h, currentTime()};
            QVERIFY(readKeySeries(session, hour, 1min).total == (KeyCounts{.hits = 1, .misses = 1}));
        }
    }

    void aShopKeepsItsKeysWhenItsProfileOrItsDatabaseMoves() {
        const OwnRedis redis;
        Rig rig;
        Profile& profile = rig.setup.profile;
        profile.keys.store = redis.url();
        QCOMPARE(post(Gateway(rig.setup).url(), "/pay", "k").body, "run 1");
        profile.path = rig.folder.filePath("moved.toml");
        QVERIFY(post(Gateway(rig.setup).url(), "/pay", "k").isReplay());

        profile.keys.store.setQuery("shop=" + shopIdentity(profile));
        profile.shopUrl.database += "_moved";
        saveProfile(profile);
        profile.keys = loadProfile(profile.path).keys;
        QVERIFY(post(Gateway(rig.setup).url(), "/pay", "k").isReplay());
    }
};

CHARGEONCE_SUITE(ReleasedKeysTest)
#include "released_keys_test.moc"

#include "models/core/collections.h"
#include "models/core/crypto.h"
#include "models/keys/open_key_store.h"
#include "models/keys/redis_key_commands.h"
#include "models/keys/request_identity.h"
#include "tests/gateway/rig.h"
#include "tests/support/own_redis.h"

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

/// A gateway's Redis that a test writes to directly.
struct WrittenRig : Rig {
    WrittenRig() { setup.profile.keys.store = redis.url(); }

    QByteArray tailOf(const QString& key) const { return "key:POST " + path + ' ' + key.toUtf8(); }
    QByteArray nameOf(const QString& key) const { return prefix + tailOf(key); }
    QByteArray ownNameOf(const QString& key) const { return ownPrefix + tailOf(key); }

    /// As version 0.1.0 left a key that `post` had sent.
    KeyRecord writeAsHash(const QString& key, KeyState state, std::optional<StoredResponse> response) {
        const ServerRequest request{.headers = {{"Content-Type", "application/json"}}, .body = "{}"};
        const Moment at = currentTime() - 1h;
        KeyRecord record{.id = {"POST", path, key},
                         .token = ClaimToken("0123456789abcdef0123456789abcdef"),
                         .storedState = state,
                         .fingerprint = fingerprintOf(request).hash,
                         .credentialsHash = sha256("c0:").toHex(),
                         .claimedAt = at,
                         .expiresAt = at + 94h,
                         .response = std::move(response)};
        const QByteArray entry = redisTime(at) + redisNumber(++sequence) + record.id.text().toUtf8();
        RedisCommand fields{"HSET", nameOf(key)};
        fields << "state" << codeOf(state).toUtf8() << "entry" << entry;
        fields << "expires_at" << redisTime(record.expiresAt) << "token" << record.token.text().toUtf8();
        fields << "fingerprint" << record.fingerprint.toUtf8();
        fields << "credentials_hash" << record.credentialsHash.toUtf8();
        if (state != KeyState::Pending) {
            record.finishedAt = at + 1s;
            record.note = state == KeyState::Failed ? "Turned away.\nTwice, à 9 h." : "";
            fields << "finished_at" << redisTime(at + 1s) << "note" << record.note.toUtf8();
        }
        if (record.response) {
            fields << "status" << QByteArray::number(record.response->status);
            fields << "headers" << packedHeaders(record.response->headers) << "body" << record.response->body;
        }
        redis.run(fields);
        redis.run({"EXPIRE", nameOf(key), "3600"});
        redis.run({"ZADD", prefix + "claims", "0", entry});
        redis.run({"ZADD", prefix + codeOf(state).toUtf8(), redisTime(record.expiresAt), entry});
        record.expiresAt = state == KeyState::Pending ? pendingKeyExpiry : record.expiresAt;
        return record;
    }

    OwnRedis redis;
    QByteArray prefix = "chargeonce:test:";
    QByteArray ownPrefix = redisPrefixesOf(setup.profile).own;
    int sequence = 0;
};

} // namespace

class RedisLayoutTest : public QObject {
    Q_OBJECT

private slots:
    void theFirstReleasesKeysAreReadWhole() {
        WrittenRig rig;
        const StoredResponse stored{201, {{"X-Order", "7"}}, QByteArray("a\n\0\xff", 4)};
        const std::vector<KeyRecord> written{rig.writeAsHash("done", KeyState::Completed, stored),
                                             rig.writeAsHash("failed", KeyState::Failed, {}),
                                             rig.writeAsHash("stuck", KeyState::Pending, {})};
        Session session(rig.setup);
        const auto store = openKeyStore(session);
        const auto oldestFirst = [&] {
            auto rows = store->list({}, {}, currentTime()).rows;
            std::ranges::reverse(rows);
            return rows;
        };
        QCOMPARE(oldestFirst(), written);
        QCOMPARE(rig.redis.run({"TYPE", rig.nameOf("done")}).bytes, "hash");

        const Gateway gateway(rig.setup, {.limits = {.pendingWait = 50ms}});
        const Reply replayed = post(gateway.url(), rig.path, "done");
        QVERIFY(replayed.isReplay());
        QCOMPARE(replayed.body, stored.body);
        QCOMPARE(replayed.header("X-Order"), "7");
        QCOMPARE(post(gateway.url(), rig.path, "stuck").status, 409);
        QCOMPARE(rig.shop.runs(), 0);
        QCOMPARE(rig.redis.run({"TYPE", rig.ownNameOf("done")}).bytes, "string");
        QVERIFY(rig.redis.run({"TTL", rig.ownNameOf("done")}).number > 3000);
        QCOMPARE(oldestFirst(), written);

        QCOMPARE(post(gateway.url(), rig.path, "failed").body, "run 1");
        QVERIFY(store->release(written[2]));
        QVERIFY(store->release(rig.writeAsHash("untouched", KeyState::Pending, {})));
        auto counts = store->count(currentTime());
        QCOMPARE(counts[KeyState::Completed], 2);
        QCOMPARE(counts[KeyState::Pending] + counts[KeyState::Failed], 0);
        QCOMPARE(rig.redis.run({"ZCARD", rig.ownPrefix + "claims"}).number, 2);
        QCOMPARE(rig.redis.run({"ZCARD", rig.prefix + "claims"}).number, 0);
    }

    void saysAtStartWhatACrashCouldLose() {
        const auto logWith = [](const QStringList& settings) {
            const OwnRedis redis(settings);
            Rig rig;
            rig.setup.profile.keys.store = redis.url();
            std::mutex mutex;
            QString log;
            const auto note = [&](const QString& line) {
                const std::scoped_lock lock(mutex);
                log += line;
            };
            const int status = post(Gateway(rig.setup, {.log = note}).url(), "/pay", "k").status;
            return status == 201 ? log : QString("not served: appendfsync");
        };
        QVERIFY(!logWith({}).contains("appendfsync"));
        QCOMPARE(logWith({"--appendfsync", "everysec"}).count("can lose the keys of the last 2 seconds"), 1);
        VERIFY_CONTAINS(logWith({"--rename-command", "CONFIG", ""}), "does not tell its appendfsync");
        VERIFY_CONTAINS(failureOf([&] { logWith({"--appendfsync", "no"}); }).message(), "appendfsync no");
    }

    void aHitIsOneCommand() {
        WrittenRig rig;
        const Gateway gateway(rig.setup);
        QCOMPARE(post(gateway.url(), rig.path, "k").body, "run 1");
        rig.redis.run({"CONFIG", "RESETSTAT"});
        QVERIFY(post(gateway.url(), rig.path, "k").isReplay());
        const QByteArray commands = rig.redis.run({"INFO", "commandstats"}).bytes;
        VERIFY_CONTAINS(commands, "cmdstat_mget:calls=1,");
        QVERIFY(!commands.contains("cmdstat_evalsha"));
    }

    void aValueThatWeDidNotWriteRunsNothing() {
        WrittenRig rig;
        rig.redis.run({"SET", rig.ownNameOf("text"), "someone else's"});
        rig.redis.run({"LPUSH", rig.ownNameOf("list"), "someone else's"});
        const Gateway gateway(rig.setup);
        QCOMPARE(post(gateway.url(), rig.path, "text").status, 503);
        QCOMPARE(post(gateway.url(), rig.path, "list").status, 503);
        QCOMPARE(post(gateway.url(), rig.path, "ours").body, "run 1");
    }

    void aValueThatIsCutShortIsRefused() {
        const KeyRecord record{.id = {"POST", "/pay", "k"},
                               .token = ClaimToken("t"),
                               .storedState = KeyState::Completed,
                               .expiresAt = Moment(1s),
                               .response = StoredResponse{204, {{"A", "b"}}},
                               .note = "Two\nlines"};
        const QByteArray value = redisValueOf(record, record.storedState, redisPlaceOf(record));
        QCOMPARE(readRedisValue(record.id, value).record, record);
        for (qsizetype size = 0; size < value.size(); ++size) {
            VERIFY_CONTAINS(failureOf([&] { readRedisValue(record.id, value.first(size)); }).message(),
                            "did not write");
        }
    }
};

CHARGEONCE_SUITE(RedisLayoutTest)
#include "redis_layout_test.moc"

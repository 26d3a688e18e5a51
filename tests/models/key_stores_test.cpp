#include "models/core/collections.h"
#include "models/findings/scan.h"
#include "models/keys/key_alerts.h"
#include "models/keys/key_guard.h"
#include "models/keys/key_release.h"
#include "models/keys/key_reports.h"
#include "models/keys/key_upkeep.h"
#include "models/keys/open_key_store.h"
#include "models/keys/redis_key_store.h"
#include "models/session/monitor.h"
#include "tests/support/default_shop.h"
#include "tests/support/own_redis.h"
#include "tests/support/suite.h"

#include <QTcpServer>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

const RedisPrefixes prefixes{"a:own:", "a:"};

KeyId pay(const QString& key) {
    return {"POST", "/pay", key};
}

/// An upstream with status 0 never answers.
GuardOutcome send(KeyStore& store, KeyTally& tally, const QByteArray& key, int status = 201,
                  const KeyPolicy& policy = {}) {
    const ServerRequest request{.method = "POST", .path = "/pay", .headers = {{"Idempotency-Key", key}}};
    return KeyGuard(store, tally)
        .handle(request, policy,
                [status](const ServerRequest& /*request*/) {
                    return status == 0 ? throw Failure(FailureKind::OutcomeUnknown, "No answer.")
                                       : ServerResponse{status};
                })
        .outcome;
}

KeyRecord pending(const QString& key, Duration age = 0s) {
    const Moment at = currentTime() - age;
    return {.id = pay(key), .token = ClaimToken("claim of " + key), .claimedAt = at, .expiresAt = at + 94h};
}

/// Each key with its state, read in small pages.
QStringList listed(Session& session, const KeyFilter& filter = {}, int pageSize = 2) {
    QStringList found;
    PageRequest request{.limit = pageSize};
    do {
        const auto page = listKeys(session, filter, request);
        for (const KeyRecord& key : page.rows) {
            found.append(fill("%1 %2", key.id.text(), codeOf(key.stateAt(currentTime()))));
        }
        request.after = page.next;
    } while (request.after);
    found.sort();
    return found;
}

std::vector<Finding> open(Session& session, FindingKind kind) {
    return pluck(session.alerts().list({.kind = kind}, {}).rows, &Alert::finding);
}

Setup withKeysIn(Setup setup, const std::optional<OwnRedis>& redis) {
    setup.profile.keys.store = redis ? redis->url() : QUrl();
    return setup;
}

struct Rig {
    explicit Rig(const QString& kind)
        : shop(kind == "postgresql" ? Dialect::Postgres : Dialect::Sqlite),
          redis(kind == "redis" ? std::make_optional<OwnRedis>() : std::nullopt) {}

    Setup setup() const {
        Setup made = withKeysIn(shop.setup, redis);
        if (shop.database.url().dialect == Dialect::Postgres) {
            made.profile.workspaceUrl = workspace.emplace(Dialect::Postgres).url();
        }
        return made;
    }

    DefaultShop shop;
    std::optional<OwnRedis> redis;
    mutable std::optional<TestDatabase> workspace;
    Session session{setup()};
    std::unique_ptr<KeyStore> store = openKeyStore(session);
    KeyTally tally;
    KeyUpkeep upkeep{session, tally};
};

void addStoreRows() {
    QTest::addColumn<QString>("kind");
    for (const char* kind : {"sqlite", "postgresql", "redis"}) {
        QTest::newRow(kind) << kind;
    }
}

} // namespace

class KeyStoresTest : public QObject {
    Q_OBJECT

private slots:
    void refusesARedisThatCouldLoseKeys() {
        const OwnRedis redis;
        const auto refusal = [&] {
            const Failure failure = failureOf([&] { RedisLink({.url = redis.url()}).open(); });
            return failure.kind() == FailureKind::Invalid ? failure.message() : QString();
        };
        redis.run({"CONFIG", "SET", "maxmemory-policy", "volatile-lru"});
        VERIFY_CONTAINS(refusal(), "maxmemory-policy noeviction");
        redis.run({"CONFIG", "SET", "maxmemory-policy", "noeviction", "appendonly", "no"});
        VERIFY_CONTAINS(refusal(), "appendonly yes");
        const OwnRedis unsynced({"--appendfsync", "no"});
        const Failure failure = failureOf([&] { RedisLink({.url = unsynced.url()}).open(); });
        QCOMPARE(failure.kind(), FailureKind::Invalid);
        VERIFY_CONTAINS(failure.message(), "appendfsync no");
    }

    void logsInAndKeepsThePasswordToItself() {
        const OwnRedis redis({"--requirepass", "open-sesame"});
        for (const char* wrong : {"", "wrong-sesame"}) {
            const Failure failure =
                failureOf([&] { RedisLink({.url = redis.url(), .password = Secret(wrong)}).open(); });
            QCOMPARE(failure.kind(), FailureKind::Invalid);
            VERIFY_CONTAINS(failure.message(), "CHARGEONCE_REDIS_PASSWORD");
            QVERIFY(!failure.message().contains("sesame"));
        }
        qputenv("CHARGEONCE_REDIS_PASSWORD", "open-sesame");
        const auto unset = qScopeGuard([] { qunsetenv("CHARGEONCE_REDIS_PASSWORD"); });
        RedisKeyStore third({.url = redis.url().toString() + "/3"}, prefixes);
        QVERIFY(third.claim(pending("k"), {}));
        QVERIFY(!RedisKeyStore({.url = redis.url()}, prefixes).find(pay("k")));
    }

    void ridesOutARestartAFullServerAndASilentOne() {
        OwnRedis redis;
        RedisKeyStore store({.url = redis.url()}, prefixes);
        KeyTally tally;
        QCOMPARE(send(store, tally, "k"), GuardOutcome::Ran);
        redis.kill();
        redis.start();
        QCOMPARE(send(store, tally, "k"), GuardOutcome::Replayed);
        redis.kill();
        QCOMPARE(send(store, tally, "new"), GuardOutcome::StoreDown);
        redis.start();
        redis.run({"CONFIG", "SET", "maxmemory", "1"});
        QCOMPARE(send(store, tally, "new"), GuardOutcome::StoreDown);
        QCOMPARE(send(store, tally, "k"), GuardOutcome::Replayed);
        redis.run({"CONFIG", "SET", "maxmemory", "0"});
        QCOMPARE(send(store, tally, "new"), GuardOutcome::Ran);

        QTcpServer silent;
        QVERIFY(silent.listen(QHostAddress::LocalHost));
        RedisLink link({.url = fill("redis://127.0.0.1:%1", silent.serverPort()),
                        .silenceLimit = 50ms,
                        .mustKeepKeys = false});
        QCOMPARE(failureOf([&] { link.read({"PING"}); }).kind(), FailureKind::Unreachable);
        QCOMPARE(failureOf([&] { link.change({"PING"}); }).kind(), FailureKind::OutcomeUnknown);
    }

    void redisExpiresEveryKeyThatIsFinished() {
        const OwnRedis redis;
        RedisKeyStore store({.url = redis.url()}, prefixes);
        KeyTally tally;
        send(store, tally, "brief", 201, {.ttl = 100ms});
        send(store, tally, "failed", 500, {.ttl = 100ms});
        send(store, tally, "lost", 0, {.ttl = 100ms});
        QTRY_COMPARE(redis.run({"KEYS", "*key:*"}).items.size(), 1U);
        QCOMPARE(store.purge(currentTime() + 1h, 10), 2);
        QCOMPARE(send(store, tally, "lost"), GuardOutcome::Conflict);
        for (const RedisReply& name : redis.run({"KEYS", "*"}).items) {
            QCOMPARE(redis.run({"TTL", name.bytes}).number, -1);
        }
        QVERIFY(store.release(store.find(pay("lost")).value()));
        QCOMPARE(redis.run({"KEYS", "*"}).items.size(), 0U);
        QCOMPARE(send(store, tally, "brief"), GuardOutcome::Ran);
    }

    void changesThatShareACommandEachHaveTheirOwnResult() {
        const OwnRedis redis;
        RedisKeyStore store({.url = redis.url()}, prefixes);
        KeyRecord done = pending("done");
        QVERIFY(store.claim(done, {}));
        done.storedState = KeyState::Completed;
        using Commands = RedisKeyCommands;
        const std::array changes{Commands::claim(pending("a"), {}), Commands::claim(pending("a"), {}),
                                 Commands::finish(done), Commands::finish(pending("absent")),
                                 Commands::claim(pending("b"), {})};
        QCOMPARE(pluck(redis.run(Commands(prefixes).change(changes)).items, &RedisReply::number),
                 (std::vector<std::int64_t>{1, 0, 1, 0, 1}));
        auto counts = store.count(currentTime());
        QCOMPARE(counts[KeyState::Pending], 2);
        QCOMPARE(counts[KeyState::Completed], 1);
        QCOMPARE(store.list({}, {}, currentTime()).rows.size(), 3U);
    }

    void pagesThroughThousandsOfKeysInRedis() {
        Rig rig("redis");
        constexpr int total = 4500;
        for (int number = 0; number < total; ++number) {
            KeyRecord key = pending(fill("k%1", number));
            rig.store->claim(key, {});
            key.storedState = number % 1500 == 0 ? KeyState::Failed : KeyState::Completed;
            rig.store->finish(key);
        }
        QStringList all = listed(rig.session, {}, 700);
        QCOMPARE(all.removeDuplicates(), 0);
        QCOMPARE(all.size(), total);
        QCOMPARE(listed(rig.session, {.state = KeyState::Completed}, 700).size(), total - 3);
        QCOMPARE(listed(rig.session, {.state = KeyState::Failed}).size(), 3);
        QCOMPARE(listed(rig.session, {.search = "k0"}), {"POST /pay k0 failed"});
    }

    void releasesOnlyStuckAndFailedKeys_data() { addStoreRows(); }
    void releasesOnlyStuckAndFailedKeys() {
        using enum ReleaseOutcome;
        QFETCH(QString, kind);
        Rig rig(kind);
        Session& session = rig.session;
        send(*rig.store, rig.tally, "done");
        send(*rig.store, rig.tally, "failed", 500);
        send(*rig.store, rig.tally, "no answer", 0);
        rig.store->claim(pending("running"), {});
        rig.store->claim(pending("killed", 2h), {});
        QCOMPARE(checkKeys(session).notChecked, QStringList());
        const std::int64_t revision = session.alerts().revision();
        checkKeys(session);
        QCOMPARE(session.alerts().revision(), revision);
        const auto stuck = open(session, FindingKind::StuckKey);
        QCOMPARE(distinct(pluck(stuck, &Finding::anchor)),
                 (std::vector<QString>{"POST /pay killed", "POST /pay no answer"}));
        QCOMPARE(listed(session, keyFilterOf(stuck[0])), {stuck[0].anchor + " pending"});

        QCOMPARE(previewRelease(session, pay("failed")).outcome, Released);
        QCOMPARE(failureOf([&] { releaseKey(session, pay("failed"), " "); }).kind(), FailureKind::Invalid);
        QVERIFY(session.audit().list({}, {}).rows.empty());
        QCOMPARE(releaseKey(session, pay("failed"), "why", ClaimToken("earlier")).outcome, Changed);
        QCOMPARE(releaseKey(session, pay("done"), "why").outcome, Completed);
        QCOMPARE(releaseKey(session, pay("running"), "why").outcome, StillRunning);
        QCOMPARE(releaseKey(session, pay("absent"), "why").outcome, NotFound);
        QCOMPARE(listed(session).size(), 5);
        for (const char* key : {"failed", "no answer", "killed"}) {
            QCOMPARE(releaseKey(session, pay(key), "It never ran").outcome, Released);
            QCOMPARE(send(*rig.store, rig.tally, key), GuardOutcome::Ran);
        }
        QVERIFY(open(session, FindingKind::StuckKey).empty());
        const AuditEntry entry = session.audit().about({"POST /pay killed"}).at(0);
        QCOMPARE(entry.intent.reason, "It never ran");
        VERIFY_CONTAINS(entry.intent.before, "pending");
        QCOMPARE(entry.result->outcome, "released");
        QCOMPARE(entry.result->after, "absent");
    }

    void upkeepPurgesAndTellsQuietFromGaps_data() { addStoreRows(); }
    void upkeepPurgesAndTellsQuietFromGaps() {
        QFETCH(QString, kind);
        Rig rig(kind);
        const Moment start = std::chrono::floor<std::chrono::minutes>(currentTime());
        KeyRecord old = pending("old", 95h);
        rig.store->claim(old, {});
        old.storedState = KeyState::Completed;
        rig.store->finish(old);
        rig.store->claim(pending("stuck", 95h), {});
        rig.tally.add(start - 36 * 24h, "POST /old", {.hits = 1}, "old");
        rig.tally.add(start, "POST /pay", {.hits = 2});
        rig.upkeep.tick(start);
        rig.upkeep.tick(start + 2min);
        QCOMPARE(listed(rig.session), {"POST /pay stuck pending"});
        QCOMPARE(guardedRoutes(rig.session), {"POST /pay"});
        const KeySeries series = readKeySeries(rig.session, {start, start + 3min}, 1min, "POST /pay");
        QCOMPARE(pluck(series.buckets, &KeyBucket::counts),
                 (std::vector<std::optional<KeyCounts>>{KeyCounts{.hits = 2}, std::nullopt, KeyCounts()}));
        const PurgeReport again = purgeKeys(rig.session);
        QCOMPARE(again.keys + again.counters, 0);
    }

    void aJumpIsAStormAndAQuietNightIsNot_data() { addStoreRows(); }
    void aJumpIsAStormAndAQuietNightIsNot() {
        QFETCH(QString, kind);
        Rig rig(kind);
        const Moment now = currentTime();
        const auto stormsAt = [&](Moment at) {
            rig.upkeep.tick(at);
            checkKeys(rig.session, at);
            return open(rig.session, FindingKind::RetryStorm);
        };
        rig.tally.add(now - 1h, "POST /pay", {.hits = 50, .misses = 950});
        rig.tally.add(now - 1h, "POST /poll", {.hits = 400, .misses = 600});
        rig.tally.add(now, "POST /poll", {.hits = 45, .misses = 55});
        rig.tally.add(now, "POST /night", {.hits = 2, .misses = 1});
        QVERIFY(stormsAt(now).empty());

        rig.tally.add(now, "POST /pay", {.misses = 59});
        for (int request = 0; request < 31; ++request) {
            send(*rig.store, rig.tally, "loud");
        }
        rig.tally.add(now, "POST /pay", {.hits = 10}, "second");
        const auto storms = stormsAt(currentTime());
        QCOMPARE(storms.size(), 1U);
        VERIFY_CONTAINS(storms[0].advice.verdict, "POST /pay: 40% of requests are repeats, up from 5%");
        VERIFY_CONTAINS(storms[0].advice.cause, R"("loud" (30 repeats), "second" (10 repeats))");
        QCOMPARE(keyFilterOf(storms[0]).route, "POST /pay");

        rig.tally.add(now + 1h, "POST /pay", {.hits = 40'000, .misses = 60'000});
        rig.tally.add(now + 2h, "POST /pay", {.hits = 40, .misses = 60});
        QCOMPARE(stormsAt(now + 2h).size(), 1U);
        QVERIFY(stormsAt(now + 3h).empty());

        for (int order = 0; order < 30; ++order) {
            rig.tally.add(now + 72h, fill("POST /orders/%1/pay", order), {.hits = 3, .misses = 1}, "k");
        }
        VERIFY_CONTAINS(stormsAt(now + 72h).at(0).advice.verdict, "several routes");
    }

    void aStoreThatIsDownIsNotCheckedAndClosesNothing() {
        Rig rig("redis");
        const Monitor monitor(rig.session.setup());
        send(*rig.store, rig.tally, "lost", 0);
        QTRY_COMPARE_WITH_TIMEOUT(open(rig.session, FindingKind::StuckKey).size(), 1U, 30'000);
        rig.redis->kill();
        QTRY_VERIFY_WITH_TIMEOUT(monitor.health().notChecked.join(' ').contains("Stuck keys."), 30'000);
        const ScanReport report = scan(rig.session, {});
        VERIFY_CONTAINS(report.notChecked.join(' '), "Stuck keys. The key store at 127.0.0.1");
        QVERIFY(report.keyStoreFailure);
        QCOMPARE(report.alerts.size(), 1U);
    }

    void browsesOtherLibrariesInRedis() {
        const DefaultShop shop;
        const std::optional<OwnRedis> redis(std::in_place, QStringList{"--appendonly", "no"});
        const auto set = [&](const QByteArray& name, const QString& value) {
            redis->run({"SET", name, value.toUtf8()});
        };
        const std::int64_t seconds = currentTime().time_since_epoch() / 1s;
        set("node-idempotency:POST:/a/:id:k1",
            R"({"status":"COMPLETE","fingerPrint":"f","response":{"body":{"id":7},"additional":{"statusCode":201}}})");
        set("node-idempotency:PATCH:/b:k2", R"({"status":"IN_PROGRESS"})");
        set("node-idempotency:POST:/b:k3", "not JSON");
        redis->run({"HSET", "node-idempotency:POST:/b:hash", "a", "b"});
        set("pay#a1", fill(R"({"status":"COMPLETED","expiration":%1,"data":"[1]"})", seconds + 3600));
        set("pay#a2",
            fill(R"({"status":"INPROGRESS","in_progress_expiration":%1})", (seconds + 3600) * 1000));
        set("pay#a3", fill(R"({"status":"INPROGRESS","in_progress_expiration":%1})", (seconds - 60) * 1000));
        set("pay#a4", fill(R"({"status":"COMPLETED","expiration":"%1"})", seconds - 60));
        set("pay#a2:lock", "True");
        for (int other = 0; other < 12; ++other) {
            RedisCommand many{"MSET"};
            for (int number = 0; number < 100; ++number) {
                many += {fill("cache:%1:%2", other, number).toUtf8(), "x"};
            }
            redis->run(many);
        }
        const QByteArray changes = redis->run({"INFO", "persistence"}).bytes;

        Setup setup = withKeysIn(shop.setup, redis);
        setup.profile.keys.layout = KeyLayout::NodeIdempotency;
        Session node(setup);
        QCOMPARE(listed(node),
                 (QStringList{"PATCH /b k2 pending", "POST /a/:id k1 completed", "POST /b k3 pending"}));
        const KeyRecord done = listKeys(node, {.route = "POST /a/:id"}, {}).rows.at(0);
        QCOMPARE(done.response, (StoredResponse{201, {}, R"({"id":7})"}));
        QVERIFY(!done.hasClaimTime() && !done.hasExpiry());
        VERIFY_CONTAINS(listKeys(node, {.search = "k3"}, {}).rows.at(0).note, "not known");
        VERIFY_CONTAINS(foreignKeysNotice(setup.profile), "records no hits");
        QCOMPARE(failureOf([&] { releaseKey(node, done.id, "why"); }).kind(), FailureKind::Invalid);
        QCOMPARE(failureOf([&] { purgeKeys(node); }).kind(), FailureKind::Invalid);

        setup.profile.keys.layout = KeyLayout::Powertools;
        Session powertools(setup);
        QCOMPARE(listed(powertools, {}, 1),
                 (QStringList{"pay a1 completed", "pay a2 pending", "pay a3 failed", "pay a4 expired"}));
        QCOMPARE(listKeys(powertools, {.state = KeyState::Completed}, {}).rows.at(0).response->body, "[1]");
        QCOMPARE(guardedRoutes(powertools), {"pay"});
        QCOMPARE(redis->run({"INFO", "persistence"}).bytes, changes);
    }

    void browsesARocketRidesTable_data() { addDialectRows(); }
    void browsesARocketRidesTable() {
        QFETCH(Dialect, dialect);
        DefaultShop shop(dialect);
        Profile& profile = shop.setup.profile;
        profile.keys.layout = KeyLayout::RocketRides;
        profile.writable = false;
        for (const QString idType : {"INTEGER", "CHAR"}) {
            profile.keys.table = "keys_by_" + idType.toLower();
            Session session(shop.setup);
            VERIFY_CONTAINS(failureOf([&] { listed(session); }).message(), "keys.table");
            shop.execute(fill(
                "CREATE TABLE %1 (id %2, idempotency_key TEXT, request_method TEXT, request_path TEXT, "
                "locked_at TIMESTAMP NULL, recovery_point TEXT, response_code INTEGER, response_body %3)",
                profile.keys.table, idType, dialect == Dialect::Postgres ? "JSONB" : "TEXT"));
            shop.execute(
                fill("INSERT INTO %1 VALUES ('1', 'a', 'POST', '/rides', NULL, 'finished', 201, '[1]'), "
                     "('2', 'b', 'POST', '/rides', '2027-01-01 10:00:00', 'started', NULL, NULL), "
                     "('3', 'c', 'POST', '/tips', NULL, 'ride_created', NULL, NULL)",
                     profile.keys.table));
            QCOMPARE(listed(session), (QStringList{"POST /rides a completed", "POST /rides b pending",
                                                   "POST /tips c failed"}));
            QCOMPARE(listed(session, {KeyState::Pending, "POST /rides", "b"}), {"POST /rides b pending"});
            QCOMPARE(listKeys(session, {.search = "a"}, {}).rows.at(0).response,
                     (StoredResponse{201, {}, "[1]"}));
        }
        profile.keys.table = "orders";
        Session session(shop.setup);
        VERIFY_CONTAINS(failureOf([&] { listed(session); }).message(), "no column locked_at");
    }
};

CHARGEONCE_SUITE(KeyStoresTest)
#include "key_stores_test.moc"

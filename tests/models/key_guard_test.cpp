#include "models/keys/key_guard.h"
#include "models/keys/redis_key_store.h"
#include "models/keys/workspace_key_store.h"
#include "tests/support/suite.h"
#include "tests/support/test_database.h"

#include <QUuid>

#include <atomic>
#include <barrier>
#include <semaphore>
#include <thread>

using namespace chargeonce;
using namespace chargeonce::test;
using enum GuardOutcome;

namespace {

const Moment noon = *parseUtcMoment("2027-01-04T12:00:00Z");
const KeyId firstKey{"POST", "/pay", "k1"};

ServerRequest post(const QByteArray& key, const QByteArray& body = R"({"a":1})", HeaderList headers = {}) {
    headers.insert(headers.end(), {{"idempotency-key", key}, {"Content-Type", "application/json"}});
    return {.method = "POST", .path = "/pay", .headers = headers, .body = body};
}

Upstream answering(int status, const QByteArray& body = {}) {
    return [=](const ServerRequest& /*request*/) { return ServerResponse{status, {}, body}; };
}

Upstream throwing(FailureKind kind) {
    return [kind](const ServerRequest& /*request*/) -> ServerResponse { throw Failure(kind, "No answer."); };
}

/// A guard on a fresh workspace, with a clock that stands still until the test moves it.
struct Bench {
    Bench(Dialect dialect, bool inRedis) : isInRedis(inRedis), database(dialect) {
        workspace.prepare(Mode::Test);
    }

    /// Another connection to the same keys.
    std::unique_ptr<KeyStore> storeOn(Connection& connection) const {
        if (isInRedis) {
            return std::make_unique<RedisKeyStore>(
                RedisOptions{.url = "redis://127.0.0.1:" + serverSetting("REDIS_PORT"), .silenceLimit = 60s},
                RedisPrefixes{prefix + "own:", prefix});
        }
        return std::make_unique<WorkspaceKeyStore>(Workspace(connection));
    }
    GuardedResponse send(const ServerRequest& request, const Upstream& other = {}) {
        return guard.handle(request, policy, other ? other : upstream);
    }
    KeyCounts counts() {
        tally.flush(KeyCountStore(workspace));
        return KeyCountStore(workspace).series({noon, now + 1h}, 60min, {}).total;
    }
    /// Sends the request from many connections at once.
    std::vector<GuardedResponse> race(const ServerRequest& request, int racers) {
        std::vector<GuardedResponse> answers(racers);
        std::barrier start(racers);
        std::vector<std::jthread> threads;
        threads.reserve(answers.size());
        for (GuardedResponse& answer : answers) {
            threads.emplace_back([&] {
                const auto connection = database.connect({.access = Access::ReadWrite, .lockTimeout = 60s});
                const auto own = storeOn(*connection);
                own->find(firstKey);
                start.arrive_and_wait();
                answer = KeyGuard(*own, tally, [this] {
                             return now;
                         }).handle(request, {.waitLimit = 60s}, upstream);
            });
        }
        threads.clear();
        return answers;
    }

    bool isInRedis;
    QByteArray prefix = QUuid::createUuid().toByteArray(QUuid::Id128) + ':';
    TestDatabase database;
    Workspace workspace{database.connection()};
    std::unique_ptr<KeyStore> owned = storeOn(database.connection());
    KeyStore& store = *owned;
    KeyTally tally;
    Moment now = noon;
    KeyPolicy policy{.waitLimit = 0s};
    KeyGuard guard{store, tally, [this] { return now; }};
    std::atomic<int> runs = 0;
    Upstream upstream = [this](const ServerRequest& /*request*/) {
        return ServerResponse{201, {}, "run " + QByteArray::number(++runs)};
    };
};

/// Stores the claim and then loses the answer, or cannot store results.
struct FlakyStore : WorkspaceKeyStore {
    explicit FlakyStore(Bench& bench) : WorkspaceKeyStore(bench.workspace), real(bench.store) {}

    std::optional<KeyRecord> find(const KeyId& id) override { return real.find(id); }
    bool claim(const KeyRecord& record, const std::optional<KeyRecord>& replaced) override {
        const bool isClaimed = real.claim(record, replaced);
        return losesClaims ? throw Failure(FailureKind::OutcomeUnknown, "Lost.") : isClaimed;
    }
    bool finish(const KeyRecord& record) override {
        return losesClaims ? real.finish(record) : throw Failure(FailureKind::Unreachable, "Down.");
    }

    KeyStore& real;
    bool losesClaims = true;
};

} // namespace

/// The contract that every key store keeps: each test runs on each of them.
class KeyGuardTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Bench> m_bench;

private slots:
    void initTestCase_data() {
        QTest::addColumn<Dialect>("dialect");
        QTest::addColumn<bool>("inRedis");
        QTest::newRow("sqlite") << Dialect::Sqlite << false;
        QTest::newRow("postgresql") << Dialect::Postgres << false;
        QTest::newRow("redis") << Dialect::Sqlite << true;
    }
    void init() {
        QFETCH_GLOBAL(Dialect, dialect);
        QFETCH_GLOBAL(bool, inRedis);
        m_bench = std::make_unique<Bench>(dialect, inRedis);
    }
    void cleanup() { m_bench.reset(); }

    void replaysTheSameBytesWithoutCookies() {
        Bench& bench = *m_bench;
        const QByteArray bytes("\0\xff'?\r\n", 6);
        ServerResponse made{
            201, {{"Link", "a: b"}, {"set-COOKIE", "session=1"}, {"Link", " \xe9"}, {"Empty", ""}}, bytes};
        const auto first = bench.send(post("k1", R"({"a":1,"b":2})"), [&](const auto&) { return made; });
        QCOMPARE(first.outcome, Ran);
        QCOMPARE(first.response, made);

        const auto second = bench.send(post(R"("k1")", R"({ "b": 2, "a": 1 })"));
        const HeaderList replayed{
            {"Link", "a: b"}, {"Link", " \xe9"}, {"Empty", ""}, {"Idempotent-Replayed", "true"}};
        QCOMPARE(second.response, (ServerResponse{201, replayed, bytes}));
        QCOMPARE(bench.store.find(firstKey)->storedState, KeyState::Completed);

        bench.send(post("empty"), answering(204));
        QCOMPARE(bench.send(post("empty")).response.status, 204);
        QCOMPARE(bench.runs, 0);
        QCOMPARE(bench.counts(), (KeyCounts{.hits = 2, .misses = 2}));
    }

    void refusesAnotherRequestOrCallerAndScopesByRoute() {
        Bench& bench = *m_bench;
        const ServerRequest original = post("k1", "{}", {{"Authorization", "Bearer one"}});
        bench.send(original);
        ServerRequest otherQuery = original;
        otherQuery.query = "x=1";
        for (const ServerRequest& other :
             {post("k1", "[]", {{"Authorization", "Bearer one"}}), otherQuery,
              post("k1", "{}", {{"Authorization", "Bearer two"}}), post("k1", "{}")}) {
            const ServerResponse response = bench.send(other).response;
            QCOMPARE(response.status, 422);
            QCOMPARE(headerValues(response.headers, "content-type"), {"application/problem+json"});
        }
        QCOMPARE(bench.send(post("")).response.status, 400);
        QCOMPARE(bench.runs, 1);

        ServerRequest otherRoute = original;
        otherRoute.method = "PATCH";
        QCOMPARE(bench.send(otherRoute).outcome, Ran);
        otherRoute.path = "/other";
        QCOMPARE(bench.send(otherRoute).outcome, Ran);
        QCOMPARE(bench.counts(), (KeyCounts{.misses = 3, .mismatches = 4}));
    }

    void advisesANewKeyOnlyForAnotherRequest() {
        Bench& bench = *m_bench;
        bench.send(post("k1", "{}", {{"X-Api-Key", "ada"}}));
        const ServerResponse otherCaller = bench.send(post("k1", "{}", {{"X-Api-Key", "ben"}})).response;
        QCOMPARE(otherCaller.status, 422);
        QVERIFY2(!otherCaller.body.contains("new"), otherCaller.body);
        VERIFY_CONTAINS(bench.send(post("k1", "[]", {{"X-Api-Key", "ada"}})).response.body, "new key");
    }

    void aRetryMayBringTheCookiesThatTheAnswerSet() {
        Bench& bench = *m_bench;
        const auto as = [](const QByteArray& cookies) { return post("k1", "{}", {{"Cookie", cookies}}); };
        bench.send(as("sid=ada"),
                   [](const auto&) { return ServerResponse{201, {{"Set-Cookie", "sid=renewed; Path=/"}}}; });
        QCOMPARE(bench.send(as("sid=renewed")).outcome, Replayed);
        QCOMPARE(bench.send(as("sid=ada")).outcome, Replayed);
        QCOMPARE(bench.send(as("sid=ben")).outcome, Mismatch);
    }

    void runsAgainOnlyWhatCertainlyDidNotRun() {
        Bench& bench = *m_bench;
        QCOMPARE(bench.send(post("k1"), throwing(FailureKind::Unreachable)).outcome, NotSent);
        for (const int status : {401, 403, 408, 419, 425, 429}) {
            QCOMPARE(bench.store.find(firstKey)->storedState, KeyState::Failed);
            QCOMPARE(bench.send(post("k1"), answering(status)).response.status, status);
        }
        QCOMPARE(bench.send(post("k1", "[]")).outcome, Mismatch);
        const ServerRequest signedIn = post("k1", R"({"a":1})", {{"Authorization", "Bearer fresh"}});
        QCOMPARE(bench.send(signedIn, answering(500, "oops")).outcome, Ran);
        QCOMPARE(bench.store.find(firstKey)->storedState, KeyState::Failed);
        QCOMPARE(bench.send(signedIn).response.body, "oops");
        QCOMPARE(bench.runs, 0);
    }

    void holdsAnUnknownOutcomeUntilItIsReleased() {
        Bench& bench = *m_bench;
        bench.policy.waitLimit = 1h; // Nothing is on its way, so nothing is waited for.
        QCOMPARE(bench.send(post("k1"), throwing(FailureKind::OutcomeUnknown)).outcome, Unknown);
        bench.now += 1000h;
        QCOMPARE(bench.store.purge(bench.now, 10), 0);
        QCOMPARE(bench.store.count(bench.now).at(KeyState::Pending), 1);
        QCOMPARE(bench.store.list({.state = KeyState::Pending}, {}, bench.now).rows.size(), 1U);
        const ServerResponse retry = bench.send(post("k1")).response;
        QCOMPARE(retry.status, 409);
        QVERIFY(!headerValues(retry.headers, "Retry-After").isEmpty());
        const KeyRecord stuck = *bench.store.find(firstKey);
        QCOMPARE(stuck.stateAt(bench.now), KeyState::Pending);
        QCOMPARE(stuck.age(bench.now), 1000h);
        QVERIFY(!stuck.hasExpiry());

        QVERIFY(bench.store.release(stuck));
        QCOMPARE(bench.send(post("k1")).outcome, Ran);
        QVERIFY(!bench.store.release(stuck));
        QCOMPARE(bench.counts(), (KeyCounts{.misses = 2, .conflicts = 1}));
    }

    void aLateFinisherCannotOverwriteANewClaim() {
        Bench& bench = *m_bench;
        bench.policy.rerunAfter = 1min;
        bench.send(post("k1"), [&](const ServerRequest& request) {
            const GuardOutcome tooSoon = bench.send(request).outcome;
            bench.now += 1min;
            const GuardOutcome otherBody = bench.send(post("k1", "[]")).outcome;
            if (tooSoon == Conflict && otherBody == Mismatch) {
                bench.send(request, throwing(FailureKind::OutcomeUnknown));
            }
            return ServerResponse{200, {}, "late"};
        });
        QCOMPARE(bench.store.find(firstKey)->storedState, KeyState::Pending);
        QCOMPARE(bench.send(post("k1")).response.body, "run 1");
        QCOMPARE(bench.send(post("k1")).response.body, "run 1");
    }

    void aLateFinisherCannotOverwriteAReleasedKey() {
        Bench& bench = *m_bench;
        bench.send(post("k1"), [&](const ServerRequest& request) {
            bench.store.release(*bench.store.find(firstKey));
            bench.send(request);
            return ServerResponse{200, {}, "late"};
        });
        QCOMPARE(bench.send(post("k1")).response.body, "run 1");
    }

    void aWaitingRequestGetsTheFirstResult() {
        Bench& bench = *m_bench;
        std::binary_semaphore hasSeenPending(0);
        GuardedResponse waited{};
        std::jthread waiter;
        bench.send(post("k1"), [&](const ServerRequest& request) {
            waiter = std::jthread([&, request] {
                const auto connection = bench.database.connect();
                const auto store = bench.storeOn(*connection);
                std::once_flag once;
                const Clock clock = [&] {
                    std::call_once(once, [&] { hasSeenPending.release(); });
                    return noon;
                };
                waited =
                    KeyGuard(*store, bench.tally, clock).handle(request, {.waitLimit = 60s}, bench.upstream);
            });
            hasSeenPending.acquire();
            return ServerResponse{200, {}, "first"};
        });
        waiter.join();
        QCOMPARE(waited.outcome, Replayed);
        QCOMPARE(waited.response.body, "first");
    }

    void racersRunANewOrExpiredKeyOnce() {
        constexpr int racers = 12;
        constexpr int rounds = 4;
        Bench& bench = *m_bench;
        for (int round = 1; round <= rounds; ++round) {
            for (const GuardedResponse& answer : bench.race(post("k1"), racers)) {
                QCOMPARE(answer.response.body, "run " + QByteArray::number(round));
            }
            bench.now += bench.policy.ttl;
        }
        QCOMPARE(bench.counts(), (KeyCounts{.hits = std::int64_t{rounds} * (racers - 1), .misses = rounds}));
    }

    void aResponseTooLargeToKeepNeverRunsTwice() {
        Bench& bench = *m_bench;
        bench.policy.maxStoredBodyBytes = 3;
        QCOMPARE(bench.send(post("k1")).response.body, "run 1");
        QCOMPARE(bench.send(post("k1")).response.status, 410);
        QCOMPARE(bench.runs, 1);
    }

    void aFailingStoreNeverCausesASecondRun() {
        Bench& bench = *m_bench;
        const auto absent = makeConnection(DatabaseUrl::sqliteFile("/nonexistent/keys.db"), {});
        WorkspaceKeyStore down{Workspace(*absent)};
        QCOMPARE(KeyGuard(down, bench.tally).handle(post("k1"), {}, bench.upstream).response.status, 503);

        FlakyStore flaky(bench);
        KeyGuard guard(flaky, bench.tally, [] { return noon; });
        QCOMPARE(guard.handle(post("k1"), bench.policy, bench.upstream).outcome, StoreDown);
        QCOMPARE(bench.runs, 0);
        flaky.losesClaims = false;
        QCOMPARE(guard.handle(post("k1"), bench.policy, bench.upstream).response.body, "run 1");
        QCOMPARE(bench.send(post("k1")).outcome, Conflict);

        failureOf([&] { bench.tally.flush(KeyCountStore(Workspace(*absent))); });
        QCOMPARE(bench.counts(), (KeyCounts{.misses = 1, .conflicts = 1}));
    }

    void listsCountsExpiresAndPurges() {
        Bench& bench = *m_bench;
        for (int number = 0; number < 7; ++number) {
            bench.send(post("old" + QByteArray::number(number)));
        }
        bench.now += bench.policy.ttl - 1us;
        QCOMPARE(bench.send(post("old0")).outcome, Replayed);
        bench.now += 1us;
        QCOMPARE(bench.send(post("old0", "[]")).outcome, Ran);
        bench.send(post("a%_"), answering(503));
        bench.send(post("abc"), throwing(FailureKind::OutcomeUnknown));
        using enum KeyState;
        // Redis drops a key as it expires, so it shows none that has.
        const auto ifKept = [&](const QString& expired) { return bench.isInRedis ? QString() : expired; };
        QCOMPARE(bench.store.count(bench.now),
                 (std::map<KeyState, std::int64_t>{
                     {Pending, 1}, {Completed, 1}, {Failed, 1}, {Expired, bench.isInRedis ? 0 : 6}}));

        const auto keys = [&](const KeyFilter& filter) {
            QStringList found;
            PageRequest request{.limit = 2};
            do {
                const auto page = bench.store.list(filter, request, bench.now);
                for (const KeyRecord& record : page.rows) {
                    found.append(record.id.key);
                }
                request.after = page.next;
            } while (request.after);
            return found.join(' ');
        };
        QCOMPARE(keys({.route = "POST /pay"}), "abc a%_ old0" + ifKept(" old6 old5 old4 old3 old2 old1"));
        QCOMPARE(keys({.state = Completed}), "old0");
        QCOMPARE(keys({.state = Expired, .search = "old3"}), ifKept("old3"));
        QCOMPARE(keys({.search = "a%"}), "a%_");
        QCOMPARE(keys({.route = "POST /other"}), "");

        QCOMPARE(bench.store.purge(bench.now, 2), 2);
        QCOMPARE(purgeExpiredKeys(bench.store, bench.now, 3), 4);
        QCOMPARE(keys({}), "abc a%_ old0");
    }

    void aSeriesKeepsItsGaps() {
        Bench& bench = *m_bench;
        KeyCountStore counts(bench.workspace);
        QVERIFY(counts.isEmpty());
        for (int flush = 0; flush < 2; ++flush) {
            bench.tally.add(noon + 10s, "POST /b", {.hits = 1});
            bench.tally.add(noon + 299s, "POST /a", {.misses = 3});
            bench.tally.add(noon + 10min, "POST /a", {.conflicts = 1, .mismatches = 2});
            bench.tally.add(noon + 15min, "POST /a", {.hits = 100});
            bench.tally.flush(counts);
        }
        const KeySeries series = counts.series({noon + 2min, noon + 14min}, 5min, {});
        QCOMPARE(series.buckets,
                 (std::vector<KeyBucket>{{{noon, noon + 5min}, KeyCounts{2, 6, 0, 0}},
                                         {{noon + 5min, noon + 10min}, std::nullopt},
                                         {{noon + 10min, noon + 15min}, KeyCounts{0, 0, 2, 4}}}));
        QCOMPARE(series.total.hitRate(), 0.25);
        QVERIFY(!series.buckets.back().counts->hitRate());
        QCOMPARE(counts.series({noon, noon + 1h}, 1min, "POST /b").total, (KeyCounts{.hits = 2}));
        QCOMPARE(counts.routes(), (QStringList{"POST /a", "POST /b"}));
        QCOMPARE(failureOf([&] { counts.series({Moment(), noon}, 1min, {}); }).kind(), FailureKind::Invalid);
    }
};

CHARGEONCE_SUITE(KeyGuardTest)
#include "key_guard_test.moc"

#include "app/http/event_server.h"
#include "models/core/collections.h"
#include "tests/gateway_benchmark/contestant.h"
#include "tests/gateway_benchmark/load.h"
#include "tests/support/default_shop.h"
#include "tests/support/own_redis.h"

#include <QUuid>

namespace chargeonce::test {
namespace {

constexpr std::int64_t storedKeys = 20'000;
constexpr int rounds = 3;
constexpr Duration roundLength = 2s;

struct KeyCase {
    const char* name;
    int basketLines;                  ///< Each adds about 80 bytes of JSON to the request.
    int padding;                      ///< Added to each response. The peer cannot, so then it does not run.
    std::optional<Dialect> workspace; ///< Keeps the keys in place of Redis. The peer cannot.
};

constexpr auto keyCases = std::to_array<KeyCase>({{"keys-small", 0, 0},
                                                  {"keys-4k-request", 50, 0},
                                                  {"keys-16k-response", 5, 16'000},
                                                  {"keys-sqlite", 0, 0, Dialect::Sqlite},
                                                  {"keys-postgresql", 0, 0, Dialect::Postgres}});

/// Answers at once, as the peer's own handler does, and counts.
class TrivialShop {
public:
    explicit TrivialShop(int padding) : m_tail(R"(","status":"completed"})" + QByteArray(padding, ' ')) {}

    QUrl url() const { return m_server.url(); }
    std::int64_t runs() const { return m_runs; }

private:
    void answer(Call& call) {
        const QByteArray id = QByteArray::number(++m_runs).rightJustified(36, '0');
        call.answer(
            ServerResponse{201, {{"Content-Type", "application/json"}}, R"({"payment_id":")" + id + m_tail});
    }

    QByteArray m_tail;
    std::atomic<std::int64_t> m_runs = 0;
    EventLoop m_loop{1};
    EventServer m_server{m_loop, [this](Call& call) { answer(call); }, {}};
};

/// One contestant with a Redis of its own, and the answers that it gave to the first keys.
class KeyTrial {
public:
    KeyTrial(const KeyCase& input, const std::function<std::unique_ptr<Contestant>(const QUrl& redis)>& start)
        : m_contestant(start(m_redis.url())), m_firstAnswers(storedKeys) {
        for (int line = 0; line < input.basketLines; ++line) {
            m_basket += fill(R"(%1{"sku":"SKU-%2","name":"Article number %2","quantity":%3,"unit_price":%4})",
                             line > 0 ? "," : "", line * 7919 % 1000, 1 + line % 3, 12'500 * (line + 1))
                            .toUtf8();
        }
        sendNewKeys({.mostRequests = storedKeys});
    }

    std::int64_t keysSent() const { return m_keysSent; }

    Score newKeys() {
        return scored([this] { return sendNewKeys({.longest = roundLength}); });
    }
    Score hits() {
        return scored([this] { return repeatKeys(32); });
    }
    double p99OfOneConnection() { return repeatKeys(1).p99Ms; }

    QByteArray request(std::int64_t key) const {
        const QByteArray number = QByteArray::number(key);
        // Scrambled, as UUIDs are, so that no index is written in order.
        const QByteArray name =
            QByteArray::number(static_cast<quint64>(key + 1) * 0x9E3779B97F4A7C15, 16) + m_keyTail;
        return jsonPost("/payments", "Idempotency-Key: " + name,
                        R"({"order_id":)" + number + R"(,"amount":500000,"currency":"NGN","basket":[)" +
                            m_basket + "]}");
    }

private:
    LoadResult sendNewKeys(Load load) {
        load.request = [this](std::int64_t number) { return request(m_keysSent + number); };
        load.isRight = [this](std::int64_t number, const ServerResponse& response) {
            if (m_keysSent + number < storedKeys) {
                m_firstAnswers[m_keysSent + number] = qHash(response.body);
            }
            return response.status == 201;
        };
        const LoadResult result = runLoad(m_contestant->url(), load);
        m_keysSent += result.answers;
        return result;
    }

    LoadResult repeatKeys(int connections) {
        return runLoad(m_contestant->url(),
                       {.connections = connections,
                        .longest = roundLength,
                        .request = [this](std::int64_t number) { return request(number % storedKeys); },
                        .isRight =
                            [this](std::int64_t number, const ServerResponse& response) {
                                return response.status == 201 &&
                                       qHash(response.body) == m_firstAnswers[number % storedKeys];
                            }});
    }

    Score scored(const std::function<LoadResult()>& run) {
        const double before = m_contestant->cpuSeconds();
        const LoadResult result = run();
        const auto answers = static_cast<double>(result.answers);
        return {answers / result.seconds, (m_contestant->cpuSeconds() - before) * 1e6 / answers};
    }

    // No rewrite of the log runs into the other contestant's round.
    OwnRedis m_redis{{"--appendfsync", "everysec", "--auto-aof-rewrite-percentage", "0"}};
    std::unique_ptr<Contestant> m_contestant;
    QByteArray m_basket;
    QByteArray m_keyTail = '-' + QUuid::createUuid().toByteArray(QUuid::Id128).left(19);
    std::vector<std::size_t> m_firstAnswers;
    std::int64_t m_keysSent = 0;
};

void benchmark(const KeyCase& input) {
    const TrivialShop upstream(input.padding);
    DefaultShop shop(input.workspace.value_or(Dialect::Sqlite));
    KeyTrial ours(input, [&](const QUrl& redis) {
        shop.setup.profile.writable = input.workspace == Dialect::Postgres;
        shop.setup.profile.keys.store = input.workspace ? QUrl() : redis;
        shop.setup.profile.gateway.upstream = upstream.url();
        return std::make_unique<Contestant>(shop.setup);
    });
    std::optional<KeyTrial> peer;
    if (Contestant::hasPeers() && input.padding == 0 && !input.workspace) {
        peer.emplace(input, [](const QUrl& redis) {
            return std::make_unique<Contestant>("keys-peer.js",
                                                std::map<QString, QString>{{"REDIS_URL", redis.toString()}});
        });
    }
    const auto compare = [&](const char* work, Score (KeyTrial::*round)()) {
        std::vector<Score> own;
        std::vector<Score> other;
        for (int count = 0; count < rounds; ++count) {
            own.push_back((ours.*round)());
            if (peer) {
                other.push_back((*peer.*round)());
            }
        }
        report(fill("%1: %2", input.name, work), own, other);
    };
    compare("hits, 32 connections", &KeyTrial::hits);
    const auto p99 = [](KeyTrial& trial) {
        return QString::number(trial.p99OfOneConnection(), 'f', 2) + " ms";
    };
    report(fill("%1: hits, p99 on one connection", input.name),
           p99(ours) + (peer ? ", peer " + p99(*peer) : QString()));
    compare("new keys, 32 connections", &KeyTrial::newKeys);
    if (upstream.runs() != ours.keysSent()) {
        throw Failure(FailureKind::Invalid, fill("The upstream ran %1 times for %2.", upstream.runs(),
                                                 counted(ours.keysSent(), "key")));
    }
    const LoadResult bare = runLoad(
        upstream.url(), {.longest = roundLength,
                         .request = [&](std::int64_t number) { return ours.request(number); },
                         .isRight = [](std::int64_t /*number*/,
                                       const ServerResponse& response) { return response.status == 201; }});
    report(fill("%1: the trivial upstream alone", input.name),
           fill("%1/s", qRound(static_cast<double>(bare.answers) / bare.seconds)));
}

} // namespace

void benchmarkKeys(const QString& wanted) {
    for (const KeyCase& input : keyCases) {
        if (QString(input.name).startsWith(wanted)) {
            benchmark(input);
        }
    }
}

} // namespace chargeonce::test

#include "app/http/event_server.h"
#include "app/sandbox/paystack_json.h"
#include "models/paystack/webhook_event.h"
#include "tests/gateway_benchmark/contestant.h"
#include "tests/gateway_benchmark/load.h"
#include "tests/support/default_shop.h"

#include <thread>
#include <unordered_set>

namespace chargeonce::test {
namespace {

using Steady = std::chrono::steady_clock;

constexpr int rounds = 3;
constexpr int ordersPerRound = 10'000;
constexpr int warmingOrders = 2'000;
constexpr int orders = warmingOrders + (rounds * ordersPerRound);
constexpr Duration patience = 2min;

struct WebhookCase {
    const char* name;
    int padding; ///< Bytes of metadata added to each event.
    int copies;  ///< Of each event. A later one comes a hundred events behind.
    bool delivers;
};

constexpr auto webhookCases = std::to_array<WebhookCase>({{"webhooks-plain", 0, 1, false},
                                                          {"webhooks-8k-twice", 7'000, 2, false},
                                                          {"webhooks-delivered", 0, 1, true}});

/// Takes deliveries at once, and remembers their keys.
class Warehouse {
public:
    QUrl url() const { return m_server.url("/deliver"); }
    std::int64_t ordersTold() const { return m_ordersTold; }

private:
    void answer(Call& call) {
        m_ordersTold += m_keys.insert(call.request().header("Idempotency-Key")).second ? 1 : 0;
        call.answer(ServerResponse{200});
    }

    std::unordered_set<QByteArray> m_keys;
    std::atomic<std::int64_t> m_ordersTold = 0;
    EventLoop m_loop{1};
    EventServer m_server{m_loop, [this](Call& call) { answer(call); }, {}};
};

/// One contestant with a database of its own, on the same server.
class WebhookTrial {
public:
    WebhookTrial(const WebhookCase& input, bool isPeer)
        : m_input(input), m_delivers(input.delivers && !isPeer) {
        m_shop.execute(
            fill("INSERT INTO orders SELECT id, 'pay_' || id, 'buyer' || id % 5000 || '@example.com', "
                 "(1 + id % 13) * 125050, 'NGN', 'pending', now() FROM generate_series(1, %1) AS id",
                 orders));
        m_shop.execute("CREATE INDEX ON orders (paystack_reference)");
        m_shop.execute("ANALYZE orders");
        Setup& setup = m_shop.setup;
        if (isPeer) {
            const DatabaseUrl& url = m_shop.database.url();
            m_contestant.emplace(
                "webhook-peer.js",
                std::map<QString, QString>{{"DATABASE_URL", fill("postgres://%1@%2:%3/%4", url.user, url.host,
                                                                 url.port, url.database)},
                                           {"PGPASSWORD", m_shop.database.password().reveal()},
                                           {"PAYSTACK_SECRET_KEY", setup.credentials.paystackKey.reveal()}});
        } else {
            setup.profile.shopUrl.options["sslmode"] = "disable"; // As the peer's driver has it.
            setup.profile.delivery.statusOnly = !m_delivers;
            setup.profile.delivery.url = m_delivers ? m_warehouse.url() : QUrl();
            m_contestant.emplace(setup);
        }
        sell(warmingOrders);
    }

    /// From the first webhook until the last order is fulfilled, and delivered if the case says so.
    Score sell(int count) {
        std::vector<QByteArray> requests;
        requests.reserve(count);
        for (int index = 0; index < count; ++index) {
            requests.push_back(announcing(++m_sold));
        }
        const double cpuBefore = m_contestant->cpuSeconds();
        const auto began = Steady::now();
        const int copies = m_input.copies;
        runLoad(m_contestant->url(),
                {.mostRequests = std::int64_t{count} * copies,
                 .request =
                     [&](std::int64_t number) {
                         return requests[((number / copies) + count - (number % copies * 100)) % count];
                     },
                 .isRight = [](std::int64_t /*number*/,
                               const ServerResponse& response) { return response.status == 200; }});
        awaitSales(began + patience);
        const std::chrono::duration<double> taken = Steady::now() - began;
        const Score score{count / taken.count(), (m_contestant->cpuSeconds() - cpuBefore) * 1e6 / count};
        expect("SELECT count(*) FROM processed_webhooks");
        expect("SELECT count(*) FROM orders WHERE status = 'fulfilled' AND paid_at IS NOT NULL AND "
               "payment_data::json ->> 'reference' = paystack_reference");
        return score;
    }

private:
    QByteArray announcing(int id) const {
        Charge charge = makeCharge(fill("pay_%1", id), {.minor = (1 + id % 13) * 125'050LL,
                                                        .email = fill("buyer%1@example.com", id % 5000)});
        charge.id = TransactionId{4'000'000'000ULL + id};
        charge.last4 = toText(1000 + id % 5000);
        charge.cardSignature = fill("SIG_%1", id % 5000);
        QByteArray note;
        for (auto word = static_cast<std::size_t>(id); note.size() < m_input.padding;
             word = qHash(word) + 1) {
            note += "item " + QByteArray::number(word % 100'000) + " of the basket, ";
        }
        const QByteArray body = paystack_json::chargeSuccessEvent(charge).replace(
            R"("data":{)", R"("data":{"note":")" + note + "\",");
        return jsonPost(
            "/webhooks/paystack",
            "x-paystack-signature: " + webhookSignature(m_shop.setup.credentials.paystackKey, body), body);
    }

    void awaitSales(Steady::time_point deadline) {
        // The newest open order is found at once, so watching takes little from the contestant.
        const QString open = fill(
            "SELECT id FROM orders WHERE id <= %1 AND status = 'pending' ORDER BY id DESC LIMIT 1", m_sold);
        while ((m_delivers && m_warehouse.ordersTold() < m_sold) || m_shop.cell(open) != u"NULL") {
            if (Steady::now() > deadline) {
                throw Failure(FailureKind::Invalid, "Some orders were never fulfilled or delivered.");
            }
            std::this_thread::sleep_for(20ms);
        }
    }

    void expect(const QString& counting) const {
        if (const QString count = m_shop.cell(counting); count != toText(m_sold)) {
            throw Failure(FailureKind::Invalid, fill("%1 gave %2 and not %3.", counting, count, m_sold));
        }
    }

    WebhookCase m_input;
    bool m_delivers;
    DefaultShop m_shop{Dialect::Postgres};
    Warehouse m_warehouse;
    std::optional<Contestant> m_contestant;
    int m_sold = 0;
};

void benchmark(const WebhookCase& input) {
    WebhookTrial ours(input, false);
    std::optional<WebhookTrial> peer;
    // The peer delivers nothing.
    if (Contestant::hasPeers() && !input.delivers) {
        peer.emplace(input, true);
    }
    std::vector<Score> own;
    std::vector<Score> other;
    for (int count = 0; count < rounds; ++count) {
        own.push_back(ours.sell(ordersPerRound));
        if (peer) {
            other.push_back(peer->sell(ordersPerRound));
        }
    }
    report(fill("%1: orders %2", input.name, input.delivers ? "fulfilled and delivered" : "fulfilled"), own,
           other);
}

} // namespace

void benchmarkWebhooks(const QString& wanted) {
    for (const WebhookCase& input : webhookCases) {
        if (QString(input.name).startsWith(wanted)) {
            benchmark(input);
        }
    }
}

} // namespace chargeonce::test

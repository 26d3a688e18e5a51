#include "models/core/collections.h"
#include "models/webhooks/gateway_fulfillment.h"
#include "models/webhooks/inbox.h"
#include "models/workspace/upsert.h"
#include "tests/support/default_shop.h"
#include "tests/support/suite.h"

#include <QJsonDocument>

#include <future>
#include <thread>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

ReportedCharge paying(const QString& reference, const ChargeSpec& spec = {}) {
    return {makeCharge(reference, spec), fill(R"({"for": "%1"})", reference).toUtf8()};
}

/// Open orders from 1 on, and a payment for each, made that many hours ago.
std::vector<ReportedCharge> openOrders(const DefaultShop& shop, int count) {
    std::vector<ReportedCharge> charges;
    for (int id = 1; id <= count; ++id) {
        shop.put(makeOrder(id, fill("ref%1", id), {.state = OrderState::Open}));
        charges.push_back(paying(fill("ref%1", id), {.age = id * 1h}));
    }
    return charges;
}

QString outcomesOf(const DefaultShop& shop, const std::vector<ReportedCharge>& charges) {
    Session session(shop.setup);
    return toTexts(pluck(fulfillUnattended(session, charges, IfLocked::Skip),
                         [](const Result<Eligibility>& result) {
                             return result ? codeOf(result->outcome) : "error";
                         }))
        .join(' ');
}

Arrival arrivalOf(int number) {
    const SignedBody webhook{fill(R"({"event":"transfer.success","data":{"id":%1}})", number).toUtf8()};
    return {parseWebhookEvent(webhook.body), webhook, Handling::Forward};
}

std::vector<bool> areNew(Inbox& inbox, const std::vector<Arrival>& arrivals) {
    const auto addresses = pluck(arrivals, [](const Arrival& arrival) { return &arrival; });
    return pluck(inbox.store(addresses, FirstAttempt::AnyWorker), &Receipt::isNew);
}

} // namespace

class BatchFulfillmentTest : public QObject {
    Q_OBJECT

private slots:
    void eachChargeGetsItsOwnResultAndCells_data() { addDialectRows(); }
    void eachChargeGetsItsOwnResultAndCells() {
        QFETCH(Dialect, dialect);
        const DefaultShop shop(dialect);
        auto charges = openOrders(shop, 4);
        charges[1].charge.amount.minor -= 2;
        charges[2].charge.isLive = true;
        append(charges, {paying("order_1_2"), paying("nobody")});
        QCOMPARE(outcomesOf(shop, charges),
                 "fulfilled amount_mismatch not_paid fulfilled already_fulfilled order_not_found");
        QCOMPARE(shop.cell("SELECT count(*) FROM processed_webhooks"), "2");
        QCOMPARE(shop.cell("SELECT count(*) FROM orders WHERE status = 'pending' AND paid_at IS NULL"), "2");
        Session session(shop.setup);
        for (const int id : {1, 4}) {
            QCOMPARE(shop.cell(fill("SELECT payment_data FROM orders WHERE id = %1", id)),
                     charges[id - 1].json);
            QCOMPARE(session.shop().ordersById({OrderId(toText(id))}).at(0).paidAt,
                     charges[id - 1].charge.paidAt);
        }
    }

    void writesEachColumnInItsOwnType() {
        DefaultShop shop(Dialect::Postgres);
        const auto charges = openOrders(shop, 2);
        shop.execute("CREATE TYPE stage AS ENUM ('pending', 'new', 'fulfilled')");
        shop.execute("ALTER TABLE orders ALTER status TYPE stage USING (CASE id WHEN 1 THEN 'new' ELSE "
                     "status END)::stage, "
                     "ALTER id TYPE uuid USING md5(id::text)::uuid, ALTER payment_data TYPE json, "
                     "ALTER created_at TYPE text USING extract(epoch FROM created_at)::bigint, ALTER paid_at "
                     "TYPE text");
        shop.setup.profile.orders.open.append("new");
        QCOMPARE(outcomesOf(shop, charges), "fulfilled fulfilled");
        QCOMPARE(shop.cell("SELECT paid_at FROM orders WHERE paystack_reference = 'ref2'"),
                 toText(unixSeconds(*charges[1].charge.paidAt)));
    }

    void findsOrdersByAnIdOfNoType() {
        const DefaultShop shop(Dialect::Sqlite);
        const auto charges = openOrders(shop, 2);
        shop.execute("ALTER TABLE orders RENAME TO typed");
        shop.execute("CREATE TABLE orders AS SELECT +id AS id, paystack_reference, amount, status, "
                     "payment_data FROM typed");
        QCOMPARE(outcomesOf(shop, charges), "fulfilled fulfilled");
        QCOMPARE(shop.cell("SELECT payment_data FROM orders WHERE id = 2"), charges[1].json);
    }

    void storesAPaymentThatAJsonColumnWouldRefuse_data() { addDialectRows(); }
    void storesAPaymentThatAJsonColumnWouldRefuse() {
        QFETCH(Dialect, dialect);
        const DefaultShop shop(dialect);
        auto charges = openOrders(shop, 1);
        charges[0].json = R"({"a": "\u0000 \uD83D \ude00 \ud83d\ude00 \\u0000"})";
        QCOMPARE(outcomesOf(shop, charges), "fulfilled");
        const QByteArray stored = shop.cell("SELECT payment_data FROM orders").toUtf8();
        QCOMPARE(QJsonDocument::fromJson(stored)["a"].toString(), "\ufffd \ufffd \ufffd \U0001F600 \\u0000");
    }

    void aRefundThatComesWhileWeWaitForTheLockCounts_data() {
        addDialectRows({Dialect::Sqlite, Dialect::Postgres});
    }
    void aRefundThatComesWhileWeWaitForTheLockCounts() {
        QFETCH(Dialect, dialect);
        const DefaultShop shop(dialect);
        const ReportedCharge paid = openOrders(shop, 1).at(0);
        Session holder(shop.setup);
        holder.workspace();
        std::optional<Transaction> locking(std::in_place, holder.shop().connection());
        holder.shop().lockOrders({OrderId("1")}, IfLocked::Wait);
        auto waiting = std::async([&] {
            Session session(shop.setup);
            return fulfillUnattended(session, paid.charge, paid.json).outcome;
        });
        QTRY_VERIFY(!holder.charges().byId({paid.charge.id}).empty());
        QCOMPARE(waiting.wait_for(500ms), std::future_status::timeout);
        const SignedBody refund{R"({"event":"refund.processed","data":{"transaction_reference":"ref1"}})"};
        Inbox(holder.workspace()).store(parseWebhookEvent(refund.body), refund, Handling::Keep);
        locking.reset();
        QVERIFY(waiting.get() != RepairOutcome::Fulfilled);
        QCOMPARE(outcomesOf(shop, {paid}), "not_paid");
    }

    void anOrderThatOutlastsTheStatementTimeoutFailsAlone() {
        const DefaultShop shop(Dialect::Postgres);
        const auto charges = openOrders(shop, 2);
        shop.execute("ALTER TABLE orders ADD CHECK (id = 1 OR status = 'pending' OR pg_sleep(60) IS NULL)");
        shop.execute(fill("ALTER DATABASE %1 SET statement_timeout = '2s'", shop.database.url().database));
        QCOMPARE(outcomesOf(shop, charges), "fulfilled error");
    }

    void anOrderThatTheDatabaseRefusesFailsAlone_data() {
        addDialectRows({Dialect::Sqlite, Dialect::Postgres});
    }
    void anOrderThatTheDatabaseRefusesFailsAlone() {
        QFETCH(Dialect, dialect);
        const DefaultShop shop(dialect);
        const auto charges = openOrders(shop, 5);
        shop.execute(dialect == Dialect::Postgres
                         ? "ALTER TABLE orders ADD CHECK (id <> 4 OR status = 'pending')"
                         : "CREATE TRIGGER veto BEFORE UPDATE ON orders WHEN new.id = 4 BEGIN SELECT "
                           "RAISE(ABORT, 'no'); END");
        QCOMPARE(outcomesOf(shop, charges), "fulfilled fulfilled fulfilled error fulfilled");
        QCOMPARE(shop.cell("SELECT count(*) FROM processed_webhooks"), "4");
        QCOMPARE(shop.cell("SELECT status FROM orders WHERE id = 4"), "pending");
    }

    void aLockedOrderOrMarkerIsBusyAlone() {
        const DefaultShop shop(Dialect::Postgres);
        const auto charges = openOrders(shop, 5);
        {
            const Transaction elsewhere(shop.database.connection());
            shop.execute("UPDATE orders SET amount = amount WHERE id = 2");
            shop.addMarker(charges[3].charge);
            QCOMPARE(outcomesOf(shop, charges), "fulfilled busy fulfilled busy fulfilled");
        }
        QCOMPARE(outcomesOf(shop, charges),
                 "already_fulfilled fulfilled already_fulfilled fulfilled already_fulfilled");
    }

    void aLockedOrderStillShowsThatAPaymentIsUsed() {
        const DefaultShop shop(Dialect::Postgres);
        shop.put(makeOrder(1, "failed_try"));
        shop.put(makeOrder(2, "order_1", {.state = OrderState::Open}));
        const Transaction elsewhere(shop.database.connection());
        shop.execute("UPDATE orders SET amount = amount WHERE id = 1");
        QCOMPARE(outcomesOf(shop, {paying("failed_try", {.status = "failed"}), paying("order_1")}),
                 "busy payment_reused");
    }

    void rowsThatGoAsArraysKeepEveryCell() {
        const TestDatabase database(Dialect::Postgres);
        const Workspace workspace(database.connection());
        workspace.prepare(Mode::Test);
        const QStringList texts{"", "NULL", "a\"\\", "{x,y}", " é? "};
        std::vector<Values> rows;
        for (std::int64_t id = 0; const QString& text : texts) {
            rows.push_back(
                {id, text, std::nullopt, id == 1 ? Value(std::nullopt) : Value(INT64_MIN + id), "same", ""});
            ++id;
        }
        insertInto(workspace, "webhook_returns",
                   "event_id, reference, dispute_id, amount, status, resolution", rows);
        const auto stored = database.connection().rows(
            "SELECT reference, amount FROM chargeonce.webhook_returns ORDER BY event_id", {},
            [](const Row& row) { return std::pair(row.text(0), row.optionalInteger(1)); });
        QCOMPARE(toTexts(pluck(stored, [](const auto& row) { return row.first; })), texts);
        QCOMPARE(stored[0].second, INT64_MIN);
        QVERIFY(!stored[1].second);
    }

    void copiesInOneCommitCountAsRepeats_data() { addDialectRows({Dialect::Sqlite, Dialect::Postgres}); }
    void copiesInOneCommitCountAsRepeats() {
        QFETCH(Dialect, dialect);
        const TestDatabase database(dialect);
        const Workspace workspace(database.connection());
        workspace.prepare(Mode::Test);
        Inbox inbox(workspace);
        QCOMPARE(areNew(inbox, {arrivalOf(2), arrivalOf(1), arrivalOf(2), arrivalOf(2)}),
                 (std::vector{true, true, false, false}));
        QCOMPARE(areNew(inbox, {arrivalOf(3), arrivalOf(2)}), (std::vector{true, false}));
        const auto events = inbox.list({}, {}).rows;
        for (const auto& [number, times] : {std::pair{1, 1}, {2, 4}, {3, 1}}) {
            QCOMPARE(std::ranges::find(events, arrivalOf(number).event.markerId, &InboxEvent::markerId)
                         ->timesReceived,
                     times);
        }
        QCOMPARE(inbox.queue(Handling::Forward).claim(10).size(), 3U);
    }

    void overlappingBatchesNeverDeadlockOrShareAnEvent() {
        constexpr int threads = 4;
        constexpr int rounds = 15;
        constexpr int events = 40;
        const TestDatabase database(Dialect::Postgres);
        Workspace(database.connection()).prepare(Mode::Test);
        std::atomic<std::int64_t> stored = 0;
        std::atomic<std::int64_t> finished = 0;
        std::atomic<int> failures = 0;
        const auto work = [&](int thread) {
            const auto connection = database.connect({.access = Access::ReadWrite, .lockTimeout = 60s});
            Inbox inbox{Workspace(*connection)};
            for (int round = 0; round < rounds; ++round) {
                std::vector<Arrival> arrivals;
                arrivals.reserve(events);
                for (int index = 0; index < events; ++index) {
                    arrivals.push_back(
                        arrivalOf((round * events / 2) + (thread % 2 == 0 ? index : events - 1 - index)));
                }
                stored += std::ranges::count(areNew(inbox, arrivals), true);
                WorkQueue queue = inbox.queue(Handling::Forward);
                const auto leases = queue.claim(events);
                queue.renew(leases);
                finished += std::ssize(queue.finish(pluck(leases, [](const Lease& lease) {
                    return FinishedAttempt{lease, {WorkState::Done, toText(lease.id % 3)}};
                })));
            }
        };
        std::vector<std::jthread> running;
        running.reserve(threads);
        for (int thread = 0; thread < threads; ++thread) {
            running.emplace_back([&, thread] { failures += attempt([&] { work(thread); }) ? 0 : 1; });
        }
        running.clear();
        QCOMPARE(failures, 0);
        QCOMPARE(stored, (rounds + 1) * events / 2);
        QCOMPARE(database.connection().integer(
                     "SELECT count(*) FROM chargeonce.webhook_events WHERE state = 'done'"),
                 finished);
        QCOMPARE(database.connection().integer("SELECT sum(times_received) FROM chargeonce.webhook_events"),
                 threads * rounds * events);
    }
};

CHARGEONCE_SUITE(BatchFulfillmentTest)
#include "batch_fulfillment_test.moc"

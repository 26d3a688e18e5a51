#include "models/paystack/reply_parser.h"
#include "models/webhooks/event_work.h"
#include "models/webhooks/inbox.h"
#include "tests/cli/served_shop.h"
#include "tests/support/suite.h"

#include <future>
#include <set>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

/// The distinct keys and bodies that each order was delivered under.
std::map<int, std::set<QByteArray>> deliveriesByOrder(ServedShop& shop) {
    std::map<int, std::set<QByteArray>> found;
    for (const ServerRequest& request : shop.endpoint.received()) {
        found[memberOf(request.body, "order_id").toInt()].insert(request.header("Idempotency-Key") +
                                                                 request.body);
    }
    return found;
}

} // namespace

class PaymentCrashTest : public QObject {
    Q_OBJECT

private slots:
    void aCrashAfterEachStepLosesAndDoublesNothing_data() {
        addDialectRows({Dialect::Sqlite, Dialect::Postgres});
    }
    void aCrashAfterEachStepLosesAndDoublesNothing() {
        QFETCH(Dialect, dialect);
        ServedShop shop(dialect);
        // Order 1 dies after the shop got its delivery, and before the gateway heard so.
        shop.endpoint.hold(true);
        auto gateway = shop.serve();
        QCOMPARE(gateway->webhook(shop.sell(1)), 200);
        AWAIT(shop.endpoint.count() == 1);
        gateway->kill();
        shop.endpoint.hold(false);

        // No signal can be aimed between the other steps, so they are taken here and then abandoned: order 2
        // after it is fulfilled, 3 after its event is claimed, and 4 after it is stored.
        Session session(shop.setup());
        Inbox inbox(session.workspace());
        for (int id = 2; id <= 4; ++id) {
            const QByteArray body = shop.sell(id);
            QVERIFY(inbox.store(parseWebhookEvent(body), {body}, Handling::Fulfill));
            const auto leases = inbox.queue(Handling::Fulfill).claim(id < 4 ? 1 : 0);
            if (id == 2) {
                QCOMPARE(std::get<AttemptResult>(fulfillEvents(session, leases).at(0)).outcome, "fulfilled");
            }
        }
        const Moment latest(shop.cell("SELECT max(due_at) FROM @deliveries").toLongLong() * 1us);
        QVERIFY(latest < currentTime() + 15s);

        gateway = shop.serve();
        AWAIT(shop.isIdle());
        QCOMPARE(shop.cell("SELECT count(*) FROM orders WHERE status = 'fulfilled'"), "4");
        QCOMPARE(shop.cell("SELECT count(*) FROM processed_webhooks"), "4");
        QCOMPARE(shop.endpoint.count(), 5);
        QCOMPARE(deliveriesByOrder(shop).size(), 4U);
        QCOMPARE(deliveriesByOrder(shop)[1].size(), 1U);
    }

    void aLockedOrderIsRetriedAndASlowDeliveryIsNot() {
        ServedShop shop(Dialect::Postgres);
        const std::array events{shop.sell(1), shop.sell(2)};
        const auto other = shop.database.connect();
        Transaction lock(*other);
        other->execute("UPDATE orders SET amount = amount WHERE id = 1");
        shop.endpoint.hold(true);
        const std::array gateways{shop.serve(), shop.serve()};
        QCOMPARE(gateways[0]->webhook(events[1]), 200);
        AWAIT(shop.endpoint.count() == 1);
        QCOMPARE(gateways[0]->webhook(events[0]), 200);
        // Two waits for the lock outlast a lease.
        AWAIT(shop.cell("SELECT count(*) FROM @attempts WHERE outcome = 'busy'").toInt() >= 2);
        QCOMPARE(shop.endpoint.count(), 1);
        shop.endpoint.hold(false);
        lock.commit();
        AWAIT(shop.isIdle());
        QCOMPARE(shop.statusOf(1), "fulfilled");
        QCOMPARE(shop.endpoint.count(), 2);
    }

    void manyLockedOrdersAndASlowDeliveryHoldUpNoOther() {
        ServedShop shop(Dialect::Postgres);
        QByteArrayList events;
        for (int id = 0; id < 20; ++id) {
            events.append(shop.sell(id));
        }
        const auto other = shop.database.connect();
        Transaction lock(*other);
        other->execute("UPDATE orders SET amount = amount WHERE id < 10");
        shop.endpoint.hold(true);
        const auto gateway = shop.serve();
        atOnce(20, [&](int id) { gateway->webhook(events.at(id)); });
        AWAIT(shop.cell("SELECT count(*) FROM orders WHERE status = 'fulfilled'") == u"10");
        // Had each lock been waited for in turn, most would have timed out by now.
        QVERIFY(shop.cell("SELECT count(*) FROM @attempts WHERE outcome = 'busy'").toInt() < 8);
        lock.commit();
        shop.endpoint.hold(false);
        AWAIT(shop.isIdle());
        QCOMPARE(deliveriesByOrder(shop).size(), 20U);
    }

    void noWebhookOfABatchIsAcknowledgedUnlessItCommits() {
        ServedShop shop(Dialect::Postgres);
        QByteArrayList events;
        for (int id = 0; id < 16; ++id) {
            events.append(shop.sell(id));
        }
        // Deferred, so that it is the commit itself that fails.
        shop.execute("CREATE FUNCTION veto() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''no''; END'");
        shop.execute(
            "CREATE CONSTRAINT TRIGGER veto AFTER INSERT ON chargeonce.webhook_events INITIALLY DEFERRED "
            "FOR EACH ROW WHEN (new.reference = 'ref7') EXECUTE FUNCTION veto()");
        const auto gateway = shop.serve();
        std::array<int, 16> statuses{};
        atOnce(16, [&](int id) { statuses.at(id) = gateway->webhook(events.at(id)); });
        QCOMPARE(statuses[7], 503);
        QCOMPARE(std::ranges::count(statuses, 200), 15);
        QCOMPARE(shop.cell("SELECT count(*) FROM @webhook_events"), "15");
    }

    void everyAcknowledgedWebhookSurvivesKillsUnderLoad_data() {
        addDialectRows({Dialect::Sqlite, Dialect::Postgres});
    }
    void everyAcknowledgedWebhookSurvivesKillsUnderLoad() {
        QFETCH(Dialect, dialect);
        constexpr int orders = 160;
        constexpr int rounds = 4;
        ServedShop shop(dialect);
        QByteArrayList events;
        Transaction filling(shop.database.connection());
        for (int id = 0; id < orders; ++id) {
            events.append(shop.sell(id));
        }
        filling.commit();
        std::array<bool, orders> isAcknowledged{};
        for (int round = 0; round < rounds; ++round) {
            const auto gateway = shop.serve();
            std::atomic<int> next = round * orders / rounds;
            const int killAt = next + (orders / rounds / 2);
            auto load = std::async(std::launch::async, atOnce, 6, [&](int /*thread*/) {
                for (int id = next++; id < (round + 1) * orders / rounds; id = next++) {
                    isAcknowledged.at(id) = gateway->webhook(events.at(id)) == 200;
                }
            });
            while (next < killAt && load.wait_for(1ms) != std::future_status::ready) {
            }
            gateway->kill();
        }
        const auto gateway = shop.serve();
        AWAIT(shop.isIdle());
        auto delivered = deliveriesByOrder(shop);
        QVERIFY(std::ranges::count(isAcknowledged, true) >= orders / rounds);
        for (int id = 0; id < orders; ++id) {
            const bool isFulfilled = shop.statusOf(id) == u"fulfilled";
            QVERIFY(isFulfilled || !isAcknowledged.at(id));
            QCOMPARE(delivered[id].size(), isFulfilled ? 1U : 0U);
        }
        QCOMPARE(shop.cell("SELECT count(*) FROM processed_webhooks"),
                 shop.cell("SELECT count(*) FROM orders WHERE status = 'fulfilled'"));
    }
};

CHARGEONCE_SUITE(PaymentCrashTest)
#include "payment_crash_test.moc"

#include "models/core/collections.h"
#include "models/domain/rules.h"
#include "models/findings/scan.h"
#include "models/findings/triage.h"
#include "models/session/monitor.h"
#include "tests/support/default_shop.h"
#include "tests/support/random_trade.h"
#include "tests/support/suite.h"

#include <QSignalSpy>

using namespace chargeonce;
using namespace chargeonce::test;
using enum OrderState;

namespace {

QString openNow(Session& session) {
    return summary(pluck(session.alerts().list({}, {}).rows, &Alert::finding));
}

Evidence chargedTwice() {
    return {{makeOrder(1, "order_1")}, {makeCharge("order_1"), makeCharge("order_1_2")}};
}

void changeAtRandom(RandomTrade& random, Evidence& trade, DefaultShop& shop) {
    const OrderId id(toText(random.orderId()));
    std::erase_if(trade.orders, [&](const Order& order) { return order.id == id; });
    if (random.below(4) == 0) {
        shop.execute(fill("DELETE FROM orders WHERE id = %1", id));
    } else {
        shop.put(trade.orders.emplace_back(random.order(id.text().toInt())));
    }
    Charge& charge = trade.charges.at(random.below(static_cast<int>(trade.charges.size())));
    if (!charge.tookMoney()) {
        charge.status = "success";
        charge.paidAt = ago(1h);
    } else if (charge.refunds.empty()) {
        charge.refunds = {
            {.amountMinor = charge.amount.minor, .status = "processed", .createdAt = ago(1min)}};
    }
    charge = shop.paystack.put(charge);
}

} // namespace

class ScanTest : public QObject {
    Q_OBJECT

private slots:
    void judgingOnlyChangesEqualsJudgingEverything_data() { addDialectRows(); }
    void judgingOnlyChangesEqualsJudgingEverything() {
        QFETCH(Dialect, dialect);
        DefaultShop shop(dialect);
        RandomTrade random(static_cast<unsigned>(dialect), 60);
        Evidence trade = random.all();
        shop.put(trade);
        const Matcher matcher({});
        for (int round = 0; round < 25; ++round) {
            const auto references = pluck(trade.orders, &Order::reference);
            const auto expected =
                assess(trade, {{matcher}, currentTime(), {references.begin(), references.end()}}).findings;
            QVERIFY(expected.size() > 20);
            QCOMPARE(shop.scanned(), summary(expected));
            for (int change = 0; change < 4; ++change) {
                changeAtRandom(random, trade, shop);
            }
        }
    }

    void dismissedAlertReopensOnlyOnNewEvidence() {
        DefaultShop shop;
        shop.put(chargedTwice());
        Session session(shop.setup);
        const AlertId id = scan(session, {}).alerts.at(0).id;
        QCOMPARE(session.alerts().totals().owed, std::vector{naira(price)});
        QCOMPARE(failureOf([&] { dismissAlert(session, id, " "); }).kind(), FailureKind::Invalid);
        dismissAlert(session, id, "Settled in cash");
        shop.execute("UPDATE orders SET created_at = '2020-01-01 00:00:00'");
        QCOMPARE(shop.scanned(), "");

        shop.paystack.put(makeCharge("order_1_3"));
        QCOMPARE(shop.scanned(), "duplicate_charge 1000000");
        const AlertDetail detail = loadAlertDetail(session, id);
        QCOMPARE(detail.alert.state, AlertState::New);
        QCOMPARE(detail.evidence.charges.size(), 3);
        QCOMPARE(detail.history.at(0).intent.reason, "Settled in cash");
    }

    void alertClosesWithARefundAndReturnsIfItFails() {
        DefaultShop shop;
        shop.put(chargedTwice());
        Session session(shop.setup);
        const AlertId id = scan(session, {}).alerts.at(0).id;
        dismissAlert(session, id, "Refunded in the dashboard");
        Charge second = *shop.paystack.find(Reference("order_1_2"));
        second.refunds = {{.amountMinor = price, .status = "pending", .createdAt = ago(1min)}};
        second = shop.paystack.put(second);
        QCOMPARE(shop.scanned(), "");
        second.refunds[0].status = "failed";
        shop.paystack.put(second);
        QCOMPARE(shop.scanned(), "duplicate_charge 500000");

        dismissAlert(session, id, "Refunded again");
        second.refunds.push_back({.amountMinor = price, .status = "failed", .createdAt = ago(1s)});
        shop.paystack.put(second);
        QCOMPARE(shop.scanned(), "duplicate_charge 500000");
    }

    void offlineReadsTheShopAndLeavesPaystackAlone() {
        DefaultShop shop;
        shop.put({{makeOrder(1, "order_1")}, {makeCharge("order_1")}});
        Session session(shop.setup);
        QVERIFY(scan(session, {.offline = true}).paystackFailure);
        QCOMPARE(scan(session, {}).notChecked, QStringList());

        shop.paystack.clearRequests();
        shop.execute("UPDATE orders SET status = 'cancelled'");
        shop.put(makeOrder(2, "never paid"));
        const ScanReport report = scan(session, {.offline = true});
        QCOMPARE(openNow(session), "paid_but_cancelled 500000");
        VERIFY_CONTAINS(report.notChecked.join(' '), "1 order whose reference has no payment");
        QCOMPARE(shop.paystack.requests().size(), 0);
        QCOMPARE(shop.scanned(), "fulfilled_not_paid 500000, paid_but_cancelled 500000");
    }

    void chargeFromBeforeThePeriodIsFoundByVerify() {
        DefaultShop shop;
        shop.put({{makeOrder(1, "old")}, {makeCharge("old", {.age = 90 * day})}});
        QCOMPARE(shop.scanned(), "");
    }

    void duplicateAcrossThePeriodsEdgeIsFound() {
        DefaultShop shop;
        shop.put({{makeOrder(1, "order_1", {.age = 40 * day})},
                  {makeCharge("order_1", {.age = 40 * day}), makeCharge("order_1_2")}});
        QCOMPARE(shop.scanned(), "duplicate_charge 500000");
    }

    void restoredWorkspaceIsJudgedAfresh() {
        DefaultShop shop;
        shop.put({{makeOrder(1, "order_1")}, {makeCharge("order_1")}});
        shop.scanned();
        const QString path = shop.setup.profile.workspaceUrl->database;
        QVERIFY(QFile::copy(path, path + ".backup"));
        shop.paystack.put(makeCharge("order_1_2"));
        QCOMPARE(shop.scanned(), "duplicate_charge 500000");
        QVERIFY(QFile::remove(path) && QFile::rename(path + ".backup", path));
        QCOMPARE(shop.scanned(), "duplicate_charge 500000");
    }

    void rowsThatAPolicyHidesAreNotChecked() {
        DefaultShop shop(Dialect::Postgres);
        shop.setup.profile.shopUrl = shop.database.readOnlyUrl();
        const auto notChecked = [&] {
            Session session(shop.setup);
            return scan(session, {}).notChecked.join(' ');
        };
        shop.execute("ALTER TABLE orders ENABLE ROW LEVEL SECURITY");
        shop.execute("CREATE POLICY few ON orders FOR SELECT USING (id < 5)");
        VERIFY_CONTAINS(notChecked(), "row-level security");
        shop.execute("CREATE POLICY whole ON orders FOR SELECT USING (true)");
        QCOMPARE(notChecked(), "");
    }

    void listsWhatItCouldNotCheck() {
        DefaultShop shop;
        shop.put(
            {{makeOrder(1, "a", {.state = Unknown}), makeOrder(2, "b"), makeOrder(3, "c", {.age = 60 * day})},
             {makeCharge("a"), makeCharge("b", {.minor = 7})}});
        shop.execute("UPDATE orders SET amount = 12.5 WHERE id = 2");
        shop.execute("DROP TABLE processed_webhooks");
        Session session(shop.setup);
        const ScanReport report = scan(session, {});
        QCOMPARE(report.notChecked.size(), 2);
        VERIFY_CONTAINS(report.notChecked[0], "1 order with the status \"unknown\"");
        VERIFY_CONTAINS(report.notChecked[1], "such as order 2");
        VERIFY_CONTAINS(report.notes.join(' '), "webhooks.table");
        VERIFY_CONTAINS(report.notes.join(' '), "Orders from before");
        const ScanReport older = scan(session, {.period = Period{ago(61 * day), ago(59 * day)}});
        QCOMPARE(summary(pluck(older.alerts, &Alert::finding)), "fulfilled_not_paid 500000");
    }

    void changedProfileIsJudgedAfresh() {
        DefaultShop shop;
        shop.put({{makeOrder(1, "order_1")}, {makeCharge("order_1"), makeCharge("INV-1", {.age = 1h})}});
        QCOMPARE(shop.scanned(), "orphan_payment 500000");
        shop.setup.profile.matching.referencePatterns = {"INV-{id}"};
        QCOMPARE(shop.scanned(), "duplicate_charge 500000");
        shop.setup.profile.orders.amountUnit = AmountUnit::Major;
        QCOMPARE(shop.scanned(), "amount_mismatch 49000000");
    }

    void wrongAccountIsOneErrorAndStoresNothing() {
        DefaultShop shop;
        for (int id = 1; id <= 30; ++id) {
            shop.put({{makeOrder(id, fill("ours%1", id))}, {makeCharge(fill("theirs%1", id))}});
        }
        VERIFY_CONTAINS(failureOf([&] { shop.scanned(); }).message(), "Wrong account or mode");
        Session session(shop.setup);
        QCOMPARE(session.charges().latestRevision(), 0);
        QCOMPARE(shop.scanned(true), "");
    }

    void workspaceIsPinnedToItsMode() {
        DefaultShop shop;
        shop.scanned();
        shop.setup.profile.paystack.mode = Mode::Live;
        VERIFY_CONTAINS(failureOf([&] { shop.scanned(true); }).message(), "holds test data");
    }

    void mirrorPagesAndSearches() {
        DefaultShop shop;
        for (int id = 1; id <= 25; ++id) {
            shop.put(makeOrder(
                id, fill("Ref%1", id),
                {.state = Open, .age = day - id / 2 * 1s, .email = fill("Buyer%1@example.com", id)}));
        }
        shop.scanned();
        Session session(shop.setup);
        QStringList ids;
        PageRequest request{.limit = 4};
        do {
            const auto page = session.mirror().orders({}, request);
            ids += toTexts(pluck(page.rows, &Order::id));
            request.after = page.next;
        } while (request.after);
        QCOMPARE(ids.size(), 25);
        QCOMPARE(ids.removeDuplicates(), 0);
        QCOMPARE(ids.first(), "25");
        const auto matches = [&](const QString& search) {
            return session.mirror().orders({.search = search}, {}).rows.size();
        };
        QCOMPARE(matches("Ref2"), 7);
        QCOMPARE(matches(" BUYER13@"), 1);
        QCOMPARE(matches("7"), 1);
        QCOMPARE(matches("%"), 0);
    }

    void monitorFollowsBothSourcesThroughOutages_data() { addDialectRows(); }
    void monitorFollowsBothSourcesThroughOutages() {
        QFETCH(Dialect, dialect);
        constexpr int patienceMs = 30'000;
        DefaultShop shop(dialect);
        shop.put({{makeOrder(1, "order_1")}, {makeCharge("order_1")}});
        Monitor monitor(shop.setup);
        const QSignalSpy alerts(&monitor, &Monitor::alertsChanged);
        Session session(shop.setup);
        QTRY_VERIFY_WITH_TIMEOUT(monitor.health().isComplete(currentTime()), patienceMs);

        shop.database.dropOtherConnections();
        shop.paystack.put(makeCharge("order_1_2", {.age = 1min}));
        QTRY_COMPARE_WITH_TIMEOUT(openNow(session), "duplicate_charge 500000", patienceMs);
        QVERIFY(!alerts.isEmpty());

        shop.paystack.setOutage(true);
        QTRY_VERIFY_WITH_TIMEOUT(monitor.health().paystack.failure, patienceMs);
        QVERIFY(!monitor.health().isCurrent(currentTime()));
        shop.execute("UPDATE orders SET amount = 1000000");
        QTRY_COMPARE_WITH_TIMEOUT(openNow(session), "", patienceMs);
        shop.paystack.setOutage(false);
        QTRY_VERIFY_WITH_TIMEOUT(monitor.health().isComplete(currentTime()), patienceMs);
    }

    void monitorRaisesAnAlertWhenTheGraceRunsOut() {
        DefaultShop shop;
        const Charge charge =
            with(makeCharge("order_1"), [](Charge& paid) { paid.paidAt = currentTime() - gracePeriod + 2s; });
        shop.put({{makeOrder(1, "order_1", {.state = Open})}, {charge}});
        const Monitor monitor(shop.setup);
        Session session(shop.setup);
        QTRY_COMPARE_WITH_TIMEOUT(openNow(session), "paid_not_fulfilled 500000", 30'000);
        shop.addMarker(charge);
        QTRY_COMPARE_WITH_TIMEOUT(session.alerts().list({}, {}).rows.at(0).finding.advice.action,
                                  NextAction::Fulfill, 30'000);
    }
};

CHARGEONCE_SUITE(ScanTest)
#include "scan_test.moc"

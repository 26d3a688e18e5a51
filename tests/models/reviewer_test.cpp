#include "models/core/collections.h"
#include "models/findings/scanner.h"
#include "models/fulfillment/rerun.h"
#include "models/lookup/fresh_case.h"
#include "models/profile/profile_file.h"
#include "models/refund/refund.h"
#include "models/workspace/install.h"
#include "tests/models/reviewed_shop.h"
#include "tests/support/suite.h"

namespace chargeonce::test {

class ReviewerTest : public QObject {
    Q_OBJECT

private slots:
    void anExplanationDoesNotCoverAnotherDiscrepancy() {
        ReviewedShop shop;
        shop.addSale(1, OrderState::Fulfilled, {.minor = price - 100});
        Session session(shop.setup);
        explainRow(session, rowOf(shop.review(), "ref1"), "Rounding");
        QCOMPARE(shop.review(-1, 1).unexplainedCount(), 0);
        shop.execute("UPDATE orders SET amount = amount * 100");
        QCOMPARE(rowOf(shop.review(), "ref1").group, Group::AmountMismatch);
        QCOMPARE(shop.review().unexplainedCount(), 1);
    }

    void aSignOffCoversThePayouts() {
        ReviewedShop shop;
        shop.addSale(1);
        Settlement payout = shop.paystack.settle(ago(at(day)), ago(at(day))).at(0);
        Session session(shop.setup);
        signOff(session, shop.review(), "Closed");
        QCOMPARE(shop.review().signOff->changeCount, 0);
        payout.status = "failed";
        shop.paystack.restate(payout);
        const Reconciliation later = shop.review();
        QCOMPARE(later.signOff->changeCount, 1);
        VERIFY_CONTAINS(later.signOff->changes.at(0).before, "₦4,925.00 (success)");
        VERIFY_CONTAINS(later.signOff->changes.at(0).after, "₦4,925.00 (failed)");
        signOff(session, later, "Closed again");
        QCOMPARE(shop.review().signOff->remark.text, "Closed again");
    }

    void everythingRespectsATieByHand() {
        ReviewedShop shop;
        shop.addSale(1);
        shop.put(makeOrder(2, "", {.state = OrderState::Open, .age = at(2h)}));
        shop.paystack.put(makeCharge("stray", {.age = at(3h), .email = "other@example.com"}));
        QCOMPARE(shop.scanned(), "orphan_payment 500000");
        Session session(shop.setup);
        const Reconciliation before = shop.review();
        const ReviewRow stray = rowOf(before, "stray");
        const OrderId order("2");
        VERIFY_CONTAINS(previewTie(session, stray, OrderId("1")), "Charged twice");
        VERIFY_CONTAINS(failureOf([&] { tieByHand(session, stray, OrderId("9"), "x"); }).message(),
                        "no order");
        VERIFY_CONTAINS(failureOf([&] { tieByHand(session, rowOf(before, "ref1"), order, "x"); }).message(),
                        "already tied to order 1");
        QCOMPARE(failureOf([&] { tieByHand(session, stray, order, " "); }).kind(), FailureKind::Invalid);

        QVERIFY(previewRefund(session, stray.reference).canGoAhead());
        tieByHand(session, stray, order, "Paid from a second address");
        QVERIFY2(!previewRefund(session, stray.reference).canGoAhead(), "Order 2 needs it now.");
        QCOMPARE(shop.scanned(), "paid_not_fulfilled 500000");
        QCOMPARE(pluck(readFreshCase(session, stray.reference).orders, &Order::id), std::vector{order});
        QCOMPARE(rerunFulfillment(session, stray.reference, "Paid").outcome, RepairOutcome::Fulfilled);
        const Reconciliation after = shop.review();
        QCOMPARE(groupsIn(after), "matched 2 1000000");
        QVERIFY(rowOf(after, "stray").isTiedByHand);

        VERIFY_CONTAINS(failureOf([&] { undoTie(session, stray, "The wrong order"); }).message(),
                        "payment_data");
        shop.execute("UPDATE orders SET payment_data = NULL");
        undoTie(session, stray, "The wrong order");
        VERIFY_CONTAINS(shop.scanned(), "orphan_payment 500000");
        QCOMPARE(rowOf(shop.review(), "stray").group, Group::OrphanPayment);
        QCOMPARE(failureOf([&] { undoTie(session, stray, "Again"); }).kind(), FailureKind::Refused);
        QCOMPARE(toTexts(pluck(session.audit().about({"stray"}),
                               [](const AuditEntry& entry) { return entry.intent.action; })),
                 QStringList({"tie", "fulfill", "untie"}));
    }

    void aTieMadeFromAFileHoldsOnceThereIsAKey() {
        ReviewedShop shop;
        shop.put(makeOrder(1, "lost", {.age = at(-3 * day)}));
        const Charge stray =
            shop.paystack.put(makeCharge("stray", {.age = at(3h), .email = "other@example.com"}));
        const Secret key = std::exchange(shop.setup.credentials.paystackKey, {});
        const QString file = shop.exported({stray}, false);
        Session session(shop.setup);
        tieByHand(session, rowOf(shop.review(0, 0, file), ""), OrderId("1"), "The bank's statement names it");
        QCOMPARE(groupsIn(shop.review(0, 0, file)), "timing 1 500000");
        shop.setup.credentials.paystackKey = key;
        QCOMPARE(groupsIn(shop.review(-3, -3)), "timing 1 500000");
        QCOMPARE(shop.scanned(), "");
    }

    void showsChangesAgainstASignOff_data() { addDialectRows(); }
    void showsChangesAgainstASignOff() {
        QFETCH(const Dialect, dialect);
        ReviewedShop shop(dialect);
        Charge sold = shop.addSale(1);
        shop.addSale(2, OrderState::Open);
        Session session(shop.setup);
        explainRow(session, rowOf(shop.review(), "ref2"), "Ships next week");
        const Reconciliation seen = shop.review();
        QCOMPARE(rowOf(seen, "ref2").explanation->text, "Ships next week");
        QCOMPARE(seen.verdict(), "1 exception in 2 charges, 1 explained.");

        shop.addSale(3);
        VERIFY_CONTAINS(failureOf([&] { signOff(session, seen, "Closed"); }).message(), "has changed");
        QVERIFY(signOff(session, shop.review(), "Closed").signOff);
        QCOMPARE(shop.review().signOff->changeCount, 0);
        QVERIFY(!shop.review(0, 1).signOff);

        sold.status = "reversal-pending";
        sold.refunds = {
            {.transaction = sold.id, .amountMinor = 100'000, .status = "processed", .createdAt = ago(1min)}};
        shop.paystack.put(sold);
        shop.execute("UPDATE orders SET status = 'cancelled' WHERE id = 2");
        const Reconciliation later = shop.review();
        QCOMPARE(later.signOff->totals.at(0).net, naira(1'477'500));
        QCOMPARE(later.totals.at(0).net, naira(1'377'500));
        QCOMPARE(later.signOff->changeCount, 2);
        QCOMPARE(later.signOff->changes.at(0).before, "Matched, ₦5,000.00, fee ₦75.00, for order 1");
        QCOMPARE(later.signOff->changes.at(0).after,
                 "Matched, ₦5,000.00, fee ₦75.00, ₦1,000.00 refunded, for order 1");
        QVERIFY2(!rowOf(later, "ref2").explanation, "It explained another finding.");

        signOff(session, later, "Closed again");
        QCOMPARE(listSignOffs(session).size(), 1U);
        QCOMPARE(shop.review().signOff->remark.text, "Closed again");
    }

    void installKeepsAReviewersWork_data() {
        QTest::addColumn<bool>("isSecond");
        QTest::newRow("first") << false;
        QTest::newRow("after a colleague") << true;
    }
    void installKeepsAReviewersWork() {
        QFETCH(const bool, isSecond);
        ReviewedShop shop(Dialect::Postgres);
        shop.put(makeOrder(1, "", {.state = OrderState::Open, .age = at(2h)}));
        shop.paystack.put(makeCharge("stray", {.age = at(3h)}));
        if (isSecond) {
            Session(shop.setup).audit().begin({}, {"note", "alert 1", "A colleague's", ""});
        }
        shop.setup.profile.workspaceUrl = DatabaseUrl::sqliteFile(shop.setup.profile.path + ".db");
        saveProfile(shop.setup.profile);
        Session session(shop.setup);
        tieByHand(session, rowOf(shop.review(), "stray"), OrderId("1"), "Confirmed");
        explainRow(session, rowOf(shop.review(), "stray"), "Ships next week");
        signOff(session, shop.review(), "Closed");
        install(session);

        shop.setup.profile = loadProfile(shop.setup.profile.path);
        const Reconciliation moved = shop.review();
        QCOMPARE(groupsIn(moved), "paid_not_fulfilled 1 500000");
        QCOMPARE(moved.unexplainedCount(), 0);
        QCOMPARE(moved.signOff.value().changeCount, 0);
    }
};

CHARGEONCE_SUITE(ReviewerTest)

} // namespace chargeonce::test

#include "reviewer_test.moc"

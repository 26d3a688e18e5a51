#include "models/core/collections.h"
#include "tests/models/reviewed_shop.h"
#include "tests/support/suite.h"

namespace chargeonce::test {

class ReconcileTest : public QObject {
    Q_OBJECT

private slots:
    void accountsForEveryKindOfRow() {
        using enum OrderState;
        ReviewedShop shop;
        shop.addSale(1);
        shop.paystack.put(with(shop.addSale(2), [](Charge& charge) {
            charge.requestedMinor = price;
            charge.amount.minor += 7500;
        }));
        shop.addSale(3, Open);
        shop.addSale(4, Cancelled);
        shop.addSale(5, Fulfilled, {.status = "abandoned"});
        shop.addSale(6, Fulfilled, {.minor = 400'000});
        shop.addSale(7, Fulfilled, {.refunded = 100'000});
        shop.paystack.put(with(shop.addSale(8), [](Charge& charge) {
            charge.disputes = {
                {.status = "resolved", .resolution = "merchant-accepted", .createdAt = ago(1h)}};
        }));
        shop.addSale(9);
        shop.paystack.put(makeCharge("order_9_2", {.age = at(10h), .email = "buyer9@example.com"}));
        shop.addSale(10);
        shop.put(makeOrder(11, "ref10", {.age = at(11h)}));
        shop.put(makeOrder(12, "", {.age = at(12h)}));
        shop.paystack.put(makeCharge("stray", {.minor = 123'400, .age = at(13h)}));
        shop.paystack.put(with(makeCharge("renewal", {.minor = 1000, .age = at(14h)}),
                               [](Charge& charge) { charge.hasInvoiceAction = true; }));
        // One was initialised weeks before and paid in the day; the other is paid just after its end.
        shop.put(makeOrder(13, "early", {.age = at(-20 * day)}));
        shop.paystack.put(with(makeCharge("early", {.age = at(-20 * day)}),
                               [](Charge& charge) { charge.paidAt = ago(at(15h)); }));
        shop.put(makeOrder(14, "late", {.age = at(day - 10s)}));
        shop.paystack.put(makeCharge("late", {.age = at(day - 10s)}));

        const Reconciliation review = shop.review();
        QCOMPARE(
            groupsIn(review),
            "duplicate_charge 2 1000000, paid_not_fulfilled 1 500000, paid_but_cancelled 1 500000, "
            "fulfilled_not_paid 1 500000, refunded_but_fulfilled 1 500000, payment_reused 1 500000, "
            "amount_mismatch 1 400000, orphan_payment 1 123400, timing 2 1000000, no_reference 1 500000, "
            "matched 4 1508500");
        const CurrencyTotals& totals = review.totals.at(0);
        QCOMPARE(
            bridgeIn(totals),
            "paid_in_other_period -500000, never_paid -500000, no_reference -500000, payment_reused -500000, "
            "underpaid -100000, orders_of_other_period 500000, customer_fees 7500, extra_charges 500000, "
            "open_orders 500000, cancelled_orders 500000, renewals 1000, no_order 123400");
        QCOMPARE(totals.charges, 13);
        QCOMPARE(totals.gross, naira(5'531'900));
        QCOMPARE(totals.fees, naira(67'500));
        QCOMPARE(totals.refunds, naira(100'000));
        QCOMPARE(totals.lostDisputes, naira(price));
        QCOMPARE(totals.net, naira(4'864'400));
        QVERIFY(!totals.settled);
        QCOMPARE(review.notChecked, QStringList());
        QCOMPARE(review.verdict(), "9 exceptions in 13 charges.");
        QCOMPARE(rowsOf(review, {.search = " BUYER9@ "}).size(), 2U);
        QCOMPARE(rowOf(review, "ref10").orderIds, (std::vector{OrderId("10"), OrderId("11")}));
        verifyAddsUp(review);
    }

    void aFileNeedsNoKey() {
        ReviewedShop shop;
        std::vector charges{shop.addSale(1), shop.addSale(2),
                            shop.addSale(3, OrderState::Fulfilled, {.status = "failed"}),
                            shop.addSale(4, OrderState::Fulfilled, {.minor = price + 7500})};
        shop.addSale(5);
        shop.setup.credentials.paystackKey = {};
        const Reconciliation review = shop.review(0, 0, shop.exported(charges));
        // Order 3's row says that it failed; of order 5 the file says nothing.
        QCOMPARE(groupsIn(review), "fulfilled_not_paid 1 500000, not_checked 1 500000, matched 3 1507500");
        VERIFY_CONTAINS(review.notes.join(' ').toLower(), "refunds");
        QVERIFY(review.isUnlisted(review.totals.at(0).refunds));
        VERIFY_CONTAINS(signOffObstacle(review), "not fully checked");
        verifyAddsUp(review);

        // What no export lists does not stop a sign-off, once no row is in doubt.
        shop.execute("DELETE FROM orders WHERE id = 5");
        Session session(shop.setup);
        QVERIFY(signOff(session, shop.review(0, 0, shop.exported(charges)), "From the file").signOff);

        charges[1].amount.minor -= 2;
        QCOMPARE(rowOf(shop.review(0, 0, shop.exported(charges)), "ref2").group, Group::AmountMismatch);

        shop.addMarker(charges[0]);
        const Reconciliation byId = shop.review(0, 0, shop.exported({charges[0], charges[1]}, false));
        QCOMPARE(rowOf(byId, "ref1").group, Group::Matched);
        QCOMPARE(rowOf(byId, "").group, Group::NotChecked);
        QCOMPARE(byId.exceptionCount(), 0);
        QVERIFY(shop.paystack.requests().empty());
        QCOMPARE(Session(shop.setup).charges().latestRevision(), 0);
    }

    void paystackContradictsAnAlteredFile() {
        ReviewedShop shop;
        // No order would show that the renewal's amount was altered.
        const Charge renewal = shop.paystack.put(
            with(makeCharge("renewal", {.age = at(9h)}), [](Charge& each) { each.hasInvoiceAction = true; }));
        const Charge sold = shop.addSale(1);
        shop.addSale(2);
        const Charge invented = makeCharge("invented", {.minor = 100, .age = at(3h)});
        const Reconciliation review = shop.review(
            0, 0,
            shop.exported({sold, with(renewal, [](Charge& each) { each.amount.minor += 1; }), invented}));
        QCOMPARE(rowOf(review, "renewal").group, Group::AmountMismatch);
        QCOMPARE(rowOf(review, "renewal").note, "The file says ₦5,000.01, and Paystack ₦5,000.00.");
        VERIFY_CONTAINS(rowOf(review, "invented").note, "Paystack has no such payment");
        QCOMPARE(rowOf(review, "ref2").group, Group::NotChecked);
        VERIFY_CONTAINS(review.notChecked.join(' '), "1 charge that Paystack has as paid");
        verifyAddsUp(review);
        QCOMPARE(groupsIn(shop.review()), "matched 3 1500000");
    }

    void aChargeInitialisedLongBeforeStillCounts_data() {
        QTest::addColumn<QString>("foundBy");
        for (const char* way : {"search", "copy", "payout"}) {
            QTest::newRow(way) << way;
        }
    }
    void aChargeInitialisedLongBeforeStillCounts() {
        QFETCH(const QString, foundBy);
        ReviewedShop shop;
        shop.addSale(1);
        Charge old = shop.paystack.put(makeCharge(
            "order_1_2", {.status = "abandoned", .age = at(-60 * day), .email = "buyer1@example.com"}));
        if (foundBy == "copy") {
            shop.review(-60, -60);
        }
        if (foundBy != "search") {
            QCOMPARE(groupsIn(shop.review()), "matched 1 500000");
        }
        old.status = "success";
        old.paidAt = ago(at(5h));
        shop.paystack.put(old);
        if (foundBy == "payout") {
            shop.paystack.settle(ago(at(day)), ago(at(day)));
        }
        const Reconciliation review = shop.review();
        QCOMPARE(groupsIn(review), "duplicate_charge 2 1000000");
        QCOMPARE(review.notChecked, QStringList());
        QCOMPARE(review.wrongPayoutCount(), 0);
    }

    void theSearchForLatePaymentsIsMadeOnceAndSaysWhereItStopped() {
        ReviewedShop shop;
        shop.paystack.setPageCap(1);
        for (int number = 0; number < 52; ++number) {
            shop.paystack.put(makeCharge(fill("old%1", number), {.age = at(-(40 + number) * day)}));
        }
        shop.review();
        shop.paystack.clearRequests();
        VERIFY_CONTAINS(shop.review().sources.at(0).freshness,
                        "initialised before " + dayText(ago(at(-89 * day)), lagos()));
        QVERIFY(shop.paystack.requests().size() < 20);
    }

    void anOldAnswerIsAskedForAgain_data() {
        QTest::addColumn<bool>("hasFile");
        QTest::newRow("api") << false;
        QTest::newRow("file") << true;
    }
    void anOldAnswerIsAskedForAgain() {
        QFETCH(const bool, hasFile);
        ReviewedShop shop;
        shop.put(makeOrder(1, "old", {.age = at(2h)}));
        Charge old = shop.paystack.put(makeCharge("old", {.status = "abandoned", .age = at(-60 * day)}));
        QCOMPARE(groupsIn(shop.review()), "fulfilled_not_paid 1 500000");
        old.status = "success";
        old.paidAt = ago(at(5h));
        shop.paystack.put(old);
        QCOMPARE(groupsIn(shop.review(0, 0, hasFile ? shop.exported({old}) : QString())), "matched 1 500000");
    }

    void aRowWithoutAReferenceIsFetchedByItsId() {
        ReviewedShop shop;
        shop.review();
        shop.put(makeOrder(1, "old", {.age = at(-60 * day)}));
        const Charge old = shop.paystack.put(with(makeCharge("old", {.age = at(-60 * day)}),
                                                  [](Charge& charge) { charge.paidAt = ago(at(5h)); }));
        const Reconciliation review = shop.review(0, 0, shop.exported({old}, false));
        QCOMPARE(groupsIn(review), "timing 1 500000");
        QCOMPARE(review.notChecked, QStringList());
    }

    void aFilesStatusIsComparedWithPaystacks() {
        ReviewedShop shop;
        const Charge sold = shop.addSale(1);
        const auto listedAs = [&](const char* status) {
            return rowOf(
                shop.review(0, 0, shop.exported({with(sold, [&](Charge& each) { each.status = status; })})),
                "ref1");
        };
        for (const char* status : {"failed", "reversed"}) {
            QCOMPARE(listedAs(status).group, Group::AmountMismatch);
            VERIFY_CONTAINS(listedAs(status).note, status);
        }
        shop.setup.credentials.paystackKey = {};
        QCOMPARE(listedAs("failed").group, Group::AmountMismatch);
        QCOMPARE(listedAs("reversed").group, Group::NotChecked);
    }

    void aFileAloneDoesNotSayHowMuchWentBack() {
        ReviewedShop shop;
        const std::vector charges{
            shop.addSale(1, OrderState::Fulfilled, {.status = "reversed"}),
            shop.addSale(2, OrderState::Cancelled, {.status = "reversed"}), shop.addSale(3),
            shop.paystack.put(makeCharge(
                "order_3_2", {.status = "reversed", .age = at(4h), .email = "buyer3@example.com"}))};
        shop.setup.credentials.paystackKey = {};
        const Reconciliation review = shop.review(0, 0, shop.exported(charges));
        QCOMPARE(groupsIn(review), "not_checked 3 1500000, matched 1 500000");
        QCOMPARE(review.totals.at(0).refunds, naira(0));
        verifyAddsUp(review);
    }

    void anOrderWithNoDateAndNoReferenceIsShown() {
        ReviewedShop shop;
        shop.put(makeOrder(1, "", {.age = at(2h)}));
        shop.execute("UPDATE orders SET created_at = 'some day', paid_at = NULL");
        const Reconciliation review = shop.review();
        QCOMPARE(groupsIn(review), "no_reference 1 500000");
        VERIFY_CONTAINS(review.sources.back().freshness, "1 fulfilled order");
    }

    void saysWhatItCouldNotCheck() {
        ReviewedShop shop;
        shop.addSale(1);
        shop.paystack.setOutage(true);
        const Reconciliation down = shop.review();
        QVERIFY(down.paystackFailure);
        QCOMPARE(groupsIn(down), "not_checked 1 500000");
        VERIFY_CONTAINS(down.verdict(), "Cannot tell");
        shop.paystack.setOutage(false);

        // An unreadable order counts only against its own period.
        shop.addSale(30, OrderState::Unknown);
        QCOMPARE(shop.review().notChecked, QStringList());
        VERIFY_CONTAINS(shop.review(1, 1).notChecked.join(' '), "1 order whose status");
        const Reconciliation unfinished = shop.review(2, 8);
        Session session(shop.setup);
        VERIFY_CONTAINS(failureOf([&] { signOff(session, unfinished, "Month end"); }).message(),
                        "is not over");
        QVERIFY(listSignOffs(session).empty());
    }

    void leavesOutAnotherShopsCharges() {
        ReviewedShop shop;
        shop.setup.profile.matching.ignoredReferences = {"cafe_*"};
        shop.addSale(1);
        shop.paystack.put(makeCharge("cafe_1", {.age = at(5h)}));
        const Reconciliation review = shop.review();
        QCOMPARE(groupsIn(review), "matched 1 500000");
        VERIFY_CONTAINS(review.sources.at(0).freshness, "Left out as other shops': 1 charge");
    }

    void ordersWithoutDatesGoByTheirCharges() {
        ReviewedShop shop;
        shop.addSale(1);
        shop.addSale(30);
        shop.execute("ALTER TABLE orders DROP COLUMN created_at");
        shop.execute("ALTER TABLE orders DROP COLUMN paid_at");
        const Reconciliation review = shop.review();
        QCOMPARE(groupsIn(review), "matched 1 500000");
        QCOMPARE(review.totals.at(0).fulfilled, naira(price));
    }
};

CHARGEONCE_SUITE(ReconcileTest)

} // namespace chargeonce::test

#include "reconcile_test.moc"

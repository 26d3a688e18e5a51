#include "models/core/collections.h"
#include "models/core/every_row.h"
#include "models/findings/scanner.h"
#include "models/fulfillment/rerun.h"
#include "models/lookup/fresh_case.h"
#include "models/profile/profile_file.h"
#include "models/reconcile/review_actions.h"
#include "models/refund/refund.h"
#include "models/workspace/install.h"
#include "tests/support/default_shop.h"
#include "tests/support/random_trade.h"
#include "tests/support/suite.h"

#include <QFile>

namespace chargeonce::test {
namespace {

QTimeZone lagos() {
    return QTimeZone("Africa/Lagos");
}

/// Day 0 is a week ago.
QDate dayNumber(int number) {
    return toDateTime(ago(7 * day), lagos()).date().addDays(number);
}

/// The age of a time that is counted from the start of day 0.
Duration at(Duration sinceDayZero) {
    return ago(0s) - (daysBetween(dayNumber(0), dayNumber(0), lagos()).from + sinceDayZero);
}

class ReviewedShop : public DefaultShop {
public:
    explicit ReviewedShop(Dialect dialect = Dialect::Sqlite) : DefaultShop(dialect) {
        setup.profile.timezone = lagos();
        if (dialect == Dialect::Postgres) {
            setup.profile.workspaceUrl = database.url();
        }
    }

    Reconciliation review(int first = 0, int last = 0, const QString& file = {}) const {
        Session session(setup);
        return reconcile(session, {dayNumber(first), dayNumber(last), file});
    }

    /// Order `id` and its charge "ref<id>", both `id` hours into day 0, for a customer of their own.
    Charge addSale(int id, OrderState state = OrderState::Fulfilled, ChargeSpec spec = {}) {
        spec.age = at(id * 1h);
        spec.email = fill("buyer%1@example.com", id);
        put(makeOrder(id, fill("ref%1", id), {state, price, spec.age, spec.email}));
        return paystack.put(
            with(makeCharge(fill("ref%1", id), spec), [](Charge& each) { each.feesMinor = 7500; }));
    }

    QString exported(const std::vector<Charge>& charges, bool withReferences = true) const {
        const auto major = [](std::int64_t minor) {
            return fill("%1.%2", minor / 100, toText(100 + (minor % 100)).mid(1));
        };
        QString text = fill(
            "%1Transaction ID,Transaction Date,Customer (email),Amount Paid,Paystack Fees,Currency,Status\n",
            withReferences ? "Reference," : "");
        for (const Charge& charge : charges) {
            text += fill(
                "%1%2,\"%3\",%4,%5,%6,%7,%8\n", withReferences ? charge.reference.text() + ',' : "",
                charge.id,
                QLocale::c().toString(toDateTime(charge.happenedAt(), lagos()), "MMM d, yyyy h:mm:ss ap"),
                charge.email, major(charge.amount.minor), major(charge.feesMinor.value_or(0)),
                charge.amount.currency.code(), charge.status);
        }
        QFile file(setup.profile.path + ".csv");
        file.open(QFile::WriteOnly);
        file.write(text.toUtf8());
        return file.fileName();
    }
};

QString groupsIn(const Reconciliation& review) {
    return toTexts(pluck(review.groups,
                         [](const GroupTotal& total) {
                             return fill("%1 %2 %3", codeOf(total.group), total.count, total.amount.minor);
                         }))
        .join(", ");
}

QString bridgeIn(const CurrencyTotals& totals) {
    return toTexts(pluck(totals.bridge,
                         [](const BridgeStep& step) {
                             return fill("%1 %2", codeOf(step.line), step.amount.minor);
                         }))
        .join(", ");
}

/// Every figure that adds up over periods, by name.
std::map<QString, std::int64_t> figuresOf(const std::vector<Reconciliation>& reviews) {
    std::map<QString, std::int64_t> figures;
    for (const Reconciliation& review : reviews) {
        for (const CurrencyTotals& totals : review.totals) {
            figures[totals.currency.code()] += totals.charges;
            for (const auto& measure : namesOf(Measure{})) {
                figures[totals.currency.code() + measure.code] += totals.amountOf(measure.value).minor;
            }
        }
        for (const GroupTotal& total : review.groups) {
            // What crosses the edge between two periods matches in their union.
            const Group group = total.group == Group::Timing ? Group::Matched : total.group;
            figures[total.gross.currency.code() + codeOf(group)] += total.gross.minor;
        }
    }
    std::erase_if(figures, [](const auto& figure) { return figure.second == 0; });
    return figures;
}

std::vector<ReviewRow> rowsOf(const Reconciliation& review, const RowFilter& filter = {}) {
    return everyRow([&](PageRequest request) {
        request.limit = 7;
        return review.rows(filter, request);
    });
}

std::int64_t sharesOf(const Reconciliation& review, const RowFilter& filter) {
    std::int64_t sum = 0;
    for (const ReviewRow& row : rowsOf(review, filter)) {
        sum += row.share.minor;
    }
    return sum;
}

ReviewRow rowOf(const Reconciliation& review, const QString& reference) {
    return filtered(rowsOf(review), [&](const ReviewRow& row) { return row.reference.text() == reference; })
        .at(0);
}

/// Random trade over some twenty hours around the midnight that ends day 0.
Evidence tradeAroundMidnight(unsigned seed) {
    RandomTrade random(seed, 150);
    Evidence trade = random.all();
    const Duration shift = day + 10h - at(day);
    const Currency dollar = *Currency::parse("USD");
    for (Order& order : trade.orders) {
        *order.createdAt += shift;
        order.total->currency = random.below(12) == 0 ? dollar : order.total->currency;
    }
    for (Charge& charge : trade.charges) {
        charge.createdAt += shift;
        charge.amount.currency = random.below(12) == 0 ? dollar : charge.amount.currency;
        charge.hasPlan = random.below(15) == 0;
        if (!charge.tookMoney()) {
            continue;
        }
        charge.paidAt = charge.createdAt + (random.below(8) == 0 ? random.below(600) * 1min : 30s);
        charge.feesMinor = 100 + random.below(9000);
        if (random.below(6) == 0) {
            charge.requestedMinor = charge.amount.minor;
            charge.amount.minor += *charge.feesMinor;
        } else if (random.below(12) == 0) {
            charge.disputes = {
                {.status = "resolved", .resolution = "merchant-accepted", .createdAt = ago(1min)}};
        }
    }
    return trade;
}

void verifyAddsUp(const Reconciliation& review) {
    for (const CurrencyTotals& totals : review.totals) {
        const Currency currency = totals.currency;
        QCOMPARE(totals.leftOver().minor, 0);
        std::int64_t charges = 0;
        std::int64_t gross = 0;
        for (const GroupTotal& group : review.groups) {
            if (group.amount.currency == currency) {
                charges += group.charges;
                gross += group.gross.minor;
                QCOMPARE(sharesOf(review, {.currency = currency, .group = group.group}), group.amount.minor);
            }
        }
        QCOMPARE(charges, totals.charges);
        QCOMPARE(gross, totals.gross.minor);
        for (const auto& measure : namesOf(Measure{})) {
            QCOMPARE(sharesOf(review, {.currency = currency, .measure = measure.value}),
                     totals.amountOf(measure.value).minor);
        }
        for (const BridgeStep& step : totals.bridge) {
            QCOMPARE(sharesOf(review, {.currency = currency, .line = step.line}), step.amount.minor);
        }
    }
    for (const DayTotal& total : review.days) {
        QCOMPARE(
            sharesOf(review, {.currency = total.gross.currency, .measure = Measure::Gross, .day = total.day}),
            total.gross.minor);
    }
}

/// The rules, run over everything at once, must put each charge where the review did.
void verifyAgreesWithRules(const ReviewedShop& shop, const Evidence& trade, const Reconciliation& review) {
    Session session(shop.setup);
    const auto findings = assessNow(session, trade).findings;
    const auto paid = filtered(trade.charges, [&](const Charge& charge) {
        return charge.tookMoney() && review.period.contains(charge.happenedAt());
    });
    const auto rows = rowsOf(review, {.measure = Measure::Gross});
    QVERIFY(!rows.empty());
    QCOMPARE(distinct(pluck(rows, &ReviewRow::reference)), distinct(pluck(paid, &Charge::reference)));
    QCOMPARE(rows.size(), paid.size());
    for (const ReviewRow& row : rows) {
        const auto worst = std::ranges::find_if(
            findings, [&](const Finding& finding) { return contains(finding.references, row.reference); });
        QCOMPARE(isException(row.group) ? row.note : "",
                 worst == findings.end() ? "" : worst->advice.verdict);
    }
    const auto fulfilled = filtered(trade.orders, [&](const Order& order) {
        return order.state == OrderState::Fulfilled && review.period.contains(*order.createdAt);
    });
    QCOMPARE(rowsOf(review, {.measure = Measure::FulfilledOrders}).size(), fulfilled.size());
}

} // namespace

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
                               [](Charge& charge) { charge.hasPlan = true; }));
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

    void randomTradeAddsUp_data() {
        QTest::addColumn<unsigned>("seed");
        for (unsigned seed = 1; seed <= 8; ++seed) {
            QTest::addRow("seed %u", seed) << seed;
        }
    }
    void randomTradeAddsUp() {
        QFETCH(const unsigned, seed);
        ReviewedShop shop;
        const Evidence trade = tradeAroundMidnight(seed);
        shop.put(trade);
        const std::vector reviews{shop.review(0, 0), shop.review(1, 1), shop.review(0, 1)};
        for (const Reconciliation& review : reviews) {
            verifyAddsUp(review);
            verifyAgreesWithRules(shop, trade, review);
        }
        QCOMPARE(figuresOf({reviews[0], reviews[1]}), figuresOf({reviews[2]}));
    }

    void anExportOfRandomTradeAgreesWithTheApi() {
        ReviewedShop shop;
        const Evidence trade = tradeAroundMidnight(20);
        shop.put(trade);
        const Reconciliation api = shop.review();
        for (const bool withReferences : {true, false}) {
            const Reconciliation file = shop.review(0, 0, shop.exported(trade.charges, withReferences));
            QCOMPARE(figuresOf({file}), figuresOf({api}));
            QCOMPARE(groupsIn(file), groupsIn(api));
            QCOMPARE(file.notChecked, api.notChecked);
        }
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
        VERIFY_CONTAINS(review.notChecked.join(' ').toLower(), "refunds");
        VERIFY_CONTAINS(signOffObstacle(review), "not fully checked");
        verifyAddsUp(review);

        charges[1].amount.minor -= 1;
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
            with(makeCharge("renewal", {.age = at(9h)}), [](Charge& each) { each.hasPlan = true; }));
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

    void anOrderWithNoDateAndNoReferenceIsShown() {
        ReviewedShop shop;
        shop.put(makeOrder(1, "", {.age = at(2h)}));
        shop.execute("UPDATE orders SET created_at = 'some day', paid_at = NULL");
        const Reconciliation review = shop.review();
        QCOMPARE(groupsIn(review), "no_reference 1 500000");
        VERIFY_CONTAINS(review.sources.back().freshness, "1 fulfilled order");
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

CHARGEONCE_SUITE(ReconcileTest)

} // namespace chargeonce::test

#include "reconcile_test.moc"

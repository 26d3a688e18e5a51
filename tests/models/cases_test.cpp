#include "models/checkout/checkout_store.h"
#include "models/core/collections.h"
#include "models/findings/scan.h"
#include "models/findings/triage.h"
#include "models/fulfillment/locked_fulfillment.h"
#include "models/fulfillment/rerun.h"
#include "models/lookup/lookup.h"
#include "models/lookup/verification.h"
#include "models/reconcile/review_actions.h"
#include "models/refund/refund.h"
#include "models/replay/run_preview.h"
#include "tests/models/reviewed_shop.h"
#include "tests/support/suite.h"

#include <future>

using namespace chargeonce;
using namespace chargeonce::test;
using enum OrderState;

namespace {

LookupResult asked(const DefaultShop& shop, const QString& text = "buyer@example.com") {
    Session session(shop.setup);
    return lookUp(session, text, LookupDepth::Live);
}

Charge naming(int order, Charge charge) {
    charge.metadataOrderId = OrderId(toText(order));
    return charge;
}

Setup colleagueOf(const DefaultShop& shop, bool hasOwnWorkspace) {
    Setup setup = shop.setup;
    setup.profile.path += ".colleague";
    if (hasOwnWorkspace) {
        setup.profile.isInstalled = false;
        setup.profile.workspaceUrl = DatabaseUrl::sqliteFile(setup.profile.path + ".db");
    }
    return setup;
}

QString scannedBy(const Setup& setup) {
    Session session(setup);
    return summary(pluck(scan(session, {}).alerts, &Alert::finding));
}

qsizetype postsTo(const DefaultShop& shop) {
    return std::ranges::count(shop.paystack.requests(), "POST", &PaystackRequest::method);
}

} // namespace

/// What the loader brings together, seen through scans, lookups and changes.
class CasesTest : public QObject {
    Q_OBJECT

    const Order m_sold = makeOrder(1, "order_1");
    const Order m_open = makeOrder(1, "order_1", {.state = Open});
    const Charge m_paid = makeCharge("order_1");
    const Charge m_again = makeCharge("order_1_2", {.age = day - 1min});
    const Charge m_stray = makeCharge("stray", {.email = "friend@example.com"});

private slots:
    void aColleagueSeesATieThroughPaymentData_data() { addDialectRows(); }
    void aColleagueSeesATieThroughPaymentData() {
        QFETCH(Dialect, dialect);
        DefaultShop shop(dialect);
        shop.put({{makeOrder(1, "", {.state = Open})}, {m_stray}});
        Session own(shop.setup);
        tieByHand(own, {.reference = m_stray.reference}, OrderId("1"), "A friend paid");
        QCOMPARE(rerunFulfillment(own, m_stray.reference, "test").outcome, RepairOutcome::Fulfilled);

        Session colleague(colleagueOf(shop, true));
        QCOMPARE(previewRefund(colleague, m_stray.reference).ruling.outcome, RefundOutcome::Kept);
        QCOMPARE(scannedBy(colleague.setup()), "");
    }

    void aCheckoutLinkTiesItsChargeForAColleagueToo_data() {
        addDialectRows({Dialect::Sqlite, Dialect::Postgres});
    }
    void aCheckoutLinkTiesItsChargeForAColleagueToo() {
        QFETCH(Dialect, dialect);
        ReviewedShop shop(dialect);
        const Duration age = at(9h);
        shop.put({{makeOrder(1, "", {.age = age, .email = "corrected@example.com"})},
                  {naming(1, makeCharge("order_1", {.age = age}))}});
        QCOMPARE(shop.scanned(), "orphan_payment 500000");

        const Workspace installed(shop.database.connection());
        installed.prepare(Mode::Test);
        const CheckoutAttempt link{.orderId = OrderId("1"),
                                   .reference = Reference("order_1"),
                                   .link = {"https://pay.example/1", "1"}};
        CheckoutStore(installed).claim(link);
        CheckoutStore(installed).complete(link);
        QCOMPARE(scannedBy(colleagueOf(shop, true)), "");
        QCOMPARE(asked(shop, "1").verdict.kind, VerdictKind::ChargedOnce);
        QCOMPARE(rowOf(shop.review(), "order_1").group, Group::Matched);
    }

    void aColleagueSeesBothHalvesThatWereTiedByHand_data() { addDialectRows(); }
    void aColleagueSeesBothHalvesThatWereTiedByHand() {
        QFETCH(Dialect, dialect);
        DefaultShop shop(dialect);
        shop.put({{makeOrder(1, "", {.state = Open})},
                  {makeCharge("a", {.minor = price / 2}),
                   makeCharge("b", {.minor = price / 2, .email = "friend@example.com"})}});
        Session own(shop.setup);
        for (const char* half : {"a", "b"}) {
            tieByHand(own, {.reference = Reference(half)}, OrderId("1"), "Shared the bill");
        }
        QCOMPARE(rerunFulfillment(own, Reference("a"), "test").outcome, RepairOutcome::Fulfilled);

        Session refunding(colleagueOf(shop, true));
        QCOMPARE(previewRefund(refunding, Reference("b")).ruling.outcome, RefundOutcome::NotSurplus);
        shop.setup.profile.path += ".third";
        QCOMPARE(scannedBy(colleagueOf(shop, true)), "");
    }

    void aFreshWorkspaceFindsOutThatAnAddressIsShared() {
        DefaultShop shop;
        const auto paying = [](const QString& reference, Duration age) {
            return with(makeCharge(reference, {.age = age}),
                        [&](Charge& charge) { charge.cardSignature = reference; });
        };
        for (int number = 0; number < 25; ++number) {
            shop.paystack.put(paying(fill("earlier%1x", number), 50 * day));
        }
        shop.put({{m_sold, makeOrder(2, "", {.state = Open})},
                  {paying("order_1", day), paying("order_1_2", day), paying("order_2", day)}});
        Session refunding(shop.setup);
        QVERIFY(previewRefund(refunding, m_again.reference).needsTypedReference);
        Session repairing(colleagueOf(shop, true));
        QVERIFY(previewRerun(repairing, Reference("order_2")).needsTypedReference);
    }

    void aSavedCardUnderAnOldAddressIsNeitherRefundedNorDenied() {
        DefaultShop shop;
        const auto onCard = [](Charge& charge) { charge.cardSignature = "SIG"; };
        shop.put(
            {{makeOrder(1, "order_1", {.minor = 900, .age = 9 * day}), makeOrder(2, "", {.state = Open})},
             {with(makeCharge("order_1", {.minor = 900, .age = 9 * day}), onCard), with(m_stray, onCard)}});
        Session session(shop.setup);
        QCOMPARE(previewRefund(session, m_stray.reference).ruling.outcome, RefundOutcome::Kept);
        QCOMPARE(asked(shop, "2").verdict.kind, VerdictKind::CannotTell);
    }

    void anOrderThatWasFirstPaidBeforeThePeriodIsSearched() {
        for (const bool isReview : {false, true}) {
            ReviewedShop shop;
            shop.put({{makeOrder(1, "order_1_2", {.age = 80 * day})},
                      {makeCharge("order_1", {.age = 80 * day}), makeCharge("order_1_2", {.age = at(9h)})}});
            if (isReview) {
                QCOMPARE(rowOf(shop.review(), "order_1_2").group, Group::DuplicateCharge);
            } else {
                QCOMPARE(shop.scanned(), "duplicate_charge 500000");
            }
        }
    }

    void aDismissalHoldsBackTheRefundOfALaterAlert() {
        DefaultShop shop;
        shop.put({{m_sold}, {m_paid, m_again}});
        shop.scanned();
        Session session(shop.setup);
        dismissAlert(session, session.alerts().list({}, {}).rows.at(0).id, "Returned by bank transfer");
        shop.put(makeOrder(1, "order_1", {.state = Cancelled}));
        QCOMPARE(shop.scanned(), "paid_but_cancelled 1000000");
        QCOMPARE(session.alerts().list({}, {}).rows.at(0).finding.advice.action, NextAction::LookUp);
        QVERIFY(!asked(shop).verdict.reply.contains("We owe"));
    }

    void twoEqualSalesAtATillAreNotCalledSeparate() {
        DefaultShop shop;
        for (const char* reference : {"a", "b"}) {
            shop.paystack.put(with(makeCharge(reference), [](Charge& charge) { charge.isOffline = true; }));
        }
        QCOMPARE(asked(shop).verdict.kind, VerdictKind::CannotTell);
    }

    void aWeakTieNeedsItsReferenceTypedAndIsLeftOutOfRuns() {
        DefaultShop shop;
        shop.put({{makeOrder(1, "", {.state = Open, .email = ""})}, {m_paid}});
        Session session(shop.setup);
        QCOMPARE(previewRun(session, {.references = {m_paid.reference}}, {.kind = RepairKind::Rerun})
                     .items.at(0)
                     .outcome,
                 "weak_tie");
        QVERIFY(previewRerun(session, m_paid.reference).needsTypedReference);
        VERIFY_CONTAINS(failureOf([&] { rerunFulfillment(session, m_paid.reference, "test"); }).message(),
                        "Type the reference");
        QCOMPARE(shop.cell("SELECT status FROM orders"), "pending");
        QCOMPARE(rerunFulfillment(session, m_paid.reference, "test", "order_1").outcome,
                 RepairOutcome::Fulfilled);
    }

    void aRunLeavesOutAnOrderWhoseOtherHalfIsDisputed() {
        DefaultShop shop;
        const Charge disputed = with(makeCharge("order_1_2", {.minor = price / 2}), [](Charge& charge) {
            charge.disputes = {{.status = "pending", .createdAt = ago(1h)}};
        });
        shop.put({{m_open}, {makeCharge("order_1", {.minor = price / 2}), disputed}});
        shop.scanned();
        Session session(shop.setup);
        const RunItem item =
            previewRun(session, {.references = {m_paid.reference}}, {.kind = RepairKind::Rerun}).items.at(0);
        QCOMPARE(item.state, ItemState::Refused);
        VERIFY_CONTAINS(item.summary, "disputing order_1_2");
    }

    void theLockedStepSeesARefundThatCameAfterThePlan_data() { addDialectRows(); }
    void theLockedStepSeesARefundThatCameAfterThePlan() {
        QFETCH(Dialect, dialect);
        DefaultShop shop(dialect);
        shop.put(m_open);
        Session session(shop.setup);
        Charge refunded = m_paid;
        refunded.refunds = {
            {.id = RefundId{1}, .transaction = m_paid.id, .amountMinor = price, .status = "pending"}};
        session.charges().save({refunded}, currentTime());
        QCOMPARE(fulfillLocked(session, m_paid, "{}", {{m_open}, {m_paid}}, Oversight::Person).outcome,
                 RepairOutcome::NotPaid);
    }

    void aRerunThatWaitedAsksPaystackAgain() {
        DefaultShop shop(Dialect::Postgres);
        shop.put({{m_open}, {m_paid}});
        const auto other = shop.database.connect();
        std::optional<Transaction> holding(std::in_place, *other);
        other->text("SELECT id FROM orders FOR UPDATE");
        auto rerun = std::async(std::launch::async, [&] {
            Session session(shop.setup);
            return rerunFulfillment(session, m_paid.reference, "test").outcome;
        });
        QTRY_COMPARE(shop.cell("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND "
                               "wait_event_type = 'Lock' AND now() - query_start > interval '0.6 s'"),
                     "1");
        shop.paystack.put(with(m_paid, [](Charge& charge) { charge.status = "reversed"; }));
        holding.reset();
        QCOMPARE(rerun.get(), RepairOutcome::NotPaid);
    }

    void aRefundUnderWayStopsATieAndARerun() {
        DefaultShop shop;
        shop.put({{makeOrder(1, "", {.state = Open})}, {m_stray}});
        Session other(shop.setup);
        QStringList refusals;
        shop.paystack.intercept([&](const PaystackRequest& request) {
            if (request.method == u"POST") {
                refusals.append(failureOf([&] {
                                    tieByHand(other, {.reference = m_stray.reference}, OrderId("1"), "test");
                                }).message());
                shop.execute("UPDATE orders SET paystack_reference = 'stray'");
                refusals.append(codeOf(rerunFulfillment(other, m_stray.reference, "test").outcome));
            }
            return std::nullopt;
        });
        Session session(shop.setup);
        QVERIFY(refundCharge(session, m_stray.reference, {.reason = "test", .typedReference = "stray"})
                    .canGoAhead());
        QCOMPARE(refusals, QStringList({"Someone has begun to refund stray.", "refund_under_way"}));
    }

    void aRerunUnderWayStopsARefund() {
        DefaultShop shop;
        shop.put({{m_open}, {m_paid, m_again}});
        Session session(shop.setup);
        session.audit().begin(session.actor(), {"fulfill", "order_1_2", "test"});
        QCOMPARE(failureOf([&] { refundCharge(session, m_again.reference, {"test"}); }).kind(),
                 FailureKind::Busy);
        QCOMPARE(postsTo(shop), 0);
    }

    void aRefundIsFoundWhereItsReferenceIsIgnored() {
        DefaultShop shop;
        shop.put({{m_sold}, {m_paid, m_again}});
        shop.paystack.setIgnoresRefundReferences(true);
        shop.paystack.dropReplies(1);
        Session session(shop.setup);
        QCOMPARE(refundCharge(session, m_again.reference, {"test"}).refundStatus, "pending");
        QCOMPARE(postsTo(shop), 1);
    }

    void aRetriableRefundIsStalledAndNotMadeAgain() {
        DefaultShop shop;
        shop.put(
            {{m_sold}, {m_paid, makeCharge("order_1_2", {.refunded = price, .refundStatus = "retriable"})}});
        QCOMPARE(shop.scanned(), "refund_stalled 500000");
        VERIFY_CONTAINS(asked(shop).verdict.headline, "stuck");
    }

    void aDismissalShowsEverywhereAndStopsARefund() {
        ReviewedShop shop;
        shop.put({{makeOrder(1, "order_1", {.age = at(9h)})},
                  {makeCharge("order_1", {.age = at(9h)}), makeCharge("order_1_2", {.age = at(10h)})}});
        shop.scanned();
        Session session(shop.setup);
        const AlertId id = session.alerts().list({}, {}).rows.at(0).id;
        dismissAlert(session, id, "Returned by bank transfer");

        const LookupResult result = asked(shop);
        QCOMPARE(result.verdict.headline, "Charged twice. The alert was dismissed.");
        QVERIFY(!result.verdict.reply.contains("We owe"));
        QCOMPARE(result.findings.at(0).advice.action, NextAction::None);
        VERIFY_CONTAINS(result.timeline.back().detail, "Returned by bank transfer");
        QCOMPARE(verifyReference(session, m_again.reference).fields.back().inShop,
                 "Returned by bank transfer");
        VERIFY_CONTAINS(rowOf(shop.review(), "order_1_2").alertRemarks.at(0).text,
                        "Returned by bank transfer");
        QCOMPARE(refundCharge(session, m_again.reference, {"test"}).ruling.outcome, RefundOutcome::Dismissed);
        reopenAlert(session, id);
        QCOMPARE(refundCharge(session, m_again.reference, {"test"}).ruling.outcome, RefundOutcome::Refunded);
        QCOMPARE(postsTo(shop), 1);
    }

    void aProfileClosesOnlyWhatNoOtherInUseStillFinds() {
        DefaultShop shop;
        shop.put({{m_open}, {m_paid}});
        Setup colleague = colleagueOf(shop, false);
        colleague.profile.orders.open = {"other"};
        shop.setup.profile.orders.open = {"pending", "other"};
        QCOMPARE(shop.scanned(), "paid_not_fulfilled 500000");
        QCOMPARE(scannedBy(colleague), "paid_not_fulfilled 500000");
        QCOMPARE(shop.scanned(), "paid_not_fulfilled 500000");

        shop.setup.profile.orders.open = {"other"};
        QCOMPARE(shop.scanned(), "");
    }

    void aRefundClosesAnAlertWhoeverRaisedIt() {
        DefaultShop shop;
        shop.put({{m_sold}, {m_paid, m_again}});
        Setup colleague = colleagueOf(shop, false);
        colleague.profile.matching.ignoredReferences = {"MNFY_*"};
        QCOMPARE(scannedBy(colleague), "duplicate_charge 500000");
        Session session(shop.setup);
        refundCharge(session, m_again.reference, {"test"});
        QCOMPARE(shop.scanned(), "");
    }

    void hiddenRowsRaiseNothingCloseNothingAndAllowNoChange() {
        DefaultShop shop(Dialect::Postgres);
        shop.put({{m_sold, makeOrder(2, "other", {.email = "other@example.com"})},
                  {m_paid, m_again, makeCharge("other", {.email = "other@example.com"})}});
        shop.setup.profile.shopUrl = shop.database.readOnlyUrl();
        shop.setup.profile.writable = false;
        QCOMPARE(shop.scanned(), "duplicate_charge 500000");
        shop.execute("ALTER TABLE orders ENABLE ROW LEVEL SECURITY");
        QCOMPARE(shop.scanned(), "duplicate_charge 500000");
        Session session(shop.setup);
        VERIFY_CONTAINS(failureOf([&] { previewRefund(session, Reference("other")); }).message(),
                        "out of sight");
        QCOMPARE(asked(shop, "other@example.com").verdict.kind, VerdictKind::CannotTell);
    }

    void anAddressStopsIdentifyingAtItsTwentyFirstCard() {
        DefaultShop shop;
        const auto addSale = [&](int id) {
            const QString reference = fill("sale%1x", id);
            shop.put({{makeOrder(id, reference)},
                      {with(makeCharge(reference, {.age = day - id * 1min}),
                            [&](Charge& charge) { charge.cardSignature = reference; })}});
        };
        for (int id = 1; id <= 20; ++id) {
            addSale(id);
        }
        QCOMPARE(shop.scanned(), "possible_duplicate 9500000");
        addSale(2000);
        QCOMPARE(shop.scanned(), "");
        QCOMPARE(asked(shop, "sale3x").verdict.kind, VerdictKind::ChargedOnce);
    }

    void aRefundAmongAGuestsThousandsAsksLittle() {
        DefaultShop shop;
        for (int number = 0; number < 2500; ++number) {
            shop.paystack.put(makeCharge(fill("guest%1x", number), {.age = day + number * 1min}));
        }
        QVERIFY(!shop.scanned().contains("possible_duplicate"));
        shop.paystack.clearRequests();
        Session session(shop.setup);
        QCOMPARE(previewRefund(session, Reference("guest7x")).ruling.ground, RefundGround::Orphan);
        QCOMPARE_LT(shop.paystack.requests().size(), 30U);
    }

    void aScanLearnsThatAPlanIsHourly() {
        for (const bool isHourly : {true, false}) {
            DefaultShop shop;
            for (const int hours : {2, 3}) {
                shop.paystack.put(
                    with(makeCharge(fill("renewal%1x", hours), {.age = hours * 1h}), [&](Charge& charge) {
                        charge.hasInvoiceAction = charge.hasPlan = true;
                        charge.isPlanHourly = isHourly;
                    }));
            }
            QCOMPARE(shop.scanned(), isHourly ? "" : "possible_duplicate 500000");
            QCOMPARE(shop.scanned(), isHourly ? "" : "possible_duplicate 500000");
        }
    }

    void aVerdictAdmitsARefundedDuplicateAmongOtherOrders() {
        DefaultShop shop;
        shop.put({{m_sold, makeOrder(2, "later", {.minor = 700, .age = 1h})},
                  {m_paid, makeCharge("order_1_2", {.refunded = price}),
                   makeCharge("later", {.minor = 700, .age = 1h})}});
        QCOMPARE(asked(shop).verdict.kind, VerdictKind::DuplicateRefunded);
        QCOMPARE(asked(shop, "2").verdict.kind, VerdictKind::ChargedOnce);
    }

    void fourOrdersFromFourClicksAreNotCalledSeparate() {
        DefaultShop shop;
        for (int id = 1; id <= 4; ++id) {
            shop.put({{makeOrder(id, fill("click%1x", id))},
                      {makeCharge(fill("click%1x", id), {.age = day - id * 1s})}});
        }
        const Verdict verdict = asked(shop).verdict;
        QCOMPARE(verdict.kind, VerdictKind::CannotTell);
        QCOMPARE(verdict.headline, "Paid 4 times, and may have meant to pay once.");
    }

    void aWaitingOrderOrADisputeIsInTheHeadline() {
        DefaultShop shop;
        shop.put({{m_sold}, {m_paid}});
        QVERIFY(!asked(shop).verdict.hasOpenMatter);
        shop.put({{m_open}, {with(m_paid, [](Charge& charge) {
                      charge.disputes = {{.status = "pending", .createdAt = ago(1h)}};
                  })}});
        const Verdict verdict = asked(shop).verdict;
        QVERIFY(verdict.hasOpenMatter);
        VERIFY_CONTAINS(verdict.headline, "it is not fulfilled. The customer is disputing order_1.");
    }

    void nobodyIsToldUnpaidWhileAPaymentNamesTheirOrder() {
        DefaultShop shop;
        shop.put({{makeOrder(1, "last", {.state = Open})},
                  {makeCharge("last", {.status = "abandoned"}), naming(1, m_stray)}});
        const Verdict verdict = asked(shop).verdict;
        QCOMPARE(verdict.kind, VerdictKind::CannotTell);
        VERIFY_CONTAINS(verdict.explanation, "stray");
        QVERIFY(!verdict.reply.contains("stray"));
    }
};

CHARGEONCE_SUITE(CasesTest)
#include "cases_test.moc"

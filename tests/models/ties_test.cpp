#include "models/core/collections.h"
#include "models/domain/cover.h"
#include "models/domain/eligibility.h"
#include "models/domain/refund_ruling.h"
#include "tests/support/records.h"
#include "tests/support/suite.h"

using namespace chargeonce;
using namespace chargeonce::test;
using enum OrderState;

namespace {

const Matcher& matcher() {
    static const Matcher usual({.placeholderEmails = {"guest@example.com"}, .ignoredReferences = {"MNFY_*"}});
    return usual;
}

/// The strength of each charge's tie, or where it is left.
QString tiesIn(const Evidence& evidence) {
    const Ties ties(evidence, {matcher()});
    return toTexts(pluck(evidence.charges,
                         [&](const Charge& charge) -> QString {
                             if (const Sale* sale = ties.saleOf(charge.reference)) {
                                 return std::array{"weak", "confirmed", "certain"}.at(
                                     static_cast<std::size_t>(sale->strengthOf(charge)));
                             }
                             if (contains(ties.renewals, &charge)) {
                                 return "renewal";
                             }
                             return contains(ties.otherSales, &charge) ? "other" : "untied";
                         }))
        .join(' ');
}

std::vector<Finding> findingsIn(const Evidence& evidence, bool mayHideOrders = false) {
    const auto references = pluck(evidence.orders, &Order::reference);
    return assess(evidence,
                  {{matcher(), true, mayHideOrders}, ago(0s), {references.begin(), references.end()}})
        .findings;
}

QString found(const Evidence& evidence) {
    return summary(findingsIn(evidence));
}

QString keptIn(const Evidence& evidence) {
    const Ties ties(evidence, {matcher()});
    return toTexts(pluck(coverOf(ties.sales.front()).kept, &Charge::reference)).join(' ');
}

QString repairOf(const Evidence& evidence, Oversight oversight = Oversight::Unattended) {
    const Charge& charge = evidence.charges.front();
    return codeOf(
        checkEligibility(charge.reference, &charge, Ties(evidence, {matcher()}), oversight).outcome);
}

RefundRuling refundOfLast(const Evidence& evidence) {
    return ruleOnRefund(evidence.charges.back().reference, evidence, {{matcher()}, ago(0s)});
}

Charge naming(int order, Charge charge) {
    charge.metadataOrderId = OrderId(toText(order));
    return charge;
}

Charge onCard(const char* signature, Charge charge) {
    charge.cardSignature = signature;
    return charge;
}

Charge renewal(const char* reference, Duration age) {
    return with(naming(1, makeCharge(reference, {.age = age})),
                [](Charge& charge) { charge.hasInvoiceAction = true; });
}

Charge onPlan(Charge charge) {
    charge.hasPlan = true;
    return charge;
}

} // namespace

class TiesTest : public QObject {
    Q_OBJECT

    const Order m_sold = makeOrder(1, "first");
    const Order m_guest = makeOrder(1, "", {.state = Open, .email = ""});
    const Charge m_paid = makeCharge("first");
    const Charge m_strangers = naming(1, makeCharge("other", {.age = 3h, .email = "other@example.com"}));

private slots:
    void eachRecordThatNamesAChargeTiesItForCertain() {
        Order storing = makeOrder(1, "abandoned");
        storing.storedPayment = m_strangers.reference;
        QCOMPARE(tiesIn({{storing}, {m_strangers}}), "certain");
        for (const auto record : {&Charge::tiedByHand, &Charge::checkoutOrder}) {
            QCOMPARE(
                tiesIn({{m_sold}, {with(m_strangers, [&](Charge& charge) { charge.*record = m_sold.id; })}}),
                "certain");
        }
    }

    void aNameNeedsTheCustomersAddressOrCard() {
        QCOMPARE(tiesIn({{m_sold}, {naming(1, makeCharge("again")), m_strangers}}), "confirmed untied");
        QCOMPARE(tiesIn({{m_sold}, {onCard("SIG", m_paid), onCard("SIG", m_strangers)}}),
                 "certain confirmed");
        const Charge abandoned = makeCharge("first", {.status = "abandoned", .email = "other@example.com"});
        QCOMPARE(tiesIn({{m_sold}, {abandoned, m_strangers}}), "certain confirmed");
    }

    void anOrdersOwnChargeTellsWhoseItIs() {
        const Order row = makeOrder(1, "first", {.email = ""});
        QCOMPARE(found({{row}, {m_paid, m_strangers}}), "orphan_payment 500000");
        const Evidence unpaid{{makeOrder(1, "first", {.state = Open, .email = ""})},
                              {m_strangers, makeCharge("first", {.status = "abandoned"})}};
        QCOMPARE(repairOf(unpaid, Oversight::Person), "order_not_found");
    }

    void aWeakTieExplainsButNeedsAPerson() {
        QCOMPARE(tiesIn({{m_guest}, {m_strangers}}), "weak");
        QCOMPARE(found({{m_guest}, {m_strangers}}), "paid_not_fulfilled 500000");
        QCOMPARE(repairOf({{m_guest}, {m_strangers}}), "weak_tie");
        QCOMPARE(repairOf({{m_guest}, {m_strangers}}, Oversight::Person), "fulfilled");
        QCOMPARE(tiesIn({{m_guest}, {naming(1, makeCharge("less", {.minor = 900}))}}), "untied");
        QCOMPARE(refundOfLast({{m_guest}, {naming(1, m_paid), naming(1, makeCharge("again", {.age = 3h}))}})
                     .ground,
                 RefundGround::PossibleDuplicate);
    }

    void twoPeopleWhoNameAGuestsOrderAreBothLeftAlone() {
        const Evidence evidence{{m_guest}, {naming(1, m_paid), m_strangers}};
        QCOMPARE(tiesIn(evidence), "untied untied");
        QCOMPARE(refundOfLast(evidence).outcome, RefundOutcome::Kept);
    }

    void aSharedAddressIdentifiesNobody() {
        for (const char* address : {"guest@example.com", "pos_17@paystack.com", "till@example.com"}) {
            const Evidence evidence{.orders = {makeOrder(1, "first", {.email = address})},
                                    .charges = {onCard("A", makeCharge("first", {.email = address})),
                                                onCard("B", naming(1, makeCharge("b", {.email = address})))},
                                    .sharedIdentifiers = {"till@example.com"}};
            QCOMPARE(found(evidence), "orphan_payment 500000");
        }
    }

    void keepsWhatPaysExactlyThenWhatIsNamedThenTheEarliest() {
        const auto paying = [](const char* reference, std::int64_t minor, Duration age) {
            return naming(1, makeCharge(reference, {.minor = minor, .age = age}));
        };
        for (const std::int64_t oldPrice : {400'000, 600'000}) {
            const Evidence evidence{{m_sold}, {paying("new", price, 1h), paying("first", oldPrice, 2h)}};
            QCOMPARE(keptIn(evidence), "new");
            QCOMPARE(found(evidence), fill("duplicate_charge %1", oldPrice));
            QCOMPARE(refundOfLast(evidence).amount, naira(oldPrice));
        }
        QCOMPARE(keptIn({{m_sold}, {paying("early", price, 2 * day), m_paid}}), "first");
        QCOMPARE(keptIn({{m_sold}, {paying("late", price, 1h), paying("early", price, 2h)}}), "early");
        QCOMPARE(keptIn({{m_sold},
                         {paying("first", 400'000, 3h), paying("a", 200'000, 2h), paying("b", 300'000, 1h)}}),
                 "a b");
    }

    void oneMinorUnitEitherWayIsPaid() {
        for (const std::int64_t minor : {price - 1, price + 1}) {
            const Charge charge = makeCharge("first", {.minor = minor});
            QCOMPARE(found({{m_sold}, {charge}}), "");
            QCOMPARE(repairOf({{makeOrder(1, "first", {.state = Open})}, {charge}}), "fulfilled");
            QCOMPARE(found({{m_sold}, {charge, naming(1, makeCharge("again", {.minor = minor}))}}),
                     fill("duplicate_charge %1", minor));
        }
        QCOMPARE(found({{m_sold}, {makeCharge("first", {.minor = price - 2})}}), "amount_mismatch 2");
    }

    void aFeeCountsOnlyWhereItExplainsTheDifference() {
        const auto withFee = [](const char* reference, std::int64_t refunded = 0) {
            return with(naming(1, makeCharge(reference, {.minor = price + 17'767, .refunded = refunded})),
                        [](Charge& charge) { charge.feesMinor = 17'767; });
        };
        QCOMPARE(found({{m_sold}, {withFee("first")}}), "");
        QCOMPARE(found({{m_sold}, {withFee("first"), withFee("again")}}), "duplicate_charge 500000");
        const Evidence settled{{m_sold}, {withFee("first"), withFee("again", price)}};
        QCOMPARE(found(settled), "");
        QCOMPARE(refundOfLast(settled).outcome, RefundOutcome::AlreadyRefunded);
        QCOMPARE(with(m_paid, [](Charge& charge) { charge.requestedMinor = 200; }).credited(), naira(price));
    }

    void aDisputeOnEitherHalfStopsWhatIsUnattended() {
        for (const std::size_t disputed : {0, 1}) {
            Evidence evidence{{makeOrder(1, "first", {.state = Open})},
                              {makeCharge("first", {.minor = price / 2}),
                               naming(1, makeCharge("b", {.minor = price / 2}))}};
            QCOMPARE(repairOf(evidence), "fulfilled");
            evidence.charges[disputed].disputes = {{.status = "pending"}};
            QCOMPARE(repairOf(evidence), "not_paid");
            QCOMPARE(repairOf(evidence, Oversight::Person), "fulfilled");
        }
    }

    void aRepairThatWouldBeRefusedIsNotOffered() {
        const auto findings =
            findingsIn({{makeOrder(1, "first", {.state = Open})}, {makeCharge("first", {.refunded = 900})}});
        QCOMPARE(summary(findings), "paid_not_fulfilled 500000");
        QCOMPARE(findings.front().advice.action, NextAction::Verify);
    }

    void moneyThatAnotherOrderNeedsIsNotOwed() {
        const Evidence evidence{{m_sold, makeOrder(2, "", {.state = Open})},
                                {m_paid, with(naming(2, makeCharge("b", {.age = 3h})),
                                              [](Charge& charge) { charge.checkoutOrder = OrderId("1"); })}};
        QCOMPARE(refundOfLast(evidence).outcome, RefundOutcome::Kept);
        QCOMPARE(findingsIn(evidence).front().owedMinor, 0);
        QCOMPARE(findingsIn(evidence).front().advice.action, NextAction::LookUp);
    }

    void aRenewalIsNoOrphanAndNoSurplus() {
        const Charge signUp = makeCharge("first", {.age = 31 * day});
        QCOMPARE(tiesIn({{m_sold}, {signUp, renewal("r", day)}}), "certain renewal");
        QCOMPARE(tiesIn({{m_sold}, {signUp, onPlan(naming(1, makeCharge("r")))}}), "certain renewal");
        const Evidence overwritten{{makeOrder(1, "r")}, {naming(1, signUp), renewal("r", day)}};
        QCOMPARE(tiesIn(overwritten), "confirmed renewal");
        QCOMPARE(found(overwritten), "");
        QCOMPARE(refundOfLast(overwritten).outcome, RefundOutcome::NotSurplus);
        QCOMPARE(found({{}, {onPlan(signUp)}}), "orphan_payment 500000");
        QCOMPARE(tiesIn({{m_sold, makeOrder(2, "")}, {signUp, onPlan(naming(2, makeCharge("second")))}}),
                 "certain confirmed");
    }

    void aDoubledSubscriptionIsAPossibleDuplicateUnlessHourly() {
        Evidence evidence{{}, {renewal("a", day), renewal("b", day - 19h)}};
        QCOMPARE(found(evidence), "possible_duplicate 500000");
        QCOMPARE(refundOfLast(evidence).ground, RefundGround::PossibleDuplicate);
        evidence.charges.back().isPlanHourly = true;
        QCOMPARE(found(evidence), "");
        QCOMPARE(found({{}, {renewal("a", 2 * day), renewal("b", day)}}), "");
    }

    void salesAtATillRaiseNothing() {
        const auto atTill = [](const char* reference) {
            return with(makeCharge(reference), [](Charge& charge) { charge.isOffline = true; });
        };
        const Evidence evidence{{}, {atTill("a"), atTill("b")}};
        QCOMPARE(tiesIn(evidence), "other other");
        QCOMPARE(found(evidence), "");
        QCOMPARE(refundOfLast(evidence).outcome, RefundOutcome::NotSurplus);
    }

    void anotherGatewaysOrderIsLeftOutUnlessPaystackWasPaidForIt() {
        QCOMPARE(found({{makeOrder(1, "MNFY_1")}, {}}), "");
        QCOMPARE(found({{makeOrder(1, "MNFY_1", {.state = Open})}, {naming(1, m_paid)}}),
                 "paid_not_fulfilled 500000");
    }

    void chargesThatNameOneOrderAreNeverSeparate() {
        const Evidence rows{{m_sold, makeOrder(2, "again")},
                            {naming(77, m_paid), naming(77, makeCharge("again", {.age = 20 * day}))}};
        QCOMPARE(found(rows), "possible_duplicate 500000");
        QCOMPARE(findingsIn(rows).front().severity, Severity::Medium);
        QCOMPARE(found({{}, {makeCharge("9_1700000000"), makeCharge("9_1700090000", {.age = 3h})}}),
                 "possible_duplicate 500000");
        QCOMPARE(found({{makeOrder(1, "PAY_1700000000"), makeOrder(2, "PAY_1700090000")},
                        {makeCharge("PAY_1700000000"), makeCharge("PAY_1700090000", {.age = 3h})}}),
                 "");
    }

    void equalRefundsWithinAMinuteAreADuplicate() {
        Charge charge = makeCharge("first", {.refunded = 1000});
        charge.refunds.push_back(
            {.id = RefundId{1}, .amountMinor = 1000, .status = "pending", .createdAt = ago(2min)});
        QCOMPARE(found({{m_sold}, {charge}}), "duplicate_refund 1000");
        charge.refunds.back().createdAt = ago(2min + 1s);
        QCOMPARE(found({{m_sold}, {charge}}), "");
    }

    void aLostChargebackIsNoRefund() {
        Charge charge = makeCharge("first", {.status = "reversed"});
        charge.disputes = {{.status = "resolved", .resolution = "fraudulent-lost"}};
        QCOMPARE(charge.statusLabel(), "Charged back");
        VERIFY_CONTAINS(findingsIn({{m_sold}, {charge}}).at(0).advice.verdict, "charged back");
        charge.disputes.front().amountMinor = 1000;
        QCOMPARE(charge.held(), naira(price - 1000));
    }

    void aChargeThatNamesTwoWaitingOrdersNeedsAPerson() {
        const Charge charge = naming(9, makeCharge("order_8"));
        const Order ninth = makeOrder(9, "", {.state = Open});
        QCOMPARE(repairOf({{makeOrder(8, "", {.state = Open}), ninth}, {charge}}), "weak_tie");
        QCOMPARE(repairOf({{makeOrder(8, "first"), ninth}, {charge, m_paid}}), "fulfilled");
    }

    void anInvoiceOrATillCanPayAWaitingOrder() {
        const Order waiting = makeOrder(1, "", {.state = Open});
        QCOMPARE(found({{waiting}, {renewal("r", day)}}), "paid_not_fulfilled 500000");
        QCOMPARE(found({{waiting}, {with(m_strangers, [](Charge& charge) { charge.isOffline = true; })}}),
                 "orphan_payment 500000");
    }

    void aStrayStaysWhileItsCustomersOrdersCouldUseIt() {
        const Order old = makeOrder(1, "first", {.age = 90 * day});
        const Charge part = makeCharge("first", {.minor = 200'000, .age = 90 * day});
        const std::vector<Evidence> cases{
            {{old}, {makeCharge("stray")}},
            {{old}, {part, makeCharge("balance", {.minor = 300'000})}},
            {{makeOrder(1, "", {.state = Open, .minor = 200'000}),
              makeOrder(2, "", {.state = Open, .minor = 300'000})},
             {makeCharge("both")}},
            {{makeOrder(1, "", {.state = Open})},
             {onCard("SIG", makeCharge("failed", {.status = "failed"})),
              onCard("SIG", makeCharge("saved", {.email = "old@example.com"}))}}};
        for (const Evidence& evidence : cases) {
            QCOMPARE(refundOfLast(evidence).outcome, RefundOutcome::Kept);
        }
        VERIFY_CONTAINS(refundOfLast({{old}, {makeCharge("less", {.minor = 900})}}).warnings.join(' '),
                        "order 1 is ₦5,000.00 short");
    }

    void hiddenOrdersMakeNoOrphans() {
        QCOMPARE(findingsIn({{m_sold}, {m_paid, naming(1, makeCharge("again"))}}, true).at(0).advice.action,
                 NextAction::Verify);
        QCOMPARE(summary(findingsIn({{}, {m_paid, makeCharge("twin"), m_strangers}}, true)), "");
    }
};

CHARGEONCE_SUITE(TiesTest)
#include "ties_test.moc"

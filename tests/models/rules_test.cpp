#include "models/core/collections.h"
#include "models/domain/rules.h"
#include "tests/support/random_trade.h"
#include "tests/support/suite.h"

#include <rapidcheck.h>

using namespace chargeonce;
using namespace chargeonce::test;
using enum OrderState;

namespace {

Assessment judged(const Evidence& evidence, const MatchingSettings& settings = {}) {
    const Matcher matcher(settings);
    const auto references = pluck(evidence.orders, &Order::reference);
    return assess(evidence, {{matcher}, ago(0s), {references.begin(), references.end()}});
}

QString found(const std::vector<Order>& orders, const std::vector<Charge>& charges,
              const MatchingSettings& settings = {}) {
    return summary(judged({orders, charges}, settings).findings);
}

Charge bearingFee(const QString& reference, ChargeSpec spec = {}) {
    spec.minor = price + 7'500;
    return with(makeCharge(reference, spec), [](Charge& charge) {
        charge.requestedMinor = price;
        charge.feesMinor = 7'500;
    });
}

Charge onCard(const QString& reference, const ChargeSpec& spec, const QString& signature) {
    return with(makeCharge(reference, spec), [&](Charge& charge) { charge.cardSignature = signature; });
}

} // namespace

class RulesTest : public QObject {
    Q_OBJECT

    const Order m_sold = makeOrder(1, "order_1");
    const Charge m_paid = makeCharge("order_1");

private slots:
    void duplicateIsTheSurplusStillHeld() {
        QCOMPARE(found({m_sold}, {m_paid, makeCharge("order_1_2")}), "duplicate_charge 500000");
        QCOMPARE(found({m_sold}, {m_paid, makeCharge("order_1_2"), makeCharge("1_1700000000")}),
                 "duplicate_charge 1000000");
        QCOMPARE(found({m_sold}, {m_paid, makeCharge("order_1_2", {.refunded = 200'000})}),
                 "duplicate_charge 300000");
        QCOMPARE(
            found({m_sold}, {m_paid, makeCharge("order_1_2", {.refunded = price, .refundStatus = "failed"})}),
            "duplicate_charge 500000");
        QCOMPARE(found({m_sold},
                       {m_paid, makeCharge("order_1_2", {.refunded = price, .refundStatus = "pending"})}),
                 "");
        QCOMPARE(found({m_sold}, {m_paid, makeCharge("order_1_2", {.status = "reversed"})}), "");
        QCOMPARE(found({m_sold}, {makeCharge("order_1", {.minor = 200'000}),
                                  makeCharge("order_1_2", {.minor = 300'000})}),
                 "");
    }

    void keepsTheChargeThatTheOrderNames() {
        const auto findings =
            judged({{makeOrder(1, "order_1_2")}, {m_paid, makeCharge("order_1_2", {.age = 1h})}}).findings;
        QCOMPARE(toTexts(findings.at(0).references), QStringList({"order_1_2", "order_1"}));
        QCOMPARE(findings.at(0).advice.verdict, "Charged twice. ₦5,000.00 is owed.");
    }

    void feeThatTheCustomerBoreDoesNotCount() {
        QCOMPARE(found({m_sold}, {bearingFee("order_1")}), "");
        QCOMPARE(found({m_sold}, {bearingFee("order_1"), bearingFee("order_1_2")}),
                 "duplicate_charge 500000");
        QCOMPARE(found({m_sold}, {bearingFee("order_1"), bearingFee("order_1_2", {.refunded = price})}), "");
    }

    void lostDisputeCountsOnce() {
        Charge second = makeCharge("order_1_2");
        second.disputes = {
            {.id = DisputeId{9}, .amountMinor = 200'000, .status = "resolved", .resolution = "declined"}};
        QCOMPARE(found({m_sold}, {m_paid, second}), "duplicate_charge 500000");
        second.disputes[0].resolution = "auto-accepted";
        QCOMPARE(found({m_sold}, {m_paid, second}), "duplicate_charge 300000");
        second.refunds = {{.dispute = DisputeId{9}, .amountMinor = 200'000, .status = "processed"}};
        QCOMPARE(found({m_sold}, {m_paid, second}), "duplicate_charge 300000");
    }

    void namingAnOrderTiesOnlyItsOwnCustomer() {
        const Charge strangers = makeCharge("order_1_2", {.email = "other@example.com"});
        QCOMPARE(found({m_sold}, {m_paid, strangers}), "orphan_payment 500000");
        QCOMPARE(found({m_sold}, {m_paid, strangers}, {.ignoredReferences = {"order_*"}}), "");
        QCOMPARE(
            found({m_sold}, {m_paid, makeCharge("order_1_2")}, {.placeholderEmails = {" Buyer@example.com"}}),
            "possible_duplicate 500000");
        QCOMPARE(found({makeOrder(1, "order_1", {.email = ""})}, {m_paid, strangers}),
                 "orphan_payment 500000");
        QCOMPARE(found({m_sold}, {m_paid, makeCharge("INV-1-b")}, {.referencePatterns = {"INV-{id}-b"}}),
                 "duplicate_charge 500000");
        QCOMPARE(found({makeOrder(1, "ABC", {.state = Open})}, {makeCharge("abc")}), "orphan_payment 500000");
    }

    void possibleDuplicatesChainByWhenTheyStarted() {
        QCOMPARE(found({m_sold}, {m_paid, makeCharge("b", {.age = day - 10min}),
                                  makeCharge("c", {.age = day - 20min})}),
                 "possible_duplicate 1000000");
        QCOMPARE(found({m_sold}, {m_paid, makeCharge("b", {.age = day - 10min - 1s})}),
                 "orphan_payment 500000");
        QCOMPARE(found({}, {onCard("a", {}, "SIG"), onCard("b", {.email = "other@example.com"}, "SIG")}),
                 "possible_duplicate 500000");
        QCOMPARE(found({}, {makeCharge("a"), makeCharge("b", {.email = "other@example.com"})}),
                 "orphan_payment 500000, orphan_payment 500000");
        const Finding separate =
            judged({{m_sold, makeOrder(2, "order_2")}, {m_paid, makeCharge("order_2")}}).findings.at(0);
        QCOMPARE(separate.severity, Severity::Low);
        QCOMPARE(separate.owedMinor, 0);
    }

    void openOrderWaitsOutItsGraceThenSaysWhichRepair() {
        const Order open = makeOrder(1, "order_1", {.state = Open});
        const Assessment early = judged({{open}, {makeCharge("order_1", {.age = 15min})}});
        QCOMPARE(summary(early.findings), "");
        QCOMPARE(early.waiting.at(0).second, ago(-30s) + 1us);
        QCOMPARE(judged({{open}, {m_paid}}).findings.at(0).advice.action, NextAction::Replay);
        const Marker marker{.eventId = toText(m_paid.id), .eventType = "charge.success"};
        QCOMPARE(judged({{open}, {m_paid}, {marker}}).findings.at(0).advice.action, NextAction::Fulfill);
        QCOMPARE(found({open}, {makeCharge("order_1", {.minor = price - 2})}), "amount_mismatch 2");
        QCOMPARE(found({open}, {makeCharge("order_1", {.refunded = price})}), "");
    }

    void repairIsAimedAtTheChargeThatCoversTheOrder() {
        const auto findings = judged({{makeOrder(1, "order_1", {.state = Open})},
                                      {makeCharge("order_1", {.minor = 1000}), makeCharge("order_1_2")}})
                                  .findings;
        QCOMPARE(findings.at(1).advice.reference.text(), "order_1_2");
    }

    void cancelledOrderOwesItsMoneyOnce() {
        const auto findings =
            judged({{makeOrder(1, "order_1", {.state = Cancelled})}, {m_paid, makeCharge("order_1_2")}})
                .findings;
        QCOMPARE(summary(findings), "duplicate_charge 500000, paid_but_cancelled 1000000");
        QCOMPARE(findings.at(0).owedMinor + findings.at(1).owedMinor, 2 * price);
    }

    void unpaidOrderNeedsVerifyToConfirmIt() {
        const Matcher matcher({});
        const Assessment unverified = assess({{m_sold}}, {{matcher}, ago(0s)});
        QCOMPARE(summary(unverified.findings), "");
        QCOMPARE(unverified.unconfirmed, std::vector{m_sold});
        QCOMPARE(found({m_sold}, {}), "fulfilled_not_paid 500000");
        QCOMPARE(found({m_sold}, {makeCharge("order_1", {.status = "failed"}), makeCharge("order_1_2")}), "");
        QCOMPARE(found({makeOrder(1, "")}, {}), "");
    }

    void refundsAndSharedCharges() {
        QCOMPARE(found({m_sold}, {makeCharge("order_1", {.refunded = price})}),
                 "refunded_but_fulfilled 500000");
        QCOMPARE(found({m_sold}, {makeCharge("order_1", {.refunded = 100})}), "");
        QCOMPARE(found({m_sold, makeOrder(2, "order_1", {.minor = 70})}, {m_paid}), "payment_reused 70");
        QCOMPARE(found({m_sold, makeOrder(2, "order_1")}, {makeCharge("order_1", {.minor = 2 * price})}), "");
        QCOMPARE(found({m_sold, makeOrder(2, "order_1", {.state = Open})}, {m_paid}),
                 "amount_mismatch 500000");
    }

    void mismatchNamesItsCause() {
        const auto cause = [&](std::int64_t minor) {
            return judged({{m_sold}, {makeCharge("order_1", {.minor = minor})}}).findings.at(0).advice.cause;
        };
        VERIFY_CONTAINS(cause(price / 100), "factor of 100");
        VERIFY_CONTAINS(cause(price * 100), "factor of 100");
        VERIFY_CONTAINS(cause(price + 7'500), "surcharge");
        VERIFY_CONTAINS(cause(price / 2), "part payment");
        QCOMPARE(found({m_sold},
                       {with(m_paid, [](Charge& charge) { charge.amount = {7, *Currency::parse("USD")}; })}),
                 "amount_mismatch 500000");
        QCOMPARE(found({m_sold}, {makeCharge("order_1", {.minor = price + 100, .refunded = 100})}), "");
    }

    void orphanIsOldAndNoRenewal() {
        QCOMPARE(found({}, {makeCharge("a", {.refunded = 100})}), "orphan_payment 499900");
        QCOMPARE(found({}, {makeCharge("a", {.age = 5min})}), "");
        QCOMPARE(found({}, {with(makeCharge("a"), [](Charge& charge) { charge.hasInvoiceAction = true; })}),
                 "");
    }

    void orderOfRowsNeverMatters() {
        std::set<FindingKind> kinds;
        QVERIFY(rc::check([&](unsigned seed) {
            Evidence trade = RandomTrade(seed, 12).all();
            const auto findings = judged(trade).findings;
            std::mt19937 random(seed);
            std::ranges::shuffle(trade.orders, random);
            std::ranges::shuffle(trade.charges, random);
            const bool isSame = judged(trade).findings == findings;
            RC_ASSERT(isSame);
            std::ranges::copy(pluck(findings, &Finding::kind), std::inserter(kinds, kinds.end()));
        }));
        QVERIFY(kinds.size() >= 8);
    }

    void cleanTradeRaisesNothing() {
        QVERIFY(rc::check([](const std::vector<unsigned>& draws) {
            Evidence trade;
            for (const unsigned draw : draws) {
                const int id = static_cast<int>(trade.orders.size()) + 1;
                const ChargeSpec spec{.minor = 1000 + draw % 3,
                                      .age = id * 11min,
                                      .email = fill("buyer%1@example.com", draw % 4)};
                const bool isPaid = draw % 5 != 0;
                const OrderState unpaidState = draw % 2 == 0 ? Open : Cancelled;
                trade.orders.push_back(
                    makeOrder(id, fill("order_%1_2", id),
                              {isPaid ? Fulfilled : unpaidState, spec.minor, spec.age, spec.email}));
                trade.charges.push_back(
                    makeCharge(fill("order_%1", id), {"failed", spec.minor, spec.age, spec.email}));
                trade.charges.push_back(
                    makeCharge(fill("order_%1_2", id), {isPaid ? "success" : "abandoned", spec.minor,
                                                        spec.age, spec.email, isPaid ? draw % 7 : 0}));
            }
            RC_ASSERT(summary(judged(trade).findings).toStdString() == std::string());
        }));
    }
};

CHARGEONCE_SUITE(RulesTest)
#include "rules_test.moc"

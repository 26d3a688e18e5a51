#include "models/core/collections.h"
#include "models/findings/alert_news.h"
#include "models/findings/scan.h"
#include "models/findings/triage.h"
#include "models/lookup/freshness.h"
#include "models/lookup/lookup.h"
#include "models/paystack/sync_alert.h"
#include "models/refund/refund.h"
#include "tests/support/default_shop.h"
#include "tests/support/random_trade.h"
#include "tests/support/suite.h"

using namespace chargeonce;
using namespace chargeonce::test;

class RefundTest : public QObject {
    Q_OBJECT

    const Matcher m_matcher{MatchingSettings()};
    const Order m_sold = makeOrder(1, "order_1");
    const Charge m_paid = makeCharge("order_1");
    const Charge m_again = makeCharge("order_1_2", {.age = day - 1min});
    const Reference m_extra = m_again.reference;
    const RefundConsent m_consent{"Charged twice"};

    RefundRuling rule(const Reference& reference, const Evidence& evidence) const {
        return ruleOnRefund(reference, evidence, {{m_matcher}, currentTime()});
    }

    /// Each charge's ground if it may go back, and else its outcome.
    QString rulings(const Evidence& evidence) const {
        return toTexts(pluck(evidence.charges,
                             [&](const Charge& charge) {
                                 const RefundRuling ruling = rule(charge.reference, evidence);
                                 return ruling.ground ? codeOf(*ruling.ground) : codeOf(ruling.outcome);
                             }))
            .join(' ');
    }

    static Charge disputed(Charge charge, const char* status = "awaiting-merchant-feedback") {
        charge.disputes = {{.id = DisputeId{9}, .status = status, .createdAt = ago(1h), .dueAt = ago(-47h)}};
        return charge;
    }

    static qsizetype postsTo(const DefaultShop& shop) {
        return std::ranges::count(shop.paystack.requests(), "POST", &PaystackRequest::method);
    }

    static AuditEntry lastEntry(Session& session) { return session.audit().list({}, {}).rows.at(0); }

private slots:
    void keepsWhatTheOrderNeeds() {
        QCOMPARE(rulings({{m_sold}, {m_paid}}), "kept");
        QCOMPARE(rulings({{m_sold}, {m_paid, m_again, makeCharge("order_1_3")}}), "kept surplus surplus");
        QCOMPARE(rulings({{makeOrder(1, "order_1_2")}, {m_paid, m_again}}), "surplus kept");
        QCOMPARE(rulings({{makeOrder(1, "")}, {m_again, m_paid}}), "surplus kept");
        QCOMPARE(rulings({{m_sold}, {makeCharge("order_1", {.refunded = price}), m_again}}),
                 "already_refunded kept");
        QCOMPARE(rulings({{m_sold}, {makeCharge("order_1", {.refunded = 100}), m_again}}), "surplus kept");
        QCOMPARE(rulings({{m_sold}, {makeCharge("order_1", {.status = "failed"}), m_again}}),
                 "not_paid kept");
        QCOMPARE(rulings({{m_sold, makeOrder(2, "order_1")}, {m_paid, m_again}}), "kept not_surplus");
        QCOMPARE(rulings({{m_sold, makeOrder(2, "other")}, {m_paid, makeCharge("other")}}), "kept kept");
        Order unpriced = m_sold;
        unpriced.total.reset();
        QCOMPARE(rulings({{unpriced}, {m_paid, m_again}}), "not_surplus not_surplus");
        QCOMPARE(rulings({{makeOrder(1, "order_1", {.state = OrderState::Cancelled})}, {m_paid, m_again}}),
                 "cancelled_order surplus");
    }

    void ofThreeHalvesOnlyTheLastIsSurplus() {
        const auto half = [](const char* reference, Duration age) {
            return makeCharge(reference, {.minor = price / 2, .age = age});
        };
        QCOMPARE(rulings({{m_sold}, {half("order_1", day), half("order_1_2", 9h), half("order_1_3", 8h)}}),
                 "kept not_surplus surplus");
    }

    void aDisputeOrAReversalBlocksIt() {
        QCOMPARE(rulings({{m_sold}, {m_paid, disputed(m_again)}}), "kept disputed");
        QCOMPARE(rulings({{m_sold}, {disputed(m_paid), m_again}}), "kept disputed");
        QCOMPARE(rulings({{m_sold}, {m_paid, disputed(m_again, "resolved")}}), "kept surplus");
        QCOMPARE(rulings({{m_sold}, {makeCharge("order_1", {.status = "reversal-pending"}), m_again}}),
                 "kept reversing");
    }

    void straysKeepOne() {
        const Charge first = makeCharge("first");
        const Charge second = makeCharge("second", {.age = day - 1min});
        QCOMPARE(rulings({{}, {first}}), "orphan");
        QCOMPARE(rulings({{}, {makeCharge("new", {.age = 2min})}}), "not_surplus");
        QCOMPARE(rulings({{}, {with(first, [](Charge& charge) { charge.hasInvoiceAction = true; })}}),
                 "not_surplus");
        QCOMPARE(rulings({{}, {first, second}}), "kept possible_duplicate");
        QCOMPARE(rulings({{}, {first, makeCharge("second", {.age = day - 1min, .refunded = price})}}),
                 "kept already_refunded");
        QCOMPARE(rulings({{m_sold}, {m_paid, second}}), "kept possible_duplicate");
        QCOMPARE(rulings({{m_sold}, {makeCharge("order_1", {.refunded = price}), second}}),
                 "already_refunded kept");
        QCOMPARE(rulings({{makeOrder(1, "overwritten")}, {first}}), "kept");
        VERIFY_CONTAINS(
            rule(first.reference, {{makeOrder(1, "", {.state = OrderState::Open})}, {first}}).explanation,
            "order 1 is not paid for without it");
    }

    void keepsAChargeThatAnotherOrderNeeds() {
        const auto cancelled = makeOrder(1, "paid", {.state = OrderState::Cancelled});
        const Charge forSecond =
            with(makeCharge("paid"), [](Charge& charge) { charge.metadataOrderId = OrderId("2"); });
        QCOMPARE(rulings({{cancelled, makeOrder(2, "")}, {forSecond}}), "kept");
        QCOMPARE(rulings({{cancelled, makeOrder(2, "own")}, {forSecond, makeCharge("own")}}),
                 "cancelled_order kept");

        const Charge gift = makeCharge("order_7_2", {.email = "other@example.com"});
        const Charge giftAgain = makeCharge("order_7_3", {.age = day - 1min, .email = "other@example.com"});
        for (const OrderState state : {OrderState::Open, OrderState::Fulfilled}) {
            QCOMPARE(rulings({{makeOrder(7, "order_7_1", {.state = state})}, {gift}}), "kept");
        }
        QCOMPARE(rulings({{makeOrder(7, "order_7_1")}, {gift, giftAgain}}), "kept possible_duplicate");
        QCOMPARE(rulings({{makeOrder(7, "order_7_1")}, {makeCharge("order_7_1"), gift}}), "kept orphan");

        const Charge mostlyGone = makeCharge("order_1", {.refunded = price - 100});
        QCOMPARE(rulings({{m_sold}, {mostlyGone, makeCharge("twin", {.age = day - 1min})}}), "kept kept");
        QCOMPARE(rulings({{m_sold}, {mostlyGone, makeCharge("later", {.age = day - 5h})}}), "kept kept");
        QCOMPARE(rulings({{m_sold},
                          {makeCharge("a", {.minor = price / 2}),
                           makeCharge("b", {.minor = price / 2, .age = day - 1min})}}),
                 "kept kept");
    }

    void aReversalWhoseRefundFailedCoversNothingButCanBeRetried() {
        const auto doubtful = [](const char* reference) {
            return with(makeCharge(reference, {.refunded = price, .refundStatus = "failed"}),
                        [](Charge& charge) { charge.status = "reversed"; });
        };
        QCOMPARE(rulings({{m_sold}, {doubtful("order_1"), m_again}}), "kept reversing");
        QCOMPARE(rulings({{m_sold}, {m_paid, doubtful("order_1_2")}}), "kept surplus");
    }

    void readsAgainAfterAWait_data() {
        QTest::addColumn<QString>("extra");
        QTest::newRow("surplus") << "order_1_2";
        QTest::newRow("untied twin") << "twin";
    }
    void readsAgainAfterAWait() {
        QFETCH(QString, extra);
        DefaultShop shop;
        shop.put({{m_sold}, {m_paid, makeCharge(extra, {.age = day - 1min})}});
        Session session(shop.setup);
        shop.scanned();
        // The wait is in the last read before the refund would leave.
        const auto before = shop.paystack.requests().size();
        QVERIFY(previewRefund(session, Reference(extra)).canGoAhead());
        std::atomic<qsizetype> readsLeft = static_cast<qsizetype>(shop.paystack.requests().size() - before);
        shop.paystack.intercept([&](const PaystackRequest&) {
            if (--readsLeft == 0) {
                shop.paystack.put(with(m_paid, [](Charge& charge) { charge.status = "reversed"; }));
                Freshness::skipAhead(40s);
            }
            return std::nullopt;
        });
        QCOMPARE(refundCharge(session, Reference(extra), m_consent).ruling.outcome, RefundOutcome::Kept);
        QCOMPARE(postsTo(shop), 0);
    }

    void aRetriedRefundIsAuditedAsOne() {
        DefaultShop shop;
        shop.put({{m_sold}, {m_paid, m_again}});
        Session session(shop.setup);
        session.audit().begin(session.actor(),
                              {refundAction, m_extra.text(), "test", "", fill("co_%1_0", m_again.id)},
                              ago(1min));
        refundCharge(session, m_extra, m_consent);
        shop.scanned();
        const auto entries = session.audit().list({}, {}).rows;
        QCOMPARE(entries.at(0).result.value().outcome, "refunded");
        QCOMPARE(entries.at(1).result.value().outcome, "no_effect");
    }

    /// Any number of people act on one view, and then more on what those left.
    void racingRefundsNeverUncoverAnOrder() {
        int refunds = 0;
        for (unsigned seed = 0; seed < 300; ++seed) {
            RandomTrade trade(seed, 4);
            Evidence evidence = trade.all();
            const Evidence before = evidence;
            for (int round = 0; round < 3; ++round) {
                const Evidence view = evidence;
                for (Charge& charge : evidence.charges) {
                    const RefundRuling ruling = rule(charge.reference, view);
                    if (ruling.ground && trade.below(3) > 0) {
                        charge.refunds.push_back({.amountMinor = ruling.amount.minor, .status = "pending"});
                        ++refunds;
                    }
                }
            }
            const Ties was = Ties(before, {m_matcher});
            const Ties now = Ties(evidence, {m_matcher});
            for (const Sale& sale : was.sales) {
                if (const auto cost = costOf(sale.notCancelled())) {
                    const auto paid = [&](const Sale& each) {
                        return sumOf(each.holding(), &Charge::stillCredited, cost->currency);
                    };
                    QVERIFY2(paid(*now.saleOf(sale.orders.front()->id)) >= std::min(*cost, paid(sale)),
                             qPrintable(toText(seed)));
                }
            }
        }
        QCOMPARE_GT(refunds, 100);
    }

    void readsATypedAmountStrictly() {
        const RefundReport report{.ruling = {.amount = naira(price)}};
        for (const char* typed : {"5000", "5,000", " 5000.00 ", "₦5,000.00", "ngn 5000"}) {
            QVERIFY2(report.isItsAmount(typed), typed);
        }
        for (const char* typed : {"", "500000", "50,00", "5.000", "$5000", "-5000", "5000.01", "5e3"}) {
            QVERIFY2(!report.isItsAmount(typed), typed);
        }
    }

    void followsARefundThroughFailureToItsEnd() {
        DefaultShop shop;
        shop.put({{m_sold}, {m_paid, with(m_again, [](Charge& charge) { charge.feesMinor = 17'500; })}});
        Session session(shop.setup);
        const auto lookedUp = [&] { return lookUp(session, "buyer@example.com", LookupDepth::Live); };
        QCOMPARE(lookedUp().findings.at(0).advice.action, NextAction::Refund);
        QCOMPARE(lookedUp().findings.at(0).advice.reference, m_extra);
        const RefundReport preview = previewRefund(session, m_extra);
        QCOMPARE(preview.kept.at(0).reference, m_paid.reference);
        QCOMPARE(preview.lostFee, naira(17'500));
        QCOMPARE(failureOf([&] { refundCharge(session, m_extra, {"Why", {}, {}, naira(1)}); }).kind(),
                 FailureKind::Refused);
        QCOMPARE(postsTo(shop), 0);

        QCOMPARE(refundCharge(session, m_extra, m_consent).refundReference, fill("co_%1_0", m_again.id));
        QCOMPARE(shop.scanned(), "");
        VERIFY_CONTAINS(lookedUp().verdict.reply, "We have started a refund of ₦5,000.00");
        QCOMPARE(refundCharge(session, m_extra, m_consent).ruling.outcome, RefundOutcome::AlreadyRefunded);
        QCOMPARE(refundCharge(session, m_paid.reference, m_consent).ruling.outcome, RefundOutcome::Kept);

        shop.paystack.advanceRefunds("failed");
        QCOMPARE(shop.scanned(), "duplicate_charge 500000");
        VERIFY_CONTAINS(lookedUp().findings.at(0).advice.nextStep, "An earlier refund failed");
        QCOMPARE(refundCharge(session, m_extra, m_consent).refundReference, fill("co_%1_1", m_again.id));
        shop.paystack.advanceRefunds("processed");
        QCOMPARE(shop.scanned(), "");
        VERIFY_CONTAINS(lookedUp().verdict.reply, "We have refunded ₦5,000.00");
        QCOMPARE(postsTo(shop), 2);
        QCOMPARE(session.audit().list({.action = refundAction}, {}).rows.size(), 4);
        VERIFY_CONTAINS(lastEntry(session).intent.before, "order_1 is kept");
    }

    void aDisputedDuplicateIsPromisedNoRefund() {
        DefaultShop shop;
        shop.put({{m_sold}, {m_paid, disputed(m_again)}});
        Session session(shop.setup);
        const LookupResult found = lookUp(session, "buyer@example.com", LookupDepth::Live);
        QCOMPARE(found.findings.at(0).advice.action, NextAction::LookUp);
        VERIFY_CONTAINS(found.verdict.reply, "once that is settled");
        QCOMPARE(refundCharge(session, m_extra, m_consent).ruling.outcome, RefundOutcome::Disputed);
        QCOMPARE(postsTo(shop), 0);
    }

    void aWorkspaceThatHasSyncedNothingKeepsTheSameCharge() {
        DefaultShop shop;
        shop.put(
            {{makeOrder(1, "abandoned")},
             {m_paid, m_again, makeCharge("a", {.age = 3 * day}), makeCharge("b", {.age = 3 * day - 1min})}});
        Session session(shop.setup);
        QCOMPARE(previewRefund(session, Reference("a")).ruling.outcome, RefundOutcome::Kept);
        QCOMPARE(previewRefund(session, m_extra).kept.at(0).reference, m_paid.reference);
    }

    void aRefusalByPaystackIsNoUnknown() {
        DefaultShop shop;
        shop.put({{m_sold}, {m_paid, m_again}});
        shop.paystack.intercept([](const PaystackRequest& request) {
            return request.method == u"POST"
                       ? std::optional(paystackError(400, "Insufficient balance", "balance"))
                       : std::nullopt;
        });
        Session session(shop.setup);
        const Failure failure = failureOf([&] { refundCharge(session, m_extra, m_consent); });
        QCOMPARE(failure.kind(), FailureKind::Refused);
        VERIFY_CONTAINS(failure.message(), "Insufficient balance");
        QCOMPARE(lastEntry(session).result->outcome, "failed");
    }

    void anUnknownOutcomeStaysVisibleUntilItIsSettled() {
        DefaultShop shop;
        shop.put({{m_sold}, {m_paid, m_again}});
        shop.paystack.dropReplies(1);
        shop.paystack.intercept([&](const PaystackRequest& /*request*/) {
            return postsTo(shop) > 0 ? std::optional(paystackError(404, "Gone", "gone")) : std::nullopt;
        });
        Session session(shop.setup);
        session.audit().begin(session.actor(), {refundAction, "order_9", "test", "", "co_9_0"}, ago(1h));
        QCOMPARE(failureOf([&] { refundCharge(session, m_extra, m_consent); }).kind(),
                 FailureKind::OutcomeUnknown);
        QCOMPARE(session.audit().list({.unknownOnly = true}, {}).rows.size(), 2);

        shop.paystack.intercept({});
        QCOMPARE(shop.scanned(), "");
        const auto entries = session.audit().list({}, {}).rows;
        QCOMPARE(entries.at(0).result->outcome, "refunded");
        QCOMPARE(entries.at(1).result->outcome, "no_effect");
        QCOMPARE(postsTo(shop), 1);
    }

    void raisesAndClosesStalledRefundsAndDisputes_data() {
        QTest::addColumn<Dialect>("dialect");
        QTest::newRow("SQLite") << Dialect::Sqlite;
        QTest::newRow("PostgreSQL") << Dialect::Postgres;
    }
    void raisesAndClosesStalledRefundsAndDisputes() {
        QFETCH(Dialect, dialect);
        DefaultShop shop(dialect);
        shop.setup.profile.workspaceUrl = shop.setup.profile.shopUrl;
        Session session(shop.setup);
        Workspace(session.shopConnection()).prepare(Mode::Test);
        Charge slow =
            makeCharge("order_1_2", {.age = 12 * day, .refunded = price, .refundStatus = "processing"});
        slow.refunds.front().createdAt = ago(11 * day);
        const Charge stuck = makeCharge("order_1_3", {.refunded = price, .refundStatus = "needs-attention"});
        const Charge old = makeCharge("order_2", {.minor = 700, .age = 90 * day});
        shop.put({{m_sold, makeOrder(2, "order_2", {.minor = 700, .age = 90 * day})},
                  {m_paid, slow, stuck, disputed(old),
                   makeCharge("order_1_4", {.refunded = price, .refundStatus = "pending"})}});
        QCOMPARE(shop.scanned(), "dispute_open 700, refund_stalled 500000, refund_stalled 500000");
        const Finding dispute =
            session.alerts().list({.kind = FindingKind::DisputeOpen}, {}).rows.at(0).finding;
        VERIFY_CONTAINS(dispute.advice.verdict, localText(ago(-47h), session.profile().timezone));
        QCOMPARE(toTexts(dispute.orderIds), QStringList{"2"});
        QCOMPARE(readAlertNews(session, {}).news.total(), 3);

        shop.paystack.advanceRefunds("processed");
        shop.paystack.put(with(stuck, [](Charge& charge) { charge.refunds.front().status = "processed"; }));
        shop.paystack.put(disputed(old, "resolved"));
        QCOMPARE(shop.scanned(), "");
    }

    void aSyncIsStalledOnlyWhenItIsBothOldAndFailing() {
        DefaultShop shop;
        QCOMPARE(shop.scanned(), "");
        shop.paystack.setOutage(true);
        QCOMPARE(shop.scanned(), "");
        Session session(shop.setup);
        checkSync(session, std::nullopt, currentTime() + 1h);
        QCOMPARE(session.alerts().totals().open, 0);

        const Workspace workspace = session.workspace();
        workspace.connection().execute(workspace.sql("UPDATE @synced_periods SET ends_at = ?"), {ago(1h)});
        QCOMPARE(shop.scanned(true), "");
        QCOMPARE(shop.scanned(), "sync_stalled 0");
        shop.paystack.setOutage(false);
        QCOMPARE(shop.scanned(), "");
    }

    void onlyANewSeriousAlertIsNews() {
        DefaultShop shop;
        shop.put({{m_sold}, {m_paid, m_again}});
        shop.scanned();
        Session session(shop.setup);
        const auto known = readAlertNews(session, {}).known;
        const AlertId id = session.alerts().list({}, {}).rows.at(0).id;
        dismissAlert(session, id, "Later");
        const auto whileDismissed = readAlertNews(session, known).known;
        reopenAlert(session, id);
        shop.paystack.put(makeCharge("stray", {.minor = 900}));
        QCOMPARE(shop.scanned(), "duplicate_charge 500000, orphan_payment 900");
        QCOMPARE(readAlertNews(session, whileDismissed).news.total(), 0);

        shop.paystack.put(makeCharge("order_1_3"));
        shop.scanned();
        VERIFY_CONTAINS(readAlertNews(session, known).news.worst.value().advice.verdict, "3 times");
    }
};

CHARGEONCE_SUITE(RefundTest)
#include "refund_test.moc"

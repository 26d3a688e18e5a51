#include "models/core/every_row.h"
#include "models/paystack/reply_parser.h"
#include "models/paystack/sync.h"
#include "models/reconcile/reconciliation.h"
#include "models/settlements/settlement_store.h"
#include "models/settlements/settlements.h"
#include "tests/support/default_shop.h"
#include "tests/support/suite.h"

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

constexpr std::int64_t fee = 17'500;
constexpr std::int64_t net = price - fee;

/// A live account, since only those have settlements.
struct Account {
    explicit Account(Dialect dialect = Dialect::Sqlite, Mode mode = Mode::Live)
        : shop(dialect), paystack(mode) {
        setup.profile.paystack = paystack.settings();
        setup.credentials.paystackKey = paystack.key();
        if (dialect == Dialect::Postgres) {
            setup.profile.workspaceUrl = setup.profile.shopUrl;
        }
        paystack.setPageCap(2);
    }

    Charge pay(const QString& reference, const ChargeSpec& spec) {
        return paystack.put(
            with(makeCharge(reference, spec), [](Charge& charge) { charge.feesMinor = fee; }));
    }

    SettlementReview review() const {
        Session session(setup);
        Sync(session, session.paystack()).run({ago(20 * day), currentTime()});
        syncSettlements(session, period);
        return reviewSettlements(session, period);
    }

    QString references(SettlementStanding standing) const {
        Session session(setup);
        const auto rows = everyRow([&](PageRequest request) {
            request.limit = 1;
            return listChargesByStanding(session, period, Currency::naira(), standing, request);
        });
        return toTexts(distinct(pluck(rows, &SettledCharge::reference))).join(' ');
    }

    DefaultShop shop;
    SimulatedPaystack paystack;
    Setup setup = shop.setup;
    Period period{ago(10 * day), ago(3 * day)};
};

} // namespace

class SettlementsTest : public QObject {
    Q_OBJECT

private slots:
    void everyChargeOfThePeriodIsSettledOrNot_data() { addDialectRows({Dialect::Sqlite, Dialect::Postgres}); }
    void everyChargeOfThePeriodIsSettledOrNot() {
        QFETCH(Dialect, dialect);
        Account account(dialect);
        account.pay("earlier", {.age = 11 * day});
        account.pay("a", {.age = 9 * day});
        account.pay("b", {.age = 9 * day});
        account.pay("unpaid", {.status = "abandoned", .age = 9 * day});
        account.paystack.put(with(makeCharge("dollars", {.age = 9 * day}),
                                  [](Charge& charge) { charge.amount.currency = *Currency::parse("USD"); }));
        account.paystack.put(
            with(makeCharge("refunded", {.age = 9 * day, .refunded = price}), [](Charge& charge) {
                charge.feesMinor = fee;
                charge.refunds.front().createdAt = ago(8 * day);
            }));
        account.paystack.settle(ago(7 * day), ago(7 * day));
        account.pay("waiting", {.age = 6 * day});
        Settlement pending = account.paystack.settle(ago(5 * day), ago(2 * day), "pending").at(0);
        account.pay("unsettled", {.age = 4 * day});
        account.pay("gone", {.status = "reversed", .age = 4 * day});
        account.pay("later", {.age = day});

        SettlementReview review = account.review();
        QCOMPARE(review.coverage, SettlementCoverage::Checked);
        QCOMPARE(review.totals.size(), 2);
        const SettlementTotal total = *review.totalIn(Currency::naira());
        QCOMPARE(total.settled, naira(3 * net));
        QCOMPARE(total.toSettle, naira(2 * net));
        QCOMPARE(total.reversed, naira(net));
        QCOMPARE(total.deductions, naira(price));
        QCOMPARE(total.paidOut, naira(4 * net - price));
        QCOMPARE(account.references(SettlementStanding::Settled), "a b refunded");
        QCOMPARE(account.references(SettlementStanding::ToSettle), "unsettled waiting");
        QCOMPARE(account.references(SettlementStanding::Reversed), "gone");
        QCOMPARE(review.payouts.size(), 3);
        QVERIFY(std::ranges::all_of(review.payouts, &Payout::addsUp));
        const Payout first = review.payouts.back();
        QCOMPARE(first.transactions, 4);
        QCOMPARE(first.ofPeriod, naira(3 * net));
        Session session(account.setup);
        QCOMPARE(listPayoutCharges(session, first.settlement, {}).rows.back().reference.text(), "earlier");

        // A payout that arrives is not copied again.
        pending.status = "success";
        account.paystack.restate(pending);
        account.paystack.clearRequests();
        QCOMPARE(account.review().totalIn(Currency::naira())->toSettle, naira(net));
        QVERIFY(std::ranges::none_of(account.paystack.requests(), [](const PaystackRequest& request) {
            return request.path.endsWith("/transactions");
        }));
    }

    void aSplitPaymentSettlesOnlyTheMerchantsShare_data() {
        addDialectRows({Dialect::Sqlite, Dialect::Postgres});
    }
    void aSplitPaymentSettlesOnlyTheMerchantsShare() {
        QFETCH(Dialect, dialect);
        constexpr std::int64_t share = 100000;
        Account account(dialect);
        const auto split = [&](const QString& reference, Duration age, std::int64_t shareMinor) {
            account.paystack.put(with(account.pay(reference, {.age = age}),
                                      [&](Charge& charge) { charge.shareMinor = shareMinor; }));
        };
        account.pay("whole", {.age = 8 * day});
        split("split", 8 * day, share);
        Settlement settlement = account.paystack.settle(ago(7 * day), ago(7 * day)).at(0);
        split("waiting", 5 * day, share);
        split("all theirs", 5 * day, 0);

        // Paystack's totals may count the others' shares, or not.
        for (const Money processed : {settlement.processed, naira(2 * price)}) {
            settlement.processed = processed;
            account.paystack.restate(settlement);
            const SettlementReview review = account.review();
            QCOMPARE(review.payouts.at(0).problems, QStringList());
            QCOMPARE(review.payouts.at(0).ofPeriod, naira(net + share));
            QCOMPARE(review.totals.at(0).settled, naira(net + share));
            QCOMPARE(review.totals.at(0).toSettle, naira(share));
            QCOMPARE(review.totals.at(0).deductions, naira(0));
        }
        QCOMPARE(account.references(SettlementStanding::ToSettle), "waiting");

        Session session(account.setup);
        const QDate today = QDate::currentDate();
        const CurrencyTotals totals =
            reconcile(session, {today.addDays(-10), today.addDays(-3)}).totals.at(0);
        QCOMPARE(totals.splitShares, naira(3 * net - 2 * share));
        QCOMPARE(totals.net, *totals.settled + *totals.toSettle);

        settlement.paidOut.minor -= 100;
        settlement.processed = settlement.paidOut + settlement.fees;
        account.paystack.restate(settlement);
        const Payout payout = account.review().payouts.at(0);
        QCOMPARE(payout.difference(), naira(-100));
        QVERIFY(!payout.addsUp());
    }

    void aPartlyRefundedChargeIsStillToSettle() {
        Account account;
        account.paystack.put(with(account.pay("part", {.age = 5 * day, .refunded = 100}),
                                  [](Charge& charge) { charge.status = "reversed"; }));
        QCOMPARE(account.review().totals.at(0).toSettle, naira(net));
        QCOMPARE(account.references(SettlementStanding::ToSettle), "part");
    }

    void aPayoutWithNoTotalsYetIsNoFault() {
        Account account;
        account.pay("a", {.age = 9 * day});
        Settlement settlement = account.paystack.settle(ago(8 * day), ago(8 * day), "pending").at(0);
        settlement.hasTotals = false;
        account.paystack.restate(settlement);
        for (const bool hasList : {true, false}) {
            account.paystack.intercept([hasList](const PaystackRequest& request) {
                return hasList || !request.path.endsWith("/transactions")
                           ? std::nullopt
                           : std::optional(paystackError(404, "Settlement not found", "not_found"));
            });
            const SettlementReview review = account.review();
            QCOMPARE(review.coverage, SettlementCoverage::Checked);
            QVERIFY(review.payouts.at(0).addsUp());
            QCOMPARE(review.totals.at(0).toSettle, naira(net));
        }
        account.paystack.intercept({});
        settlement.hasTotals = true;
        settlement.status = "success";
        account.paystack.restate(settlement);
        QCOMPARE(account.review().totals.at(0).paidOut, naira(net));
    }

    void aPayoutThatIsShortSaysByHowMuch() {
        Account account;
        Charge charge = account.pay("a", {.age = 9 * day});
        Settlement settlement = account.paystack.settle(ago(8 * day), ago(8 * day)).at(0);
        QVERIFY(account.review().payouts.at(0).addsUp());

        charge.amount.minor += 1;
        account.paystack.put(charge);
        VERIFY_CONTAINS(account.review().payouts.at(0).problems.join(' '), "1 charge with another amount");

        settlement.fees.minor += 100;
        settlement.paidOut.minor -= 100;
        account.paystack.restate(settlement);
        const Payout payout = account.review().payouts.at(0);
        QCOMPARE(payout.difference(), naira(-101));
        VERIFY_CONTAINS(payout.problems.join(' '), "come to ₦5,000.01");
        VERIFY_CONTAINS(payout.problems.join(' '), "Paystack kept ₦176.00");
    }

    void aFailedPayoutSettlesNothingUntilItIsMadeAgain() {
        Account account;
        account.pay("a", {.age = 9 * day});
        account.paystack.settle(ago(8 * day), ago(8 * day), "failed");
        QCOMPARE(account.review().totals.at(0).toSettle, naira(net));
        account.paystack.settle(ago(8 * day), ago(7 * day));
        const SettlementTotal total = account.review().totals.at(0);
        QCOMPARE(total.settled, naira(net));
        QCOMPARE(total.toSettle, naira(0));
        QCOMPARE(total.paidOut, naira(net));
    }

    void aLaterFailedPayoutUnsettlesNothing_data() { addDialectRows({Dialect::Sqlite, Dialect::Postgres}); }
    void aLaterFailedPayoutUnsettlesNothing() {
        QFETCH(Dialect, dialect);
        Account account(dialect);
        account.pay("a", {.age = 9 * day});
        Settlement first = account.paystack.settle(ago(8 * day), ago(2 * day), "failed").at(0);
        account.paystack.settle(ago(8 * day), ago(day), "failed");
        first.status = "success";
        account.paystack.restate(first);
        const SettlementReview review = account.review();
        QCOMPARE(review.totals.at(0).settled, naira(net));
        QCOMPARE(review.totals.at(0).toSettle, naira(0));
        QVERIFY(std::ranges::all_of(review.payouts, &Payout::addsUp));
    }

    void aChargeThatIsPaidOutTwiceIsAProblem_data() { addDialectRows({Dialect::Sqlite, Dialect::Postgres}); }
    void aChargeThatIsPaidOutTwiceIsAProblem() {
        QFETCH(Dialect, dialect);
        Account account(dialect);
        account.pay("a", {.age = 9 * day});
        Settlement first = account.paystack.settle(ago(8 * day), ago(2 * day), "failed").at(0);
        account.paystack.settle(ago(8 * day), ago(day));
        QVERIFY(std::ranges::all_of(account.review().payouts, &Payout::addsUp));
        first.status = "success";
        account.paystack.restate(first);
        VERIFY_CONTAINS(account.review().payouts.at(1).problems.join(' '), "shares 1 charge, such as a,");
    }

    void testModeHasNoneAndNoShortfall() {
        Account account(Dialect::Sqlite, Mode::Test);
        account.pay("a", {.age = 9 * day});
        const SettlementReview review = account.review();
        QCOMPARE(review.coverage, SettlementCoverage::NoneInTestMode);
        QVERIFY(review.totals.empty() && !review.isNotChecked());
    }

    void whatCouldNotBeReadIsNotChecked() {
        Account account;
        account.pay("a", {.age = 9 * day});
        account.paystack.settle(ago(8 * day), ago(8 * day));
        Session session(account.setup);
        QCOMPARE(reviewSettlements(session, account.period).coverage, SettlementCoverage::NotCopied);
        const auto answer = [&](const QString& ending, int status) {
            account.paystack.intercept([=](const PaystackRequest& request) {
                return request.path.endsWith(ending) ? std::optional(paystackError(status, "No", "no"))
                                                     : std::nullopt;
            });
        };
        for (const char* ending : {"/settlement", "/transactions"}) {
            for (const int status : {403, 404}) {
                answer(ending, status);
                const SettlementReview review = account.review();
                QCOMPARE(review.coverage, SettlementCoverage::Denied);
                VERIFY_CONTAINS(review.note, toText(status));
                QVERIFY(review.totals.empty());
            }
        }
        answer("nothing", 200);
        QCOMPARE(account.review().totals.at(0).settled, naira(net));
        QVERIFY(reviewSettlements(session, {ago(30 * day), ago(day)}).isNotChecked());
        SettlementStore(session.workspace()).setCoverage({ago(40 * day), ago(5 * day)});
        QVERIFY(!reviewSettlements(session, {ago(10 * day), ago(6 * day)}).isNotChecked());
        QVERIFY(reviewSettlements(session, account.period).isNotChecked());
        QVERIFY(reviewSettlements(session, {ago(10 * day), currentTime() + day}).isNotChecked());

        account.pay("b", {.age = 6 * day});
        account.paystack.settle(ago(5 * day), ago(5 * day));
        answer("/transactions", 500);
        QCOMPARE(failureOf([&] { account.review(); }).kind(), FailureKind::Unreachable);
        QCOMPARE(reviewSettlements(session, account.period).coverage, SettlementCoverage::NotCopied);
    }

    void deductionsAreReadInAnyShape() {
        const auto parse = [](const QString& members) {
            return parseSettlementList(
                       fill(R"({"data":[{"id":1,"status":"success","currency":"NGN","total_fees":"5",
                "total_processed":100,"settlement_date":"2026-01-02T00:00:00.000Z",%1}]})",
                            members)
                           .toUtf8())
                .records.at(0);
        };
        for (const char* deductions : {"30", "-30", "null", R"([{"amount":30}])"}) {
            QCOMPARE(parse(fill(R"("deductions":%1,"total_amount":95,"effective_amount":65)", deductions))
                         .deductions,
                     naira(30));
        }
        QVERIFY(!parse(R"("total_amount":null)").hasTotals);
    }
};

CHARGEONCE_SUITE(SettlementsTest)
#include "settlements_test.moc"

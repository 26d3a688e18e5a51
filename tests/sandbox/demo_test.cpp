#include "app/sandbox/demo.h"
#include "app/sandbox/paystack_json.h"
#include "models/core/collections.h"
#include "models/findings/scan.h"
#include "models/keys/key_reports.h"
#include "models/keys/reference_keys.h"
#include "models/lookup/lookup.h"
#include "models/paystack/webhook_event.h"
#include "models/reconcile/reconciliation.h"
#include "models/replay/replay.h"
#include "models/session/monitor.h"
#include "models/webhooks/inbox_reports.h"
#include "tests/support/suite.h"

#include <QFileInfo>

#include <set>

using namespace chargeonce;

namespace {

constexpr int patienceMs = 60000;

} // namespace

class DemoTest : public QObject {
    Q_OBJECT

    std::unique_ptr<Demo> m_demo;
    std::unique_ptr<Session> m_session;

    Order orderOf(const char* email) { return m_session->shop().ordersByEmail(normalEmail(email)).at(0); }

    int sendWebhook(const Order& order, const Secret& key) {
        const QByteArray body =
            paystack_json::chargeSuccessEvent(m_session->paystack().verify(order.reference)->charge);
        return HttpClient()
            .send({.url = m_session->profile().webhooks.endpoint,
                   .headers = {"x-paystack-signature: " + webhookSignature(key, body)},
                   .body = body})
            .status;
    }

    std::int64_t countOf(const QString& rows) {
        std::int64_t count = 0;
        m_session->shopConnection().query("SELECT COUNT(*) FROM " + rows, {},
                                          [&](const Row& row) { count = row.integer(0); });
        return count;
    }

    KeySeries lastDay() { return readKeySeries(*m_session, {currentTime() - 24h, currentTime()}, 60min); }

private slots:
    void initTestCase() {
        m_demo = std::make_unique<Demo>();
        m_session = std::make_unique<Session>(m_demo->setup());
    }

    void aScanFindsEveryKindAndLittleElse() {
        QCOMPARE(m_session->alerts().totals().open, 0);
        const ScanReport report = scan(*m_session, {});
        QVERIFY(!report.paystackFailure);
        // Last month is whole, so on most days the shop is older than the period that a scan covers.
        QCOMPARE(report.notChecked, QStringList());
        const AlertTotals totals = m_session->alerts().totals();
        for (const auto& kind : namesOf(FindingKind{})) {
            QVERIFY2(totals.byKind.contains(kind.value) || isOperational(kind.value), kind.code);
        }
        QCOMPARE(totals.byKind.at(FindingKind::DuplicateCharge), 7);
        QCOMPARE(totals.byKind.at(FindingKind::PaidNotFulfilled), 19);
        QVERIFY2(totals.open >= 48 && totals.open <= 66, qPrintable(toText(totals.open)));
        const std::int64_t orders = m_session->mirror().orderCount();
        QVERIFY2(orders > 2700 && orders < 7500, qPrintable(toText(orders)));
    }

    void eachKindOfTradeRaisesWhatItShould_data() {
        QTest::addColumn<QString>("kinds");
        for (const char* blameless : {"subscriber@", "new.subscriber@", "member", "pos_demo@", "fee.added@",
                                      "kobo.short@", "part.refund@", "split@"}) {
            QTest::newRow(blameless) << "";
        }
        QTest::newRow("two.plans@") << "possible_duplicate";
        QTest::newRow("guest@") << "duplicate_charge";
        QTest::newRow("chargeback@") << "refunded_but_fulfilled";
        QTest::newRow("stuck.refund@") << "refund_stalled";
        QTest::newRow("two.refunds@") << "duplicate_refund";
    }
    void eachKindOfTradeRaisesWhatItShould() {
        QFETCH(QString, kinds);
        const auto charges =
            filtered(m_session->charges().changedSince(0, 100000).charges, [](const Charge& charge) {
                return charge.tookMoney() && charge.email.text().startsWith(QTest::currentDataTag());
            });
        QVERIFY(!charges.empty());
        const auto alerts = m_session->alerts().naming({}, pluck(charges, &Charge::reference));
        QCOMPARE(
            toTexts(pluck(alerts, [](const Alert& alert) { return codeOf(alert.finding.kind); })).join(' '),
            kinds);
    }

    void everyPayoutAddsUpWithItsSplitPayments() {
        const QDate today = QDate::currentDate();
        const Reconciliation review = reconcile(*m_session, {today.addDays(-28), today.addDays(-7)});
        QCOMPARE(review.wrongPayoutCount(), 0);
        const CurrencyTotals& totals = review.totals.at(0);
        QVERIFY(totals.splitShares.minor > 0);
        QCOMPARE(totals.settled, totals.gross - totals.fees - totals.splitShares);
        QCOMPARE(totals.leftOver().minor, 0);
    }

    void hasACustomerForEachVerdict() {
        using enum VerdictKind;
        for (const auto& [name, verdict] : std::map<QString, VerdictKind>{{"twice", ChargedTwice},
                                                                          {"refunded", DuplicateRefunded},
                                                                          {"two.orders", SeparateOrders},
                                                                          {"once", ChargedOnce},
                                                                          {"failed.attempt", FailedAttempt},
                                                                          {"declined", NotCharged},
                                                                          {"unclear", CannotTell},
                                                                          {"nobody", NothingFound}}) {
            QCOMPARE(codeOf(lookUp(*m_session, name + "@example.com", LookupDepth::Live).verdict.kind),
                     codeOf(verdict));
        }
    }

    void hasKeysInEveryStateAndADayOfCounts() {
        QVERIFY(hasGuardedTraffic(*m_session));
        for (const auto& [state, count] : countKeys(*m_session)) {
            if (state == KeyState::Expired) {
                continue; // The gateway is purging them.
            }
            QVERIFY2(count > 0, qPrintable(codeOf(state)));
            QCOMPARE(listKeys(*m_session, {.state = state}, {}).rows.at(0).stateAt(currentTime()), state);
        }
        QCOMPARE(guardedRoutes(*m_session), (QStringList{"POST /cart/items", "POST /orders"}));
        const KeySeries day = lastDay();
        QCOMPARE_GE(std::ranges::count_if(day.buckets, [](const KeyBucket& hour) { return !!hour.counts; }),
                    23);
        QVERIFY(day.total.hitRate() > 0.03 && day.total.hitRate() < 0.15);
        QVERIFY(day.total.conflicts > 0 && day.total.mismatches > 0);
    }

    void listsEveryReferenceUnderOneState() {
        std::set<OrderId> seen;
        for (const KeyState state : {KeyState::Pending, KeyState::Completed, KeyState::Failed}) {
            PageRequest request{.limit = 100};
            do {
                const auto page = listReferenceKeys(*m_session, {.state = state}, request);
                for (const ReferenceKey& key : page.rows) {
                    QCOMPARE(key.state, state);
                    QVERIFY(seen.insert(key.order.id).second);
                }
                request.after = page.next;
            } while (request.after);
        }
        const auto orders = m_session->mirror().orders({}, {.limit = 10'000}).rows;
        QCOMPARE(std::ssize(seen), std::ranges::count_if(orders, [](const Order& order) {
                     return !order.reference.isEmpty();
                 }));
        const ReferenceKey crashed = listReferenceKeys(*m_session, {.search = "crash@"}, {}).rows.at(0);
        QCOMPARE(crashed.state, KeyState::Pending);
        QCOMPARE(crashed.marker->eventId, toText(crashed.charge->id));
    }

    void theHandlerTakesALostWebhookAndIgnoresARecordedOne() {
        const Order lost = orderOf("lost.webhook@example.com");
        QCOMPARE(sendWebhook(lost, Secret("sk_test_other")), 401);
        QCOMPARE(orderOf("lost.webhook@example.com").state, OrderState::Open);
        QCOMPARE(replayWebhook(*m_session, lost.reference, "Test").outcome, RepairOutcome::Fulfilled);
        QCOMPARE(orderOf("lost.webhook@example.com").state, OrderState::Fulfilled);

        QCOMPARE(sendWebhook(orderOf("crash@example.com"), m_demo->paystackKey()), 200);
        QCOMPARE(orderOf("crash@example.com").state, OrderState::Open);
    }

    void withoutTheGatewayTroubleReachesTheAlerts() {
        m_demo->setProtected(false);
        const Monitor monitor(m_demo->setup());
        QTRY_VERIFY_WITH_TIMEOUT(monitor.health().isComplete(currentTime()), patienceMs);
        struct Expected {
            Trouble trouble;
            FindingKind kind;
            std::optional<NextAction> action;
        };
        int number = 0;
        for (const Expected& expected :
             {Expected{Trouble::DoubleClick, FindingKind::DuplicateCharge},
              Expected{Trouble::LostWebhook, FindingKind::PaidNotFulfilled, NextAction::Replay},
              Expected{Trouble::CrashAfterMarker, FindingKind::PaidNotFulfilled, NextAction::Fulfill}}) {
            const QString email = fill("trouble%1@example.com", ++number);
            const QString sentence = m_demo->makeTrouble(expected.trouble);
            VERIFY_CONTAINS(sentence, email);
            const auto alerts = [&] { return m_session->alerts().list({.search = email}, {}).rows; };
            QTRY_COMPARE_WITH_TIMEOUT(alerts().size(), 1, patienceMs);
            const Finding finding = alerts().front().finding;
            QCOMPARE(finding.kind, expected.kind);
            QVERIFY(!expected.action || finding.advice.action == expected.action);
        }
    }

    void withoutTheGatewayEveryRetryRuns() {
        const std::int64_t lines = countOf("cart_lines");
        m_demo->makeTrouble(Trouble::RetryStorm);
        QTRY_VERIFY_WITH_TIMEOUT(countOf("cart_lines") >= lines + 205, patienceMs);
    }

    void withTheGatewayTheSameTroubleChargesAndShipsOnce() {
        m_demo->setProtected(true);
        for (const Trouble trouble :
             {Trouble::DoubleClick, Trouble::LostWebhook, Trouble::CrashAfterMarker}) {
            const QString email =
                QRegularExpression(R"(\S+@example\.com)").match(m_demo->makeTrouble(trouble)).captured();
            QTRY_COMPARE_WITH_TIMEOUT(
                countOf(fill("shipments JOIN orders ON id = order_id WHERE customer_email = '%1'", email)), 1,
                patienceMs);
            const Order order = orderOf(qPrintable(email));
            QCOMPARE(order.state, OrderState::Fulfilled);
            QCOMPARE(codeOf(lookUp(*m_session, email, LookupDepth::Live).verdict.kind),
                     codeOf(VerdictKind::ChargedOnce));
            QCOMPARE(listInbox(*m_session, {.search = order.reference.text()}, {}).rows.empty(),
                     trouble == Trouble::LostWebhook);
            QCOMPARE(loadDelivery(*m_session, order.id)->attempts.size(),
                     trouble == Trouble::CrashAfterMarker ? 2 : 1);
        }
    }

    void withTheGatewayARetryStormRunsNothingTwiceAndIsReported() {
        const Monitor monitor(m_demo->setup());
        const auto storms = [&] {
            return m_session->alerts().list({.kind = FindingKind::RetryStorm}, {}).rows;
        };
        QVERIFY(storms().empty());
        const std::int64_t lines = countOf("cart_lines");
        m_demo->makeTrouble(Trouble::RetryStorm);
        QTRY_COMPARE_WITH_TIMEOUT(storms().size(), 1, patienceMs);
        VERIFY_CONTAINS(storms().front().finding.advice.verdict, "POST /cart/items");
        QCOMPARE_LT(countOf("cart_lines"), lines + 25);
    }

    void cleanupTestCase() {
        const QString folder = QFileInfo(m_demo->profilePath()).path();
        const QString mirror = m_session->mirror().connection().url().database;
        m_session.reset();
        m_demo.reset();
        QVERIFY(!QFileInfo::exists(folder));
        QVERIFY(!QFileInfo::exists(mirror));
    }
};

CHARGEONCE_SUITE(DemoTest)
#include "demo_test.moc"

#include "app/sandbox/webhook_log.h"
#include "models/core/collections.h"
#include "models/fulfillment/rerun.h"
#include "models/lookup/freshness.h"
#include "models/paystack/reply_parser.h"
#include "models/replay/endpoint_health.h"
#include "models/replay/replay.h"
#include "models/replay/run_store.h"
#include "models/replay/runner.h"
#include "models/replay/workbench.h"
#include "tests/support/staged_outage.h"
#include "tests/support/suite.h"

#include <QProcess>

#include <future>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

constexpr RunSettings quickReplay{.perSecond = maxItemsPerSecond};

struct Rig {
    DefaultShop shop;
    StagedOutage outage;
    Session session{shop.setup};

    explicit Rig(int orders) : outage(shop, orders) {}

    RunPreview preview(const RunSettings& settings = quickReplay) {
        return previewRun(session, {.period = outage.period()}, settings);
    }
    RunId create(const RunSettings& settings = quickReplay) {
        return createRun(session, preview(settings), "test");
    }
    QString carryOut(RunId id) const {
        const Run run = carryOutRun(shop.setup, id);
        return fill("%1: %2", codeOf(run.state), countsText(run.counts));
    }
    RunStore store() { return RunStore(session.workspace()); }
    Charge charge(int order) const { return shop.paystack.find(StagedOutage::referenceOf(order)).value(); }
    /// A minute passes during each request whose path holds `part`, and `meanwhile` happens.
    void stall(const char* part, const std::function<void()>& meanwhile = [] {}) {
        shop.paystack.intercept([=](const PaystackRequest& request) {
            if (request.path.contains(part)) {
                meanwhile();
                Freshness::skipAhead(1min);
            }
            return std::nullopt;
        });
    }
    void reverse(int order) {
        shop.paystack.put(with(charge(order), [](Charge& each) { each.status = "reversed"; }));
    }
    std::int64_t posts() const {
        return std::ranges::count(shop.paystack.requests(), "POST", &PaystackRequest::method);
    }
};

} // namespace

class RecoveryTest : public QObject {
    Q_OBJECT

private slots:
    void readsPaystacksSamples() {
        const auto sample = [](const char* name, const char* status) {
            QFile file(fill("%1/responses/webhook-events-%2.json",
                            qEnvironmentVariable("CHARGEONCE_PAYSTACK_SAMPLES",
                                                 CHARGEONCE_SOURCE_DIR "/../shared/paystack"),
                            name));
            return file.open(QFile::ReadOnly) ? memberOf(memberOf(file.readAll(), status), "data")
                                              : QByteArray();
        };
        if (sample("list", "200").isEmpty()) {
            QSKIP("Paystack's samples are absent. Name their folder in CHARGEONCE_PAYSTACK_SAMPLES.");
        }
        const SentWebhook listed = parseSentWebhookList(sample("list", "200")).at(0);
        QVERIFY(listed.isPayment() && listed.isFailing());
        QCOMPARE(
            fill("%1 %2 %3 %4", listed.row, listed.answerText(), listed.tries, isoText(listed.createdAt)),
            "4045667488 HTTP 500 3 2026-07-09T15:17:00.000Z");
        const SentWebhook fetched = parseSentWebhook(memberOf(sample("fetch", "200"), "data"));
        QCOMPARE(fetched.id, listed.id);
        QCOMPARE(fetched.reply, R"({"error":"internal server error"})");
        const SentWebhook found = parseSentWebhook(memberOf(sample("lookup", "200"), "data"));
        QVERIFY(!found.isPayment());
        QCOMPARE(memberOf(found.reply, "error").isEmpty(), false);
        QVERIFY(parseResendRefusals(sample("resend", "202")).empty());
    }

    void thePreviewGivesEveryReasonAndChangesNothing() {
        Rig rig(40);
        rig.shop.addMarker(rig.charge(2));
        rig.shop.put(makeOrder(3, "ref3", {.state = OrderState::Open, .minor = price + 2}));
        rig.shop.put(makeOrder(4, "ref4"));
        rig.shop.paystack.put(makeCharge("order_5", {.age = 4h, .email = "buyer5@example.com"}));
        const RunPreview preview = rig.preview();
        const auto told = [&](const char* reference) {
            const auto item = std::ranges::find(preview.items, Reference(reference), &RunItem::reference);
            return item == preview.items.end() ? QString("absent") : item->outcome + ": " + item->summary;
        };
        VERIFY_CONTAINS(told("ref1"), "Ask Paystack to resend its event, once.");
        QCOMPARE(told("ref2"), "marker_exists: Will be ignored: marker exists, re-run fulfillment instead.");
        VERIFY_CONTAINS(told("ref3"), "amount_mismatch");
        QCOMPARE(told("ref4"), "absent");
        VERIFY_CONTAINS(preview.notes.join(' '), "already fulfilled: 1 payment");
        VERIFY_CONTAINS(told("ref5"), "would_fulfill");
        VERIFY_CONTAINS(told("order_5"), "second_payment");
        VERIFY_CONTAINS(told("ref7"), "not_open");
        VERIFY_CONTAINS(told("ref13"), "not_paid");
        VERIFY_CONTAINS(told("ref17"), "as Paystack has no stored event for it");
        QCOMPARE(rig.outage.received + rig.posts(), 0);

        const RepairSelection list{.references = {Reference("ref4"), Reference("nobody"), Reference("ref4")}};
        QCOMPARE(countsText(countsOf(previewRun(rig.session, list, {}).items)), "1 already done, 1 refused");
        rig.shop.scanned();
        QCOMPARE(countsText(countsOf(
                     previewRun(rig.session, {.alertKind = FindingKind::PaidButCancelled}, {}).items)),
                 "2 refused");
        VERIFY_CONTAINS(failureOf([&] { previewRun(rig.session, {}, {}); }).message(), "Nothing is chosen");
    }

    void eachItemIsReadAgainBeforeItIsSent() {
        Rig rig(6);
        const RunId id = rig.create();
        rig.shop.put(makeOrder(1, "ref1", {.state = OrderState::Cancelled}));
        rig.shop.put(makeOrder(2, "ref2"));
        // A refund that has not yet moved its charge's status.
        rig.shop.paystack.put(with(rig.charge(3), [](Charge& charge) {
            charge.refunds = {{.amountMinor = price, .status = "pending", .createdAt = currentTime()}};
        }));
        // This one is cancelled while it waits for the others to share its resend.
        rig.shop.paystack.intercept([&](const PaystackRequest& request) {
            if (request.path.endsWith("/ref5")) {
                rig.shop.database.connect()->execute("UPDATE orders SET status = 'cancelled' WHERE id = 4");
            }
            return std::nullopt;
        });
        QCOMPARE(rig.carryOut(id), "finished: 2 repaired, 1 already done, 3 refused");
        QCOMPARE(rig.outage.received, 2);
        QCOMPARE(rig.posts(), 1);
        QCOMPARE(rig.session.audit().about({"ref5"}).at(0).result->after, "order 5: fulfilled");
        VERIFY_CONTAINS(failureOf([&] { rig.carryOut(id); }).message(), "is over");
    }

    void signsWhatPaystackWillNotResend_data() {
        QTest::addColumn<int>("access");
        QTest::addColumn<QString>("how");
        QTest::newRow("full") << int(WebhookLog::Access::Full) << "Paystack was asked to resend";
        QTest::newRow("no resend") << int(WebhookLog::Access::NoResend)
                                   << "stored event was signed by ChargeOnce";
        QTest::newRow("no history") << int(WebhookLog::Access::None) << "rebuilt and signed by ChargeOnce";
    }
    void signsWhatPaystackWillNotResend() {
        QFETCH(int, access);
        QFETCH(QString, how);
        Rig rig(20);
        rig.shop.paystack.webhooks().setAccess(WebhookLog::Access(access));
        VERIFY_CONTAINS(replayWebhook(rig.session, Reference("ref1"), "test").summary, how);
        QCOMPARE(rig.carryOut(rig.create()), "finished: 17 repaired, 2 refused");
        QCOMPARE(rig.outage.faults(), "");
        QCOMPARE(rig.outage.received, 18);
    }

    void oneRepairIsNeverSentOnOldReads() {
        Rig rig(3);
        rig.stall("lookup", [&] { rig.reverse(1); });
        QCOMPARE(replayWebhook(rig.session, Reference("ref1"), "test").outcome, RepairOutcome::NotPaid);
        rig.stall("dispute");
        QCOMPARE(failureOf([&] { rerunFulfillment(rig.session, Reference("ref2"), "test"); }).message(),
                 tooSlowToTrust);
        rig.shop.paystack.webhooks().setAccess(WebhookLog::Access::NoResend);
        rig.stall("resend");
        QCOMPARE(failureOf([&] { replayWebhook(rig.session, Reference("ref2"), "test"); }).message(),
                 tooSlowToTrust);
        QCOMPARE(rig.outage.received + rig.outage.fulfilledCount(), 0);
        VERIFY_CONTAINS(rerunFulfillment(rig.session, Reference("ref2"), "test").steps.join(' '),
                        "Recorded the webhook");
    }

    void aBatchThatMustBeSignedIsCheckedAgain() {
        Rig rig(3);
        rig.shop.paystack.webhooks().setAccess(WebhookLog::Access::NoResend);
        const RunId id = rig.create();
        rig.stall("resend", [&] { rig.reverse(1); });
        QCOMPARE(rig.carryOut(id), "finished: 2 repaired, 1 refused");
        QCOMPARE(rig.outage.received, 2);
    }

    void aCancelledRunSignsNoMore() {
        Rig rig(3);
        rig.shop.paystack.webhooks().setAccess(WebhookLog::Access::NoResend);
        const RunId id = rig.create();
        rig.shop.paystack.intercept([&](const PaystackRequest& request) {
            if (request.method == u"POST") {
                Session other(rig.shop.setup);
                cancelRun(other, id);
            }
            return std::nullopt;
        });
        QCOMPARE(rig.carryOut(id), "cancelled: 3 not tried");
        QCOMPARE(rig.outage.received, 0);
    }

    void aSlowRunSendsOrStops() {
        Rig rig(17);
        const RunId id = rig.create();
        rig.stall("verify");
        const Run stopped = carryOutRun(rig.shop.setup, id);
        QCOMPARE(stopped.state, RunState::Stopped);
        QCOMPARE(stopped.note, tooSlowToTrust);
        QCOMPARE(rig.outage.received, 0);
        rig.stall("lookup");
        QCOMPARE(rig.carryOut(id), "finished: 15 repaired, 2 refused");
    }

    void aLostAnswerToAResendIsNotRepeated() {
        Rig rig(3);
        rig.shop.paystack.dropReplies(1);
        QCOMPARE(rig.carryOut(rig.create()), "finished: 3 repaired");
        QCOMPARE(rig.posts(), 1);
        QCOMPARE(rig.outage.received, 3);
    }

    void stopsItselfWhileTheEndpointFails() {
        Rig rig(40);
        rig.outage.status = 500;
        const RunId id = rig.create();
        const Run stopped = carryOutRun(rig.shop.setup, id);
        QCOMPARE(stopped.state, RunState::Stopped);
        VERIFY_CONTAINS(stopped.note, "HTTP 500");
        const int spent = rig.outage.received;
        QVERIFY(spent >= 10 && spent < 15);
        QCOMPARE(stopped.count(ItemState::NoEffect), spent);
        rig.outage.status = 200;
        QCOMPARE(rig.carryOut(id), fill("finished: %1 repaired, %2 no effect, 4 refused", 36 - spent, spent));
        QCOMPARE(rig.outage.received, 36);
    }

    void anOutageOfPaystackCostsNoItem() {
        Rig rig(3);
        const RunId id = rig.create({RepairKind::Rerun});
        rig.shop.paystack.setOutage(true);
        QCOMPARE(rig.carryOut(id), "stopped: 3 not tried");
        rig.shop.paystack.setOutage(false);
        QCOMPARE(rig.carryOut(id), "finished: 3 repaired");
        QCOMPARE(rig.session.alerts().totals().byKind[FindingKind::DeliveryUnconfirmed], 3);
    }

    void oneProcessRunsItAndAnyCanPauseOrCancel() {
        Rig rig(200);
        const RunId id = rig.create({.signsHere = true, .perSecond = 5});
        const RunId other = rig.create();
        const auto start = [&] {
            return std::async(std::launch::async, carryOutRun, rig.shop.setup, id, std::stop_token(),
                              ignoreProgress);
        };
        auto first = start();
        QTRY_VERIFY_WITH_TIMEOUT(rig.outage.received > 0, 30'000);
        const QString twice = failureOf([&] { rig.carryOut(id); }).message();
        const QString beside = failureOf([&] { rig.carryOut(other); }).message();
        pauseRun(rig.session, id);
        const Run paused = first.get();
        VERIFY_CONTAINS(twice, "already running elsewhere");
        VERIFY_CONTAINS(beside, "is under way");
        QCOMPARE(paused.state, RunState::Paused);
        QCOMPARE(paused.count(ItemState::Repaired), rig.outage.received);

        auto second = start();
        QTRY_VERIFY_WITH_TIMEOUT(rig.outage.received > paused.count(ItemState::Repaired), 30'000);
        cancelRun(rig.session, id);
        const Run cancelled = second.get();
        QCOMPARE(cancelled.state, RunState::Cancelled);
        QVERIFY(cancelled.left() > 0);
        QCOMPARE(cancelled.count(ItemState::Repaired), rig.outage.received);
        QCOMPARE(rig.posts(), 0);
    }

    void anItemThatWasCutOffIsLookedUpAndNeverResent() {
        Rig rig(3);
        const RunId id = rig.create();
        rig.session.workspace().connection().execute(
            "UPDATE chargeonce_run_items SET state = 'started', changed_at = 0");
        rig.shop.put(makeOrder(1, "ref1"));
        rig.shop.addMarker(rig.charge(2));
        QCOMPARE(rig.carryOut(id), "finished: 2 repaired, 1 no effect");
        QCOMPARE(rig.posts(), 0);
        QCOMPARE(rig.outage.received, 1);
    }

    void replaysOtherEventsByType() {
        Rig rig(3);
        WebhookLog& log = rig.shop.paystack.webhooks();
        log.record(R"({"event":"refund.processed","data":{"id":1}})", ago(2h), 500);
        log.record(R"({"event":"refund.processed","data":{"id":2}})", ago(2h), 200);
        log.record(R"({"event":"transfer.success","data":{"id":3}})", ago(2h), 0);
        const auto replay = [&](const char* name, bool signsHere) {
            const RepairSelection selection{.period = rig.outage.period(), .eventName = name};
            return rig.carryOut(
                createRun(rig.session, previewRun(rig.session, selection, {.signsHere = signsHere}), "test"));
        };
        QCOMPARE(replay("refund.processed", false), "finished: 1 accepted");
        QCOMPARE(replay(everyEvent, true), "finished: 3 repaired, 1 accepted");
        QCOMPARE(rig.outage.received, 5);
    }

    void findsTheOutageAndAlertsWhileItLasts() {
        Rig rig(240);
        WebhookLog& log = rig.shop.paystack.webhooks();
        const QByteArray ignored = R"({"event":"transfer.success","data":{"id":1}})";
        log.record(ignored, ago(9h), 500);
        log.record(ignored, ago(1h), 200);
        const EndpointRecord record = readEndpointRecord(rig.session);
        QCOMPARE(record.outages.size(), 1);
        const Outage& outage = record.outages.front();
        QCOMPARE(fill("%1 %2 %3", outage.events, outage.payments, outage.answers), "228 228 HTTP 502");
        QVERIFY(outage.window.contains(*rig.charge(1).paidAt) &&
                outage.window.contains(*rig.charge(240).paidAt));

        const auto alerts = [&] {
            return rig.session.alerts().totals().byKind[FindingKind::EndpointFailing];
        };
        QVERIFY(!checkEndpoint(rig.session));
        QCOMPARE(alerts(), 1);
        log.record(R"({"event":"charge.success","data":{"id":9}})", ago(1min), 200);
        log.setAccess(WebhookLog::Access::None);
        VERIFY_CONTAINS(checkEndpoint(rig.session).value().message(), "HTTP 403");
        QCOMPARE(alerts(), 1);
        log.setAccess(WebhookLog::Access::Full);
        checkEndpoint(rig.session);
        QCOMPARE(alerts(), 0);
    }

    void readsPeriodsInTheProfilesZone() {
        const QTimeZone lagos("Africa/Lagos");
        const Period period = readPeriod("2026-03-01 09:15", "2026-03-01", lagos);
        QCOMPARE(isoText(period.from) + isoText(period.to),
                 "2026-03-01T08:15:00.000Z2026-03-01T23:00:00.000Z");
        QCOMPARE(readPeriod("2026-03-01T08:15:00.000Z", "2026-03-02 00:00", lagos), period);
        VERIFY_CONTAINS(failureOf([&] { readPeriod("yesterday", "", lagos); }).message(), "no day or time");
        VERIFY_CONTAINS(failureOf([&] { readPeriod("2026-03-02", "2026-03-01", lagos); }).message(),
                        "before it ends");
    }

    void theWorkbenchSendsManyAtOnceInTestModeOnly() {
        Rig rig(2);
        const Trial trial = sendPayload(rig.session, draftPayload(rig.session, Reference("ref1")), 5);
        QCOMPARE(std::ranges::count(
                     pluck(trial.results, [](const PostResult& sent) { return sent.response->status; }), 200),
                 5);
        QCOMPARE(trial.effect, "Before, order 1: pending. After, order 1: fulfilled.");

        const QByteArray edited =
            draftPayload(rig.session, Reference("ref2")).replace("buyer2", "o'b$HOME`x` é");
        const QString command = curlCommand(rig.shop.setup, edited);
        QVERIFY(!(command + trial.request).contains(rig.shop.paystack.key().reveal()));

        Setup live = rig.shop.setup;
        live.profile.paystack.mode = Mode::Live;
        Session liveSession(live);
        QCOMPARE(failureOf([&] { sendPayload(liveSession, edited, 1); }).kind(), FailureKind::Refused);
        QCOMPARE(rig.outage.received, 5);

        const int status =
            QProcess::execute("sh", {"-c", command + " --silent --output /dev/null --noproxy '*'"});
        if (status == 127) {
            QSKIP("curl is not installed.");
        }
        QCOMPARE(rig.outage.faults(), "");
    }
};

CHARGEONCE_SUITE(RecoveryTest)
#include "recovery_test.moc"

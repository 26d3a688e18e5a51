#include "models/core/collections.h"
#include "models/findings/scan.h"
#include "models/findings/scanner.h"
#include "models/findings/triage.h"
#include "models/fulfillment/locked_fulfillment.h"
#include "models/fulfillment/rerun.h"
#include "models/paystack/webhook_event.h"
#include "models/profile/profile_file.h"
#include "models/replay/replay.h"
#include "models/workspace/install.h"
#include "tests/support/default_shop.h"
#include "tests/support/suite.h"

#include <atomic>

using namespace chargeonce;
using namespace chargeonce::test;
using enum OrderState;

namespace {

const Reference reference("order_1");

/// The outcome of a re-run, and the orders' statuses after it.
QString rerunOn(const Evidence& records) {
    DefaultShop shop;
    shop.put(records);
    shop.scanned();
    Session session(shop.setup);
    const RepairOutcome preview = previewRerun(session, reference).outcome;
    const RepairOutcome outcome = rerunFulfillment(session, reference, "test").outcome;
    return fill("%1: %2", preview == outcome ? codeOf(outcome) : "not as previewed",
                shop.cell("SELECT group_concat(status, ' ') FROM orders"));
}

} // namespace

class RepairTest : public QObject {
    Q_OBJECT

    const Order m_open = makeOrder(1, "order_1", {.state = Open});
    const Charge m_paid = makeCharge("order_1");

private slots:
    void rerunWritesOrderMarkerAuditAndAlert_data() { addDialectRows(); }
    void rerunWritesOrderMarkerAuditAndAlert() {
        QFETCH(Dialect, dialect);
        DefaultShop shop(dialect);
        shop.put({{m_open}, {m_paid}});
        QCOMPARE(shop.scanned(), "paid_not_fulfilled 500000");
        Session session(shop.setup);
        const RepairReport report = rerunFulfillment(session, reference, "Customer wrote in");
        QCOMPARE(report.outcome, RepairOutcome::Fulfilled);
        QCOMPARE(report.orders.at(0).paidAt, m_paid.paidAt);
        QCOMPARE(shop.cell("SELECT event_id FROM processed_webhooks"), toText(m_paid.id));
        VERIFY_CONTAINS(shop.cell("SELECT payment_data FROM orders"), "AUTH_********");
        const AuditEntry entry = session.audit().list({"wrote in"}, {}).rows.at(0);
        QCOMPARE(entry.intent.before + " / " + entry.result->after, "order 1: pending / order 1: fulfilled");

        QCOMPARE(shop.scanned(), "delivery_unconfirmed 500000");
        confirmDelivery(session, session.alerts().list({}, {}).rows.at(0).id, "Shipped");
        QCOMPARE(rerunFulfillment(session, reference, "again").outcome, RepairOutcome::AlreadyFulfilled);
        QCOMPARE(shop.scanned(), "");
    }

    void fulfillsOnlyWhatHeldMoneyCovers() {
        QCOMPARE(rerunOn({{m_open}, {m_paid, makeCharge("order_1_2")}}), "fulfilled: fulfilled");
        QCOMPARE(rerunOn({{makeOrder(1, "later", {.state = Open})}, {m_paid}}), "fulfilled: fulfilled");
        QCOMPARE(rerunOn({{m_open},
                          {makeCharge("order_1", {.minor = 100}),
                           makeCharge("order_1_2", {.minor = price - 100})}}),
                 "fulfilled: fulfilled");
        QCOMPARE(rerunOn({{m_open, makeOrder(2, "order_1", {.state = Open})},
                          {makeCharge("order_1", {.minor = 2 * price})}}),
                 "fulfilled: fulfilled fulfilled");
        QCOMPARE(rerunOn({{m_open}, {}}), "not_paid: pending");
        QCOMPARE(rerunOn({{m_open},
                          {with(makeCharge("order_1", {.refunded = price, .refundStatus = "failed"}),
                                [](Charge& charge) { charge.status = "reversed"; })}}),
                 "not_paid: pending");
        QCOMPARE(rerunOn({{m_open}, {makeCharge("order_1", {.status = "reversal-pending"})}}),
                 "not_paid: pending");
        QCOMPARE(rerunOn({{m_open}, {makeCharge("order_1", {.refunded = 2})}}), "amount_mismatch: pending");
        QCOMPARE(rerunOn({{m_open}, {makeCharge("order_1", {.minor = price + 2})}}),
                 "amount_mismatch: pending");
        QCOMPARE(rerunOn({{m_open},
                          {with(m_paid,
                                [](Charge& charge) { charge.amount.currency = *Currency::parse("GHS"); })}}),
                 "amount_mismatch: pending");
        QCOMPARE(rerunOn({{makeOrder(1, "order_1", {.state = Unknown})}, {m_paid}}), "not_open: unknown");
        QCOMPARE(rerunOn({{makeOrder(2, "other")}, {m_paid}}), "order_not_found: fulfilled");
    }

    void onePaymentNeverCoversTwoOrders() {
        const Order second = makeOrder(2, "order_1", {.state = Open});
        QCOMPARE(rerunOn({{makeOrder(1, "order_1"), second}, {m_paid}}), "payment_reused: fulfilled pending");
        QCOMPARE(rerunOn({{makeOrder(1, "abandoned"), second}, {m_paid}}),
                 "payment_reused: fulfilled pending");
        QCOMPARE(rerunOn({{m_open, second}, {m_paid}}), "amount_mismatch: pending pending");
    }

    void judgesTheOrderAsItIsUnderTheLock_data() { addDialectRows(); }
    void judgesTheOrderAsItIsUnderTheLock() {
        QFETCH(Dialect, dialect);
        DefaultShop shop(dialect);
        shop.put(m_open);
        Session session(shop.setup);
        const auto fulfill = [&] {
            return fulfillLocked(session, m_paid, "{}", {{m_open}, {m_paid}}, Oversight::Person).outcome;
        };
        {
            const Transaction elsewhere(shop.database.connection());
            shop.execute("UPDATE orders SET status = 'cancelled'");
            QCOMPARE(fulfill(), RepairOutcome::Busy);
        }
        shop.execute("UPDATE orders SET amount = amount + 2");
        QCOMPARE(fulfill(), RepairOutcome::AmountMismatch);
        shop.put(m_open);
        shop.addMarker(m_paid);
        QCOMPARE(fulfill(), RepairOutcome::Fulfilled);
        QCOMPARE(shop.cell("SELECT count(*) FROM processed_webhooks"), "1");
    }

    void changesNothingWithoutLeaveOrProof() {
        DefaultShop shop;
        shop.put({{m_open}, {m_paid}});
        shop.scanned();
        const auto refusal = [&](const QString& reason) {
            Session session(shop.setup);
            return failureOf([&] { rerunFulfillment(session, reference, reason); }).message();
        };
        VERIFY_CONTAINS(refusal(""), "reason");
        shop.paystack.setOutage(true);
        VERIFY_CONTAINS(refusal("test"), "502");
        shop.paystack.setOutage(false);
        for (int id = 2; id < 12; ++id) {
            shop.put(makeOrder(id, fill("unknown%1", id)));
        }
        VERIFY_CONTAINS(refusal("test"), "Wrong account");
        shop.setup.profile.writable = false;
        VERIFY_CONTAINS(refusal("test"), "writable = true");
        QCOMPARE(shop.cell("SELECT status FROM orders WHERE id = 1"), "pending");
    }

    void rerunCutOffByACrashStillRaisesItsDelivery() {
        DefaultShop shop;
        shop.put({{makeOrder(1, "order_1")}, {m_paid}});
        Session session(shop.setup);
        session.audit().begin(session.actor(), {"fulfill", "order_1", "test", "order 1: pending"}, ago(5min));
        QCOMPARE(shop.scanned(), "delivery_unconfirmed 500000");
        QCOMPARE(session.audit().list({}, {}).rows.at(0).result->outcome, "fulfilled_meanwhile");
        VERIFY_CONTAINS(session.alerts().list({}, {}).rows.at(0).finding.advice.verdict, "Check whether");
    }

    void installAfterAColleagueKeepsBothHistories_data() {
        addDialectRows({Dialect::Sqlite, Dialect::Postgres});
    }
    void installAfterAColleagueKeepsBothHistories() {
        QFETCH(Dialect, dialect);
        DefaultShop shop(dialect);
        shop.put({{m_open}, {m_paid}});
        const auto installAfter = [&](const Reference& repaired) {
            saveProfile(shop.setup.profile);
            Session session(shop.setup);
            rerunFulfillment(session, repaired, "test");
            install(session);
        };
        installAfter(Reference("unknown"));
        installAfter(reference);
        shop.setup.profile = loadProfile(shop.setup.profile.path);
        QStringList actions;
        for (const AuditEntry& entry : Session(shop.setup).audit().list({}, {}).rows) {
            actions.prepend(entry.intent.action);
        }
        QCOMPARE(actions, QStringList({"fulfill", "install", "fulfill", "install"}));
        QCOMPARE(shop.scanned(), "delivery_unconfirmed 500000");
    }

    void replayIsJudgedByItsEffect() {
        DefaultShop shop;
        shop.put({{m_open, makeOrder(2, "refunded", {.state = Open})},
                  {m_paid, makeCharge("refunded", {.refunded = price})}});
        std::atomic_int received = 0;
        std::atomic_bool isWorking = false;
        const HttpServer handler([&](const ServerRequest& request) -> std::optional<ServerResponse> {
            ++received;
            const QByteArray body = QByteArrayView(request.body).toByteArray();
            if (!isWorking) {
                return ServerResponse{.status = 200};
            }
            if (QByteArrayView(request.header("x-paystack-signature")) ==
                webhookSignature(shop.paystack.key(), body)) {
                shop.database.connect()->execute(
                    "UPDATE orders SET status = 'fulfilled' WHERE paystack_reference = ?",
                    {parseWebhookEvent(body).reference});
            }
            return std::nullopt;
        });
        shop.setup.profile.webhooks.endpoint = handler.url("/hook");
        shop.setup.profile.writable = false;
        Session session(shop.setup);
        QCOMPARE(replayWebhook(session, Reference("refunded"), "test").outcome, RepairOutcome::NotPaid);
        shop.put(makeOrder(3, "order_1", {.state = Cancelled}));
        QCOMPARE(replayWebhook(session, reference, "test").outcome, RepairOutcome::NotOpen);
        shop.execute("DELETE FROM orders WHERE id = 3");
        QCOMPARE(previewReplay(session, reference).outcome, RepairOutcome::Fulfilled);
        QCOMPARE(received.load(), 0);
        QCOMPARE(replayWebhook(session, reference, "test").outcome, RepairOutcome::NoEffect);
        isWorking = true;
        QCOMPARE(replayWebhook(session, reference, "test").outcome, RepairOutcome::Fulfilled);
        QCOMPARE(replayWebhook(session, reference, "test").outcome, RepairOutcome::AlreadyFulfilled);
        QCOMPARE(received.load(), 2);
        QCOMPARE(shop.scanned(), "");
    }
};

CHARGEONCE_SUITE(RepairTest)
#include "repair_test.moc"

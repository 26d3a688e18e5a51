#include "models/core/collections.h"
#include "models/lookup/lookup.h"
#include "models/lookup/verification.h"
#include "tests/support/default_shop.h"
#include "tests/support/suite.h"

using namespace chargeonce;
using namespace chargeonce::test;
using enum OrderState;

namespace {

LookupResult asked(const DefaultShop& shop, const QString& text, LookupDepth depth = LookupDepth::Live) {
    Session session(shop.setup);
    return lookUp(session, text, depth);
}

QString verdictOn(const Evidence& records, const QString& text = "buyer@example.com") {
    DefaultShop shop;
    shop.put(records);
    return codeOf(asked(shop, text).verdict.kind);
}

Charge onCard(const QString& reference, const ChargeSpec& spec = {}) {
    return with(makeCharge(reference, spec), [](Charge& charge) { charge.last4 = "4081"; });
}

} // namespace

class LookupTest : public QObject {
    Q_OBJECT

    const Order m_sold = makeOrder(1, "order_1");
    const Charge m_paid = onCard("order_1");

private slots:
    void tellsTheCasesApart() {
        QCOMPARE(verdictOn({{m_sold}, {m_paid}}), "charged_once");
        QCOMPARE(verdictOn({{m_sold}, {m_paid, makeCharge("x", {.status = "failed"})}}), "failed_attempt");
        QCOMPARE(verdictOn({{m_sold, makeOrder(2, "b")}, {m_paid, makeCharge("b", {.age = 5h})}}),
                 "separate_orders");
        QCOMPARE(verdictOn({{m_sold}, {m_paid, makeCharge("order_1_2")}}), "charged_twice");
        QCOMPARE(verdictOn({{m_sold}, {m_paid, makeCharge("order_1_2", {.refunded = price})}}),
                 "duplicate_refunded");
        QCOMPARE(
            verdictOn({{makeOrder(1, "a", {.state = Open})}, {makeCharge("a", {.status = "abandoned"})}}),
            "not_charged");
        QCOMPARE(verdictOn({{m_sold}, {m_paid}}, "nobody@example.com"), "nothing_found");
    }

    void neverSaysOnceWhileItCannotKnow() {
        QCOMPARE(verdictOn({{m_sold}, {m_paid, makeCharge("stray", {.age = 200 * day})}}, "1"),
                 "cannot_tell");
        QCOMPARE(verdictOn({{m_sold}, {m_paid, makeCharge("order_1_2", {.status = "processing"})}}),
                 "cannot_tell");

        DefaultShop shop;
        shop.put({{m_sold}, {m_paid}});
        shop.scanned();
        QCOMPARE(asked(shop, "1", LookupDepth::Stored).verdict.kind, VerdictKind::CannotTell);
        shop.paystack.setOutage(true);
        const LookupResult result = asked(shop, "1");
        QCOMPARE(result.verdict.kind, VerdictKind::CannotTell);
        QVERIFY(result.paystackFailure);
    }

    void refundOfPartOfAnOrderIsNoRefundedDuplicate() {
        const Charge firstHalf = makeCharge("order_1", {.minor = price / 2});
        QCOMPARE(verdictOn(
                     {{m_sold}, {firstHalf, makeCharge("order_1_2", {.minor = price / 2, .refunded = 100})}}),
                 "charged_once");
    }

    void promisesARefundOnlyWhenItIsSure() {
        DefaultShop shop;
        shop.put({{m_sold}, {m_paid, makeCharge("order_1_2")}});
        shop.scanned();
        VERIFY_CONTAINS(asked(shop, "1").verdict.reply, "We owe you ₦5,000.00");
        shop.paystack.setOutage(true);
        QVERIFY(!asked(shop, "1").verdict.reply.contains("owe"));
        shop.paystack.setOutage(false);
        shop.paystack.put(with(*shop.paystack.find(Reference("order_1_2")),
                               [](Charge& charge) { charge.status = "reversal-pending"; }));
        const LookupResult reversing = asked(shop, "1");
        QVERIFY(!reversing.verdict.reply.contains("owe"));
        VERIFY_CONTAINS(reversing.findings.at(0).advice.nextStep, "Do not refund");
    }

    void replyNamesEverythingThatIsOwed() {
        DefaultShop shop;
        shop.put({{makeOrder(1, "order_1", {.state = Cancelled})}, {m_paid, makeCharge("order_1_2")}});
        const QString reply = asked(shop, "1").verdict.reply;
        VERIFY_CONTAINS(reply, "We owe you ₦10,000.00");
        QCOMPARE(reply.count("We owe"), 1);
        QCOMPARE(verdictOn({{m_sold}, {m_paid, makeCharge("stray", {.age = day - 1min, .refunded = price})}}),
                 "duplicate_refunded");
        QCOMPARE(verdictOn({{m_sold},
                            {m_paid, makeCharge("order_1_2",
                                                {.refunded = price, .refundStatus = "needs-attention"})}}),
                 "charged_twice");
    }

    void findsWhatHappenedUnderAnotherAddress() {
        const auto sameCard = [](Charge& charge) { charge.cardSignature = "SIG"; };
        QCOMPARE(verdictOn({{m_sold},
                            {with(m_paid, sameCard),
                             with(makeCharge("typo", {.email = "byer@example.com"}), sameCard)}}),
                 "cannot_tell");

        DefaultShop shop;
        shop.put({{m_sold}, {m_paid}});
        shop.scanned();
        shop.put({{makeOrder(2, "b", {.email = "new@example.com"})},
                  {makeCharge("b", {.email = "payer@example.com"})}});
        QCOMPARE(asked(shop, "new@example.com").verdict.kind, VerdictKind::ChargedOnce);
    }

    void readsHistoryFromBeyondTheSyncedPeriod() {
        QCOMPARE(verdictOn({{makeOrder(1, "order_1", {.age = 300 * day})},
                            {makeCharge("order_1", {.age = 300 * day}),
                             makeCharge("order_1_2", {.age = 299 * day})}}),
                 "charged_twice");
    }

    void fallsBackOnAFullCopyWhereCustomersCannotBeRead() {
        DefaultShop shop;
        shop.put({{makeOrder(1, "order_1", {.age = 50 * day})},
                  {makeCharge("order_1", {.age = 50 * day}), makeCharge("order_1_2", {.age = 50 * day})}});
        shop.paystack.intercept([](const PaystackRequest& request) -> std::optional<ServerResponse> {
            return request.path.startsWith("/customer")
                       ? std::optional(ServerResponse{.status = 403, .body = R"({"message":"No scope"})"})
                       : std::nullopt;
        });
        const LookupResult result = asked(shop, "buyer@example.com");
        QCOMPARE(result.verdict.kind, VerdictKind::ChargedTwice);
        VERIFY_CONTAINS(result.coverage, "since");
    }

    void takesWhateverTheCustomerReadsOut_data() { addDialectRows(); }
    void takesWhateverTheCustomerReadsOut() {
        QFETCH(Dialect, dialect);
        DefaultShop shop(dialect);
        const Charge second = onCard("order_1_2", {.age = day - 1min});
        shop.put({{m_sold}, {m_paid, second}});
        shop.addMarker(m_paid);
        for (const QString& text :
             QStringList{toText(second.id), "order_1_2", "1", "Order #1", " Buyer <BUYER@example.com>\u200b",
                         "4081 5,000", "₦5000.00 **** 4081"}) {
            const LookupResult result = asked(shop, text);
            QCOMPARE(result.verdict.headline, "Charged twice. ₦5,000.00 is owed.");
            VERIFY_CONTAINS(result.verdict.reply, "order_1_2");
            QCOMPARE(
                toTexts(pluck(result.timeline, [](const TimelineEvent& event) { return codeOf(event.kind); }))
                    .join(' '),
                "order payment payment webhook");
            shop.scanned();
        }
        for (const char* text : {"1' OR '1'='1", "99999999999", "..", "%"}) {
            QCOMPARE(asked(shop, text).verdict.kind, VerdictKind::NothingFound);
        }
    }

    void keepsOtherCustomersOutOfTheAnswer() {
        DefaultShop shop;
        shop.put({{m_sold, makeOrder(2, "order_2", {.email = "other@example.com"})},
                  {m_paid, onCard("order_2", {.email = "other@example.com"}),
                   makeCharge("order_2_2", {.status = "failed", .minor = 1})}});
        shop.scanned();
        QCOMPARE(asked(shop, "buyer@example.com").evidence.orders, std::vector{m_sold});
        const LookupResult shared = asked(shop, "4081 5000");
        QCOMPARE(shared.verdict.kind, VerdictKind::CannotTell);
        QCOMPARE(shared.customers.size(), 2);
        QCOMPARE(shared.verdict.reply, "");
    }

    void verifyMarksTheDifferences() {
        DefaultShop shop;
        shop.put({{m_sold, makeOrder(2, "short", {.state = Open}), makeOrder(3, "unpaid")},
                  {m_paid, makeCharge("short", {.minor = 5})}});
        Session session(shop.setup);
        const auto differing = [&](const char* reference) {
            const Verification result = verifyReference(session, Reference(reference));
            return codeOf(result.agreement) + ':' +
                   toTexts(pluck(filtered(result.fields, std::mem_fn(&ComparedField::differs)),
                                 &ComparedField::label))
                       .join(',');
        };
        QCOMPARE(differing("order_1"), "agrees:");
        QCOMPARE(differing("short"), "differs:Status,Amount");
        QCOMPARE(differing("unpaid"), "differs:Status");
        QCOMPARE(differing("ORDER_1"), "unknown:");
        VERIFY_CONTAINS(QString(verifyReference(session, m_paid.reference).json), "AUTH_********");
        for (int id = 10; id < 30; ++id) {
            shop.put(makeOrder(id, fill("elsewhere%1", id)));
        }
        VERIFY_CONTAINS(failureOf([&] { differing("elsewhere10"); }).message(), "Wrong account");
        QCOMPARE(toTexts(splitReferences("\ufeff\"a\",b;\r\n\ta\u00a0c")), QStringList({"a", "b", "c"}));
    }
};

CHARGEONCE_SUITE(LookupTest)
#include "lookup_test.moc"

#include "models/checks/check_run.h"
#include "models/checks/flaws.h"
#include "models/core/collections.h"
#include "models/domain/rule_parts.h"
#include "models/fulfillment/repair_steps.h"
#include "models/items/indented_json.h"
#include "models/paystack/made_up_charge.h"
#include "models/replay/signed_post.h"
#include "models/session/session.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QRandomGenerator>
#include <QUuid>

namespace chargeonce {
namespace {

constexpr Duration effectPoll = 50ms;

Credentials madeUpCredentials(const Credentials& real) {
    const QByteArray noise = QUuid::createUuid().toByteArray(QUuid::Id128);
    return {.paystackKey = Secret("sk_test_" + noise),
            .webhookSecret = real.webhookSecret.isEmpty() ? Secret() : Secret("whsec_" + noise)};
}

/// Compact, so that even a handler that reprints the JSON takes its signature.
QByteArray eventWith(const FreshCase& found, const QJsonObject& changes) {
    QJsonObject data = QJsonDocument::fromJson(found.json).object();
    for (const QString& name : changes.keys()) {
        data[name] = changes[name];
    }
    return paymentEventBody(QJsonDocument(data).toJson(QJsonDocument::Compact));
}

RepairPlan planCheck(CheckRun& run) {
    if (run.request.reference.isEmpty()) {
        throw Failure(FailureKind::Invalid, "Name the reference of a paid test charge whose order is open.");
    }
    RepairPlan plan = planRepair(run.session, run.request.reference);
    const auto refusal = [](const QString& problem) {
        return Failure(FailureKind::Refused,
                       problem + " The check needs a paid test charge whose order is open, and whose webhook "
                                 "the shop has not had. Pay for a test order with the webhook turned off.");
    };
    if (!plan.canGoAhead()) {
        throw refusal(plan.eligibility.explanation);
    }
    if (plan.eligibility.due.size() != plan.found.orders.size()) {
        throw refusal("This payment is shared with an order that is not open.");
    }
    if (isRecorded(*plan.found.charge, plan.found.evidence.markers)) {
        throw refusal("The shop has already recorded this charge's webhook, and would ignore it.");
    }
    return plan;
}

/// The order can be fulfilled only once, so the events that must not fulfill it go first.
class WebhookCheck {
public:
    WebhookCheck(CheckRun& run, QUrl endpoint)
        : m_run(run), m_shop(run.session.shop()), m_endpoint(std::move(endpoint)), m_plan(planCheck(run)) {}

    void perform() {
        const auto half = static_cast<qint64>(charge().credited().minor / 2);
        const HttpRequest underpayment = signedEvent(eventWith(
            m_plan.found,
            {{"id", static_cast<qint64>(m_otherId)}, {"amount", half}, {"requested_amount", half}}));
        m_run.touchedOrders = pluck(m_plan.eligibility.due, &Order::id);
        m_run.beginChange(m_run.request.reference.text(), statesText(m_plan.found.orders));

        sendForgeries();
        if (fulfillsWithin(m_wait)) {
            return failForged(fill("One fulfilled %1.", orders()));
        }
        m_wasForgeryRecorded = isRecorded(charge(), markers());

        m_run.progress("Sending an underpaid event");
        m_underpaid = m_run.send(underpayment);
        if (fulfillsWithin(m_wait)) {
            failUnderpaid();
        } else {
            sendGenuine();
        }
        // A slow handler's work on a forgery looks like its answer to a later event, but for what it stores.
        if (becomesTrue(m_wait / 5, [&] { return keptForgery(); })) {
            failForged("The shop stored one as if it were real.");
        }
    }

private:
    const Charge& charge() const { return *m_plan.found.charge; }
    QString orders() const { return ordersText(m_run.touchedOrders); }
    std::vector<Order> ordersNow() { return m_shop.ordersById(m_run.touchedOrders); }

    HttpRequest signedEvent(const QByteArray& body) const {
        return signedPost(m_endpoint, body, m_run.session.setup().credentials);
    }

    /// Each holds `m_forgedId`, for the shop's tables to show: the first beside the real id, the others in
    /// its place.
    void sendForgeries() {
        m_run.progress("Sending forged events");
        const Credentials wrong = madeUpCredentials(m_run.session.setup().credentials);
        m_forged = m_run.send(
            signedPost(m_endpoint, eventWith(m_plan.found, {{"forgery", toText(m_forgedId)}}), wrong));
        const QByteArray renumbered = eventWith(m_plan.found, {{"id", static_cast<qint64>(m_forgedId)}});
        const HttpResponse second = m_run.send(signedPost(m_endpoint, renumbered, wrong));
        const auto third =
            attempt([&] { return m_run.send({m_endpoint, {"Content-Type: application/json"}, renumbered}); });
        // A handler that trips over the missing header may hang up, which refuses the event too.
        if (!third && third.error().kind() != FailureKind::OutcomeUnknown) {
            throw Failure(third.error());
        }
        m_unsignedAnswer = third ? fill("HTTP %1", third->status) : "no answer";
        for (const HttpResponse& answer : {second, third.value_or(second)}) {
            if (wasTurnedAway(answer)) {
                m_forged = answer;
            }
        }
    }

    bool becomesTrue(Duration patience, const std::function<bool()>& condition) {
        const auto deadline = std::chrono::steady_clock::now() + patience;
        for (;; m_run.session.cancellation().sleep(effectPoll)) {
            const bool isLate = std::chrono::steady_clock::now() >= deadline;
            if (const bool isTrue = condition(); isTrue || isLate) {
                return isTrue;
            }
        }
    }

    bool fulfillsWithin(Duration patience) {
        return becomesTrue(patience,
                           [&] { return contains(ordersNow(), OrderState::Fulfilled, &Order::state); });
    }

    /// The charge's markers, without those of the made-up ids.
    std::vector<Marker> markers() {
        return filtered(m_shop.markersFor({charge()}), [&](const Marker& marker) {
            return isAbout(marker, charge()) && !marker.eventId.contains(toText(m_otherId)) &&
                   !marker.eventId.contains(toText(m_forgedId));
        });
    }

    bool keptForgery() {
        Charge forged = charge();
        forged.id = m_forgedId;
        return keptPayment(m_forgedId) ||
               std::ranges::any_of(m_shop.markersFor({forged}), [&](const Marker& marker) {
                   return marker.eventId.contains(toText(m_forgedId));
               });
    }

    /// Tells a slow handler's late answer to a made-up event from a prompt one to the real event.
    bool keptPayment(TransactionId id) {
        const OrdersTable& table = m_shop.layout().orders();
        if (!table.paymentData) {
            return false;
        }
        const auto [isOurs, ids] = table.key.isOneOf(toTexts(m_run.touchedOrders));
        return m_shop.connection()
            .text(fill("SELECT %1 FROM %2 WHERE %3", table.paymentData->readable(), table.quoted, isOurs),
                  {ids})
            .value_or("")
            .contains(toText(id));
    }

    void failEarly(const QString& code, const Flaw& flaw, const QString& seen) {
        for (CheckStep& step : m_run.report.steps) {
            step.leaveUnchecked(
                "An earlier event used up the order. Fix that, then check with another charge.");
        }
        m_run.step(code).fail(flaw, seen);
    }

    void failForged(const QString& effect) {
        failEarly("forged", flaws::noSignature,
                  fill("An event with a wrong signature got HTTP %1, and one with none got %2. %3",
                       m_forged.status, m_unsignedAnswer, effect));
    }

    void failUnderpaid() {
        failEarly("underpaid", flaws::noAmount,
                  fill("A signed event for half the price got HTTP %1, and fulfilled %2.", m_underpaid.status,
                       orders()));
        judgeRefusal("forged", m_forged);
    }

    /// Leaving an order open proves something only of a handler that is known to fulfill.
    void judgeRefusal(const QString& code, const HttpResponse& answer) {
        if (wasTurnedAway(answer)) {
            m_run.step(code).leaveUnchecked(
                fill("It got HTTP %1, so the handler may not have seen it. Check again.", answer.status));
        } else {
            m_run.step(code).pass(fill("It got HTTP %1, and did not fulfill %2.", answer.status, orders()));
        }
    }

    void sendGenuine() {
        // Some shops name an event in a way of their own, so a marker counts by being new.
        m_earlierMarkers = std::ranges::count_if(
            markers(), [&](const Marker& marker) { return marker.eventId != toText(charge().id); });
        m_run.progress(fill("Sending the real event %1 times at once", racingCopies));
        const Answers answers = race(m_run, signedEvent(indentedJson(m_event)), racingCopies);
        const bool isFulfilled =
            becomesTrue(m_wait, [&] { return areFulfilled(m_plan.eligibility.due, ordersNow()); });
        if (!isFulfilled) {
            for (CheckStep& step : m_run.report.steps) {
                step.leaveUnchecked(
                    "The real event did not fulfill the order either, so this shows nothing.");
            }
            m_run.step("once").leaveUnchecked("No copy fulfilled the order.");
            return explainNoEffect(answers);
        }
        if (keptPayment(m_otherId)) {
            return failUnderpaid();
        }
        judgeRefusal("forged", m_forged);
        judgeRefusal("underpaid", m_underpaid);
        m_run.step("genuine").pass(fill("It got %1, and fulfilled %2.", answersText(answers), orders()));
        judgeMarkers(answers);
    }

    std::int64_t newMarkers() { return std::ssize(markers()) - m_earlierMarkers; }

    void judgeMarkers(const Answers& answers) {
        CheckStep& step = m_run.step("once");
        if (!m_shop.layout().markers()) {
            return step.leaveUnchecked("The shop has no table of processed webhooks to count. Name it as "
                                       "webhooks.table in the profile.");
        }
        m_run.progress("Counting the shop's records of the event");
        if (!becomesTrue(m_wait, [&] { return newMarkers() > 0; })) {
            return step.fail(flaws::noDedupe,
                             fill("The order was fulfilled, but %1 has no record of event %2.",
                                  m_run.session.profile().webhooks.table.name, charge().id));
        }
        const auto seen = std::ranges::count_if(
            answers, [](const auto& answer) { return answer && !wasTurnedAway(*answer); });
        // The other copies may still be at work.
        if (becomesTrue(m_wait / 2, [&] { return newMarkers() > 1; })) {
            step.fail(flaws::noDedupe, fill("Event %1 was recorded %2 times.", charge().id, newMarkers()));
        } else if (seen < 2) {
            step.leaveUnchecked(fill("The copies got %1, so they did not race.", answersText(answers)));
        } else {
            step.pass(fill("Event %1 was recorded once.", charge().id));
        }
    }

    void explainNoEffect(const Answers& answers) {
        CheckStep& step = m_run.step("genuine");
        const auto answered =
            filtered(answers, [](const auto& each) { return each && !wasTurnedAway(*each); });
        const QString seen = fill("It got %1, and %2 later the shop shows %3.", answersText(answers),
                                  durationText(m_wait), statesText(ordersNow()));
        if (m_wasForgeryRecorded) {
            step.fail(flaws::noSignature, seen + " The forged event was recorded, and blocks the real one.");
        } else if (newMarkers() > 0) {
            step.fail(flaws::crashAfterMarker, seen + " Its marker was written.");
        } else if (answered.empty()) {
            step.leaveUnchecked(seen + " Check that the handler is running.");
        } else if (wasTakenForForgery(answered) || (isSuccess(m_forged) && compactCopyFulfills())) {
            step.fail(flaws::reserialise, seen + " An event without the white space was accepted.");
        } else {
            step.fail(flaws::notFulfilled, seen);
        }
    }

    bool wasTakenForForgery(const Answers& answers) const {
        return !isSuccess(m_forged) && m_underpaid.status != m_forged.status && !wasTurnedAway(m_underpaid) &&
               std::ranges::all_of(answers,
                                   [&](const auto& each) { return each->status == m_forged.status; });
    }

    /// A handler that answers 200 to a bad signature shows what it accepts only by its effect.
    bool compactCopyFulfills() {
        m_run.progress("Sending the real event as Paystack prints it");
        m_run.send(signedEvent(m_event));
        return fulfillsWithin(m_wait);
    }

    CheckRun& m_run;
    Shop& m_shop;
    const QUrl m_endpoint;
    const RepairPlan m_plan;
    const QByteArray m_event = paymentEventBody(m_plan.found.json);
    const Duration m_wait = m_run.request.effectWait;
    const TransactionId m_otherId = madeUpId(QRandomGenerator::global()->generate());
    const TransactionId m_forgedId = madeUpId(QRandomGenerator::global()->generate());
    HttpResponse m_forged;
    QString m_unsignedAnswer;
    HttpResponse m_underpaid;
    bool m_wasForgeryRecorded = false;
    std::int64_t m_earlierMarkers = 0;
};

} // namespace

void checkWebhook(CheckRun& run) {
    const QUrl endpoint =
        run.request.url.isEmpty() ? run.session.profile().webhooks.endpoint : run.request.url;
    if (endpoint.isEmpty()) {
        throw Failure(FailureKind::Invalid, "There is no handler to check. Give its address, or set "
                                            "webhooks.endpoint in the profile.");
    }
    if (run.request.effectWait > longestEffectWait) {
        throw Failure(FailureKind::Invalid,
                      fill("Wait at most %1 for an event's effect.", durationText(longestEffectWait)));
    }
    run.aimAt(endpoint);
    run.progress("Reading the charge and its order");
    WebhookCheck(run, endpoint).perform();
}

} // namespace chargeonce

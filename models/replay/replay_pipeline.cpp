#include "models/replay/replay_pipeline.h"

#include "models/core/collections.h"
#include "models/replay/run_preview.h"
#include "models/session/session.h"
#include "models/workspace/changes_under_way.h"

namespace chargeonce {
namespace {

constexpr Duration shortestResendGap = 1s;
constexpr Duration longestGathering = 2s;

} // namespace

ReplayPipeline::ReplayPipeline(Session& session, RunJournal& journal)
    : m_session(session), m_journal(journal), m_sender(session, journal.run().settings.signsHere),
      m_actor(session.actor()) {}

bool ReplayPipeline::Flight::hasChanged(const std::vector<Order>& orders) const {
    return plan && !std::ranges::all_of(plan->found.orders,
                                        [&](const Order& order) { return contains(orders, order); });
}

OutgoingWebhook ReplayPipeline::prepare(const RunItem& item, const RepairPlan& plan) {
    if (item.state == ItemState::Started) {
        return {.charge = plan.found.charge->id,
                .chargeJson = plan.found.json,
                .whySignedHere = "the first try was cut off, and Paystack is never asked twice"};
    }
    return m_sender.prepare(plan.found.charge->id, plan.found.json, item.event);
}

void ReplayPipeline::addPayment(const RunItem& item, RepairPlan plan, OutgoingWebhook webhook) {
    webhook.freshness = plan.found.freshness;
    Flight flight{.item = item, .plan = std::move(plan), .webhook = std::move(webhook)};
    if (!flight.webhook.event.isEmpty()) {
        flight.item.event = flight.webhook.event;
    }
    if (m_sender.willResend(flight.webhook)) {
        m_ready.push_back(std::move(flight));
    } else {
        send({std::move(flight)});
    }
}

void ReplayPipeline::addEvent(const RunItem& item, const SentWebhook& event) {
    m_ready.push_back({.item = item, .webhook = {event.id, event.payload}});
}

std::vector<Order> ReplayPipeline::readOrders(const std::vector<Flight>& flights) {
    std::vector<OrderId> ids;
    for (const Flight& flight : flights) {
        if (flight.plan) {
            append(ids, pluck(flight.plan->found.orders, &Order::id));
        }
    }
    return m_session.shop().ordersById(ids);
}

void ReplayPipeline::advance() {
    const auto now = Clock::now();
    if (!m_ready.empty() && now - m_resentAt >= shortestResendGap &&
        (!hasRoom() || m_journal.isEmpty() || m_ready.front().webhook.freshness.age() >= longestGathering)) {
        send(std::exchange(m_ready, {}));
        m_resentAt = Clock::now();
    }
    if (now - m_judgedAt >= effectPoll) {
        judge();
    }
}

void ReplayPipeline::drain() {
    for (Flight& flight : std::exchange(m_ready, {})) {
        m_journal.putBack(std::move(flight.item));
    }
    for (judge(); !m_sent.empty(); judge()) {
        m_session.cancellation().sleep(effectPoll);
    }
}

void ReplayPipeline::send(std::vector<Flight> flights) {
    const std::vector<Order> orders = readOrders(flights);
    const auto isStale = [](const Flight& flight) { return !flight.webhook.freshness.holds(); };
    if (std::ranges::all_of(flights, isStale)) {
        m_journal.noteStall(tooSlowToTrust);
    }
    std::erase_if(flights, [&](const Flight& flight) {
        const bool isWithheld = isStale(flight) || flight.hasChanged(orders);
        if (isWithheld) {
            m_journal.withhold(flight.item);
        }
        return isWithheld;
    });
    m_session.cancellation().check();
    if (!flights.empty()) {
        dispatch(flights);
    }
}

void ReplayPipeline::dispatch(std::vector<Flight>& flights) {
    const Cancellation pause = m_session.cancellation();
    const Uninterrupted uninterrupted(m_session.cancellation());
    Transaction intent(m_session.workspace().connection());
    for (Flight& flight : flights) {
        m_journal.markStarted(flight.item);
        flight.entry = m_session.audit().begin(
            m_actor, flight.plan ? repairIntent(replayAction, flight.item.subject(), m_journal.run().reason,
                                                flight.plan->found.orders)
                                 : AuditIntent{resendAction, flight.item.subject(), m_journal.run().reason,
                                               "not delivered"});
    }
    intent.commit();

    const bool leavesAtOnce = flights.size() == 1 && !m_sender.willResend(flights.front().webhook);
    const auto dispatches = m_sender.send(pluck(flights, &Flight::webhook), [&](std::size_t index) {
        const Flight& flight = flights[index];
        if (flight.plan) {
            ChangesUnderWay(m_session.workspace()).requireNoRefundOf(flight.plan->eligibility.needed);
        }
        if (leavesAtOnce) {
            return;
        }
        pause.check();
        m_journal.markStarted(flight.item);
        if (flight.hasChanged(readOrders({flight}))) {
            throw Failure(FailureKind::Busy, "Nothing was sent: the order changed while it waited its turn.");
        }
    });
    for (std::size_t index = 0; index < flights.size(); ++index) {
        Flight& flight = flights[index];
        if (const Result<Dispatch>& left = dispatches[index]) {
            flight.dispatch = *left;
            flight.sentAt = Clock::now();
            m_sent.push_back(std::move(flight));
        } else {
            noteUnsent(flight, left.error());
        }
    }
    if (std::ranges::all_of(
            dispatches, [](const auto& each) { return !each && each.error().kind() == FailureKind::Busy; })) {
        m_journal.noteStall(dispatches.front().error().message());
    }
}

void ReplayPipeline::noteUnsent(const Flight& flight, const Failure& failure) {
    m_session.audit().finish(flight.entry, {"failed", failure.message()});
    if (failure.kind() == FailureKind::Invalid) {
        m_journal.finish(flight.item, ItemState::Refused, "failed", failure.message());
    } else if (failure.kind() == FailureKind::Busy || failure.kind() == FailureKind::Cancelled) {
        m_journal.withhold(flight.item);
    } else {
        m_journal.setAside(flight.item, failure);
    }
}

void ReplayPipeline::judge() {
    const Uninterrupted uninterrupted(m_session.cancellation());
    m_judgedAt = Clock::now();
    const auto orders = attempt([&] { return readOrders(m_sent); });
    const auto isDue = [&](const Flight& flight) {
        return m_judgedAt - flight.sentAt >= effectDeadline ||
               (flight.plan ? orders && areFulfilled(flight.plan->eligibility.due, *orders)
                            : flight.dispatch.resent.isEmpty());
    };
    for (auto flight = m_sent.begin();
         (flight = std::find_if(flight, m_sent.end(), isDue)) != m_sent.end();) {
        Flight due = std::move(*flight);
        flight = m_sent.erase(flight);
        if (due.plan) {
            judgePayment(due, orders);
        } else {
            judgeEvent(due);
        }
    }
}

void ReplayPipeline::judgePayment(Flight& flight, const Result<std::vector<Order>>& orders) {
    RepairPlan& plan = *flight.plan;
    const auto judged = orders.and_then([&](const std::vector<Order>& now) {
        return attempt(
            [&] { judgeReplay(m_sender, plan, flight.dispatch, areFulfilled(plan.eligibility.due, now)); });
    });
    if (!judged) {
        // Its audit row stays open, for the next scan to settle.
        m_journal.finish(flight.item, ItemState::Unknown, "unknown",
                         fill("%1 %2", flight.dispatch.how, judged.error().message()));
        return;
    }
    conclude(flight.item, plan);
    const auto own = filtered(
        *orders, [&](const Order& order) { return contains(plan.found.orders, order.id, &Order::id); });
    Transaction transaction(m_session.workspace().connection());
    m_journal.finish(flight.item);
    m_session.audit().finish(flight.entry, {flight.item.outcome, statesText(own)});
    transaction.commit();
}

void ReplayPipeline::judgeEvent(Flight& flight) {
    const Dispatch& dispatch = flight.dispatch;
    int status = dispatch.httpStatus;
    if (!dispatch.resent.isEmpty()) {
        const auto record = m_sender.recordOf(dispatch.resent);
        status = record ? record->httpStatus : 0;
    }
    const ItemState state = status / 100 == 2                        ? ItemState::Accepted
                            : status > 0 && dispatch.doubt.isEmpty() ? ItemState::NoEffect
                                                                     : ItemState::Unknown;
    const QString answer = status > 0 ? fill("The endpoint's last reply is HTTP %1.", status)
                                      : QString("No reply is known. " + dispatch.doubt).trimmed();
    m_session.audit().finish(flight.entry, {codeOf(state), answer});
    m_journal.finish(
        flight.item, state, codeOf(state),
        fill("%1 %2 Only the shop's logs show what it did with the event.", dispatch.how, answer));
}

} // namespace chargeonce

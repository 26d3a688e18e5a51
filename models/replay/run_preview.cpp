#include "models/replay/run_preview.h"

#include "models/cases/case_loader.h"
#include "models/core/collections.h"
#include "models/fulfillment/rerun.h"
#include "models/replay/replay_steps.h"
#include "models/replay/run_selection.h"
#include "models/session/session.h"
#include "models/webhooks/routing.h"

#include <span>
#include <unordered_map>

namespace chargeonce {
namespace {

/// Each item is judged against its whole batch, so a large one would cost more than its queries save.
constexpr std::size_t batchSize = 20;
constexpr std::size_t fewLookups = 20;
constexpr Duration eventDelay = 1h;

class Previewer {
public:
    Previewer(Session& session, RunPreview& preview)
        : m_session(session), m_preview(preview), m_sender(session, preview.settings.signsHere) {}

    void addPayments(std::span<const Reference> references) {
        Case loaded = loadCase(m_session, OrdersFrom::Shop,
                               {.subjects = {.references = {references.begin(), references.end()}}});
        Evidence& evidence = loaded.evidence;
        evidence.markers = m_session.shop().markersFor(evidence.charges);
        for (const Reference& reference : references) {
            const auto charge = std::ranges::find(evidence.charges, reference, &Charge::reference);
            RepairPlan plan =
                planFor(m_session,
                        {.reference = reference,
                         .evidence = evidence,
                         .charge = charge != evidence.charges.end() ? std::optional(*charge) : std::nullopt,
                         .orders = copiesOf(loaded.ties.ordersOf(reference))},
                        Oversight::Unattended);
            RunItem& item = add({.reference = reference,
                                 .orders = toTexts(pluck(plan.found.orders, &Order::id)).join(", "),
                                 .amount = plan.found.charge ? std::optional(charge->amount) : std::nullopt});
            foresee(item, plan, m_preview.settings.kind, m_session.profile());
            if (item.state == ItemState::Waiting) {
                claimOrder(item, plan);
            }
        }
    }

    void addEvent(const SentWebhook& event) {
        RunItem& item = add({.event = event.id, .eventName = event.name});
        foresee(item, event);
        if (m_preview.settings.kind == RepairKind::Rerun) {
            refuse(item, "not_a_payment", "This event pays for no order. Replay it instead.");
        } else if (item.state == ItemState::Waiting) {
            addRoute(item, {.event = event.id});
        }
    }

    /// Says of each payment that will be replayed who will send it.
    void addRoutes() {
        const auto events = m_claims.size() > fewLookups ? listEvents() : HistoryExtract{.isComplete = false};
        std::unordered_map<TransactionId, PaystackEventId> eventOf;
        for (const SentWebhook& event : events.events) {
            eventOf[event.row] = event.id;
        }
        for (const auto& [order, claim] : m_claims) {
            RunItem& item = m_preview.items[claim.position];
            if (m_claims.size() <= fewLookups) {
                addRoute(item, m_sender.prepare(claim.charge, {}));
            } else if (eventOf.contains(claim.charge) || events.isComplete) {
                addRoute(item, {.event = eventOf[claim.charge]});
            } else {
                item.summary += " Ask Paystack to resend its event, or sign it here if Paystack has none.";
            }
        }
    }

private:
    struct Claim {
        std::size_t position = 0;
        TransactionId charge{};
        Moment paidAt;
    };

    RunItem& add(RunItem item) {
        item.number = std::ssize(m_preview.items) + 1;
        return m_preview.items.emplace_back(std::move(item));
    }

    static void refuse(RunItem& item, const QString& outcome, const QString& why) {
        item.state = ItemState::Refused;
        item.outcome = outcome;
        item.summary = why;
    }

    /// Of an order's several payments one is used: the one that it names, by which a handler finds it.
    void claimOrder(RunItem& item, const RepairPlan& plan) {
        const Order& order = plan.eligibility.due.front();
        const Claim claim{m_preview.items.size() - 1, plan.found.charge->id, plan.found.charge->happenedAt()};
        const auto [held, isFirst] = m_claims.try_emplace(order.id, claim);
        if (isFirst) {
            return;
        }
        RunItem& rival = m_preview.items[held->second.position];
        const bool wins = order.reference == item.reference;
        held->second = wins ? claim : held->second;
        refuse(wins ? rival : item, "second_payment",
               fill("Order %1 has another payment, %2, which is used for it.", order.id,
                    (wins ? item : rival).reference));
    }

    HistoryExtract listEvents() {
        if (!m_sender.asksPaystack()) {
            return {};
        }
        const auto [first, last] =
            std::ranges::minmax(pluck(m_claims, [](const auto& claim) { return claim.second.paidAt; }));
        // Past this many, looking each one up during the run takes fewer requests.
        const std::size_t limit = m_claims.size() * 10;
        const auto events =
            attempt([&] { return m_sender.listPayments({first - eventDelay, last + eventDelay}, limit); });
        if (!events) {
            m_sender.noteRefusal(events.error());
        }
        return events.value_or(HistoryExtract());
    }

    void addRoute(RunItem& item, const OutgoingWebhook& webhook) {
        item.event = webhook.event;
        if (const auto route = attempt([&] { return m_sender.describe(webhook); })) {
            item.summary += ' ' + *route;
        } else {
            refuse(item, "cannot_send", route.error().message());
        }
    }

    Session& m_session;
    RunPreview& m_preview;
    WebhookSender m_sender;
    std::unordered_map<OrderId, Claim> m_claims;
};

} // namespace

void conclude(RunItem& item, const RepairPlan& plan) {
    static const std::map<RepairOutcome, ItemState> states{
        {RepairOutcome::Fulfilled, ItemState::Repaired},
        {RepairOutcome::AlreadyFulfilled, ItemState::AlreadyDone},
        {RepairOutcome::NoEffect, ItemState::NoEffect}};
    const RepairReport& report = plan.report;
    item.state = states.contains(report.outcome) ? states.at(report.outcome) : ItemState::Refused;
    item.outcome = codeOf(report.outcome);
    item.summary = (QStringList{report.summary} + report.warnings).join(' ');
}

void foresee(RunItem& item, RepairPlan& plan, RepairKind kind, const Profile& profile) {
    const bool isReplay = kind == RepairKind::Replay;
    if (isReplay) {
        narrowToReplay(plan);
    }
    conclude(item, plan);
    if (!plan.canGoAhead()) {
        return;
    }
    // The gateway's fulfillment is never stopped by a marker.
    if (isReplay && hasMarker(plan) && !leadsToGateway(profile.webhooks.endpoint, profile)) {
        item.state = ItemState::Refused;
        item.outcome = markerExists;
        item.summary = "Will be ignored: marker exists, re-run fulfillment instead.";
        return;
    }
    item.state = ItemState::Waiting;
    item.outcome = "would_fulfill";
    item.summary += isReplay ? "" : " Mark it fulfilled, under its row lock.";
}

void foresee(RunItem& item, const SentWebhook& event) {
    item.state = event.isDelivered() ? ItemState::AlreadyDone : ItemState::Waiting;
    item.outcome = event.isDelivered() ? "already_delivered" : "would_send";
    item.summary = event.isDelivered() ? "Nothing to do: Paystack has delivered it."
                                       : fill("The shop has not accepted it (%1).", event.answerText());
}

RunPreview previewRun(Session& session, const RepairSelection& selection, const RunSettings& settings,
                      const Progress& progress) {
    const bool isRerun = settings.kind == RepairKind::Rerun;
    if (settings.perSecond < 1 || settings.perSecond > maxItemsPerSecond) {
        throw Failure(FailureKind::Invalid,
                      fill("Choose a pace from 1 to %1 items a second.", maxItemsPerSecond));
    }
    if (isRerun) {
        requireWritable(session.profile());
    }
    requireRepairable(session);
    const Selected selected = resolveSelection(session, selection, progress);
    RunPreview preview{settings, selected.description, {}, selected.notes, selected.notChecked};
    Previewer previewer(session, preview);
    const std::span payments(selected.payments);
    for (std::size_t first = 0; first < payments.size(); first += batchSize) {
        progress(fill("Checking payment %1 of %2", first + 1, payments.size()));
        previewer.addPayments(payments.subspan(first, std::min(batchSize, payments.size() - first)));
    }
    if (!isRerun) {
        progress("Reading Paystack's webhook history");
        previewer.addRoutes();
    } else if (contains(preview.items, ItemState::Waiting, &RunItem::state)) {
        preview.notes = deliveryWarnings(session.profile()) + preview.notes;
    }
    for (const SentWebhook& event : selected.otherEvents) {
        previewer.addEvent(event);
    }
    return preview;
}

} // namespace chargeonce

#include "models/replay/replay.h"

#include "models/core/collections.h"
#include "models/domain/rule_parts.h"
#include "models/replay/replay_steps.h"
#include "models/session/session.h"

namespace chargeonce {
namespace {

class Replay {
public:
    Replay(Session& session, Reference reference, bool signsHere)
        : m_session(session), m_reference(std::move(reference)), m_sender(session, signsHere) {}

    const RepairReport& preview() {
        read();
        return m_plan.report;
    }

    RepairReport send(const QString& reason, const QString& typedReference) {
        readUntilFresh([this] {
            read();
            return m_plan.isFreshEnough();
        });
        requireTypedReference(m_plan, typedReference);
        return carryOut(m_session, m_plan, replayAction, reason, [this](RepairPlan& plan) {
            const Result<Dispatch> dispatch = m_sender.send({m_webhook}).front();
            if (!dispatch) {
                throw Failure(dispatch.error());
            }
            plan.report.steps = {dispatch->how, watchStep("Watched")};
            judgeReplay(m_sender, plan, *dispatch, awaitEffect(plan.eligibility.due));
        });
    }

private:
    void read() {
        m_plan = planRepair(m_session, m_reference);
        narrowToReplay(m_plan);
        if (!m_plan.canGoAhead()) {
            return;
        }
        m_webhook = m_sender.prepare(m_plan.found.charge->id, m_plan.found.json);
        m_webhook.freshness = m_plan.found.freshness;
        m_plan.report.steps = {m_sender.describe(m_webhook), watchStep("Watch")};
        if (hasMarker(m_plan)) {
            m_plan.report.warnings.append("The shop has already recorded this webhook, so it will likely "
                                          "ignore a replay. Re-run fulfillment instead.");
        }
    }

    QString watchStep(const char* verb) const {
        return fill("%1 %2 for up to %3.", verb, ordersText(pluck(m_plan.eligibility.due, &Order::id)),
                    durationText(effectDeadline));
    }

    bool awaitEffect(const std::vector<Order>& due) {
        const auto deadline = std::chrono::steady_clock::now() + effectDeadline;
        for (;; m_session.cancellation().sleep(effectPoll)) {
            const bool isLate = std::chrono::steady_clock::now() >= deadline;
            const auto orders = attempt([&] { return m_session.shop().ordersById(pluck(due, &Order::id)); });
            if (!orders && isLate) {
                throw Failure(FailureKind::OutcomeUnknown,
                              "The webhook was sent, but the order could not be read back. " +
                                  orders.error().message());
            }
            if (orders && (isLate || areFulfilled(due, *orders))) {
                return areFulfilled(due, *orders);
            }
        }
    }

    Session& m_session;
    Reference m_reference;
    WebhookSender m_sender;
    RepairPlan m_plan;
    OutgoingWebhook m_webhook;
};

} // namespace

RepairReport previewReplay(Session& session, const Reference& reference, bool signsHere) {
    return Replay(session, reference, signsHere).preview();
}

RepairReport replayWebhook(Session& session, const Reference& reference, const QString& reason,
                           bool signsHere, const QString& typedReference) {
    requireReason(reason);
    return Replay(session, reference, signsHere).send(reason, typedReference);
}

} // namespace chargeonce

#pragma once

#include "models/replay/replay_steps.h"
#include "models/replay/run_journal.h"

namespace chargeonce {

/// A run's webhooks between being read and being judged. Many are out at once, so that no item waits for
/// another's five seconds, and those that Paystack resends share a request.
class ReplayPipeline {
public:
    ReplayPipeline(Session& session, RunJournal& journal);

    /// May ask Paystack, and so take long enough for the plan to go stale.
    OutgoingWebhook prepare(const RunItem& item, const RepairPlan& plan);
    /// Each takes an item that has just been read, and found fit to send.
    void addPayment(const RunItem& item, RepairPlan plan, OutgoingWebhook webhook);
    void addEvent(const RunItem& item, const SentWebhook& event);
    bool hasRoom() const { return m_ready.size() + m_sent.size() < m_journal.window(); }
    bool isIdle() const { return m_ready.empty() && m_sent.empty(); }

    /// Sends what is due, and judges what can be. Call it often.
    void advance();
    /// Sends nothing more, and waits until all that has left is judged.
    void drain();

private:
    using Clock = std::chrono::steady_clock;

    struct Flight {
        RunItem item;
        std::optional<RepairPlan> plan; ///< Empty unless it is a payment.
        OutgoingWebhook webhook;
        Clock::time_point sentAt;
        AuditId entry{};
        Dispatch dispatch;

        bool hasChanged(const std::vector<Order>& orders) const;
    };

    std::vector<Order> readOrders(const std::vector<Flight>& flights);
    void send(std::vector<Flight> flights);
    void dispatch(std::vector<Flight>& flights);
    void noteUnsent(const Flight& flight, const Failure& failure);
    void judge();
    void judgePayment(Flight& flight, const Result<std::vector<Order>>& orders);
    void judgeEvent(Flight& flight);

    Session& m_session;
    RunJournal& m_journal;
    WebhookSender m_sender;
    Actor m_actor;
    std::vector<Flight> m_ready;
    std::vector<Flight> m_sent;
    Clock::time_point m_resentAt;
    Clock::time_point m_judgedAt;
};

} // namespace chargeonce

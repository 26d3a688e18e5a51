#include "models/replay/runner.h"

#include "models/fulfillment/interrupted.h"
#include "models/fulfillment/rerun.h"
#include "models/paystack/sync.h"
#include "models/replay/replay_pipeline.h"
#include "models/session/session.h"

namespace chargeonce {
namespace {

using Clock = std::chrono::steady_clock;

/// Each item is verified by itself; the account's new refunds and disputes are listed this often.
constexpr Duration returnsGap = 3s;
constexpr Duration idlePause = 20ms;

void audit(Session& session, const char* action, const Run& run, const QString& after) {
    session.audit().finish(session.audit().begin(session.actor(), {action, fill("run %1", run.id), run.reason,
                                                                   countsText(run.counts)}),
                           {"done", after});
}

void changeState(Session& session, RunId id, RunState state, const char* action) {
    RunStore store(session.workspace());
    Transaction transaction(session.workspace().connection());
    const Run run = store.get(id);
    if (!store.setState(id, state)) {
        throw Failure(FailureKind::Refused, fill("Run %1 is already over.", id));
    }
    audit(session, action, run, codeOf(state));
    transaction.commit();
}

class Runner {
public:
    Runner(Session& session, RunJournal& journal)
        : m_session(session), m_journal(journal), m_settings(journal.run().settings),
          m_pipeline(session, journal) {}

    void work(const Progress& progress) {
        if (m_settings.kind == RepairKind::Rerun) {
            requireWritable(m_session.profile());
        }
        requireRepairable(m_session);
        const Duration gap = Duration(1s) / m_settings.perSecond;
        for (auto nextAt = Clock::now();
             m_journal.whyStopped().isEmpty() && !(m_journal.isEmpty() && m_pipeline.isIdle());
             m_pipeline.advance()) {
            if (m_journal.isEmpty() || !m_pipeline.hasRoom()) {
                m_session.cancellation().sleep(idlePause);
                continue;
            }
            m_session.cancellation().sleep(std::chrono::ceil<Duration>(nextAt - Clock::now()));
            nextAt = Clock::now() + gap;
            progress(m_journal.progressText());
            take(m_journal.next());
        }
    }

    void drain() { m_pipeline.drain(); }

private:
    void take(const RunItem& item) {
        if (item.state == ItemState::Started) {
            // What the last process sent gets its full time to take effect.
            m_session.cancellation().sleep(
                std::min(effectDeadline, item.changedAt + effectDeadline - currentTime()));
        }
        const auto taken = attempt([&] { item.isPayment() ? takePayment(item) : takeEvent(item); });
        if (!taken && taken.error().kind() != FailureKind::Unreachable &&
            taken.error().kind() != FailureKind::Busy) {
            throw Failure(taken.error());
        }
        if (!taken) {
            m_journal.setAside(item, taken.error());
        }
    }

    FreshCase readAtPace(const Reference& reference) {
        const Freshness withReturns;
        if (Clock::now() - m_returnsReadAt >= returnsGap) {
            const auto askedAt = Clock::now();
            Sync(m_session, m_session.paystack()).copyReturns(defaultSyncPeriod(currentTime()).from);
            m_returnsReadAt = askedAt;
        }
        FreshCase found = readFreshCase(m_session, reference, ReturnsSource::Copy);
        found.freshness.include(withReturns);
        return found;
    }

    /// Without the account's lists or the background pace, either of which may be what made the last read
    /// stale.
    /// Its requests still count, so the run waits that much longer afterwards.
    FreshCase readAtOnce(const Reference& reference) {
        m_promptSession.cancellation().follow(m_session.cancellation().token());
        return readFreshCase(m_promptSession, reference);
    }

    void takePayment(const RunItem& item) {
        RepairPlan plan;
        RunItem now;
        OutgoingWebhook webhook;
        int reads = 0;
        readUntilFresh([&] {
            plan = planFor(m_session, reads++ == 0 ? readAtPace(item.reference) : readAtOnce(item.reference),
                           Oversight::Unattended);
            now = item;
            foresee(now, plan, m_settings.kind, m_session.profile());
            if (now.state == ItemState::Waiting && m_settings.kind == RepairKind::Replay) {
                webhook = m_pipeline.prepare(item, plan);
            }
            return plan.isFreshEnough();
        });
        if (item.state == ItemState::Started) {
            settleCutOff(now, plan);
        }
        if (now.state != ItemState::Waiting) {
            m_journal.finish(now);
        } else if (m_settings.kind == RepairKind::Replay) {
            m_pipeline.addPayment(item, std::move(plan), std::move(webhook));
        } else {
            rerun(item, std::move(plan));
        }
    }

    /// Looks up what became of an item that a crash cut off. It is tried again only if it shows no trace.
    void settleCutOff(RunItem& item, const RepairPlan& plan) {
        for (const AuditEntry& entry : m_session.audit().about({item.reference.text()})) {
            if (!entry.result) {
                settleInterruptedRepair(m_session, entry);
            }
        }
        if (item.state == ItemState::AlreadyDone) {
            item.state = ItemState::Repaired;
            item.outcome = codeOf(RepairOutcome::Fulfilled);
            item.summary =
                fill("The run was cut off here. The shop now shows %1.", statesText(plan.found.orders));
        } else if (item.outcome == QLatin1String(markerExists)) {
            item.state = ItemState::NoEffect;
            item.summary =
                "The shop recorded the webhook, but did not fulfill the order. Re-run fulfillment instead.";
        } else if (item.state == ItemState::Waiting && m_settings.kind == RepairKind::Replay &&
                   !m_session.shop().layout().markers()) {
            item.state = ItemState::Unknown;
            item.outcome = codeOf(item.state);
            item.summary =
                "The run was cut off here, and the shop keeps no record of its webhooks. The order is "
                "still open; check the shop's logs before you send it again.";
        }
    }

    void rerun(RunItem item, RepairPlan plan) {
        m_session.cancellation().check();
        const Uninterrupted uninterrupted(m_session.cancellation());
        m_journal.markStarted(item);
        const auto report = attempt([&] { return rerunPlanned(m_session, plan, m_journal.run().reason); });
        if (report) {
            plan.report = *report;
            conclude(item, plan);
            m_journal.finish(item);
        } else if (report.error().kind() == FailureKind::OutcomeUnknown) {
            m_journal.finish(item, ItemState::Unknown, "unknown", report.error().message());
        } else if (report.error().kind() == FailureKind::Unreachable ||
                   report.error().kind() == FailureKind::Busy) {
            item.state = ItemState::Started; // It may be only the audit row that was lost.
            m_journal.setAside(item, report.error());
        } else {
            m_journal.finish(item, ItemState::Refused, "failed", report.error().message());
        }
    }

    void takeEvent(const RunItem& item) {
        const auto event = WebhookHistory(m_session.paystack()).fetch(item.event);
        if (!event || event->name != item.eventName) {
            m_journal.finish(item, ItemState::Refused, "not_found", "Paystack no longer has this event.");
            return;
        }
        RunItem now = item;
        foresee(now, *event);
        if (item.state == ItemState::Started) {
            const ItemState state = event->isDelivered() ? ItemState::Accepted : ItemState::Unknown;
            const QString summary = fill("The run was cut off here. The last reply on Paystack's record: %1.",
                                         event->answerText());
            for (const AuditEntry& entry : m_session.audit().about({item.subject()})) {
                m_session.audit().finish(entry.id, {codeOf(state), summary});
            }
            m_journal.finish(item, state, codeOf(state), summary);
        } else if (now.state == ItemState::Waiting) {
            m_pipeline.addEvent(item, *event);
        } else {
            m_journal.finish(now);
        }
    }

    Session& m_session;
    Session m_promptSession{m_session.setup(), Priority::Person};
    RunJournal& m_journal;
    RunSettings m_settings;
    ReplayPipeline m_pipeline;
    Clock::time_point m_returnsReadAt;
};

} // namespace

RunId createRun(Session& session, const RunPreview& preview, const QString& reason) {
    requireReason(reason);
    Run run{.settings = preview.settings,
            .selection = preview.selection,
            .reason = reason.trimmed(),
            .osUser = session.actor().osUser,
            .createdAt = currentTime(),
            .counts = countsOf(preview.items)};
    Transaction transaction(session.workspace().connection());
    run.id = RunStore(session.workspace()).add(run, preview.items);
    audit(session, "create_run", run, fill("%1: %2", labelOf(run.settings.kind), run.selection));
    transaction.commit();
    return run.id;
}

Run carryOutRun(const Setup& setup, RunId id, const std::stop_token& pause, const Progress& progress) {
    // However urgent the repair, the shop's checkout needs most of Paystack's rate limit.
    Session session(setup, Priority::Background);
    std::stop_source stop;
    const std::stop_callback passOn(pause, [&] { stop.request_stop(); });
    session.cancellation().follow(stop.get_token());
    RunStore store(session.workspace());
    store.get(id);
    RunLease lease(session, id, stop);

    session.cancellation().follow({});
    RunJournal journal(session, store.get(id), lease);
    audit(session, "start_run", journal.run(), codeOf(RunState::Running));
    Runner runner(session, journal);
    session.cancellation().follow(stop.get_token());
    const auto worked = attempt([&] { runner.work(progress); });
    session.cancellation().follow({});
    runner.drain();

    const bool isPaused = !worked && worked.error().kind() == FailureKind::Cancelled;
    if (store.get(id).left() == 0) {
        lease.release(RunState::Finished, {});
    } else if (isPaused) {
        lease.release(RunState::Paused, {});
    } else {
        lease.release(RunState::Stopped, worked ? journal.whyStopped() : worked.error().message());
    }
    return store.get(id);
}

void pauseRun(Session& session, RunId id) {
    changeState(session, id, RunState::Paused, "pause_run");
}

void cancelRun(Session& session, RunId id) {
    changeState(session, id, RunState::Cancelled, "cancel_run");
}

} // namespace chargeonce

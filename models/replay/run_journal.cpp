#include "models/replay/run_journal.h"

#include "models/items/table_row.h"
#include "models/session/session.h"

namespace chargeonce {
namespace {

constexpr std::size_t smallestWindow = 5;
constexpr int mostFailuresInARow = 10;
constexpr int mostSetAsideInARow = 5;

} // namespace

RunJournal::RunJournal(Session& session, Run run, RunLease& lease)
    : m_session(session), m_run(std::move(run)), m_lease(lease), m_finished(m_run.total() - m_run.left()),
      m_window(smallestWindow) {
    for (const ItemState state : {ItemState::Started, ItemState::Waiting}) {
        std::ranges::move(store().allItems(m_run.id, state), std::back_inserter(m_queue));
    }
}

RunStore RunJournal::store() const {
    return RunStore(m_session.workspace());
}

RunItem RunJournal::next() {
    RunItem item = std::move(m_queue.front());
    m_queue.pop_front();
    return item;
}

void RunJournal::markStarted(RunItem item) {
    item.state = ItemState::Started;
    item.outcome = codeOf(item.state);
    Transaction transaction(m_session.workspace().connection());
    m_lease.confirm();
    store().update(m_run.id, item);
    transaction.commit();
}

void RunJournal::finish(const RunItem& item) {
    store().update(m_run.id, item);
    ++m_finished;
    m_setAsideInARow = 0;
    if (item.state == ItemState::Repaired || item.state == ItemState::Accepted) {
        m_failuresInARow = 0;
        m_window = std::min(m_window + 1, maxEventsPerResend);
    } else if (item.state == ItemState::NoEffect || item.state == ItemState::Unknown ||
               item.outcome == u"failed" || item.outcome == u"busy") {
        m_window = std::max(m_window / 2, smallestWindow);
        if (++m_failuresInARow >= mostFailuresInARow) {
            m_whyStopped = fill("%1 items in a row failed. The last: %2", m_failuresInARow, item.summary);
        }
    }
}

void RunJournal::finish(RunItem item, ItemState state, const QString& outcome, const QString& summary) {
    item.state = state;
    item.outcome = outcome;
    item.summary = summary;
    finish(item);
}

void RunJournal::setAside(const RunItem& item, const Failure& failure) {
    store().update(m_run.id, item);
    m_queue.push_back(item);
    noteStall(failure.message());
}

void RunJournal::withhold(RunItem item) {
    store().update(m_run.id, item);
    m_window = std::max(m_window / 2, smallestWindow);
    putBack(std::move(item));
}

void RunJournal::noteStall(const QString& why) {
    if (++m_setAsideInARow >= mostSetAsideInARow) {
        m_whyStopped = why;
    }
}

QString RunJournal::progressText() const {
    return fill("Run %1: %2 of %3", m_run.id, groupedText(m_finished), counted(m_run.total(), "item"));
}

} // namespace chargeonce

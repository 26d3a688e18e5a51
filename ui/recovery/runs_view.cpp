#include "ui/recovery/runs_view.h"

#include "models/core/collections.h"
#include "models/replay/run_store.h"
#include "models/replay/runner.h"
#include "ui/lists/list_panel.h"
#include "ui/pages/page_parts.h"
#include "ui/recovery/item_list.h"
#include "ui/shell/navigator.h"
#include "ui/theme/icons.h"
#include "ui/widgets/badge.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/state_view.h"

#include <QProgressBar>

namespace chargeonce {
namespace {

/// The payments whose order a re-run may still fulfill.
std::vector<Reference> unrepairedPayments(Session& session, RunId id) {
    RunStore store(session.workspace());
    auto items = filtered(store.allItems(id, ItemState::Refused),
                          [](const RunItem& item) { return item.outcome == QLatin1String(markerExists); });
    append(items, store.allItems(id, ItemState::NoEffect));
    append(items, store.allItems(id, ItemState::Unknown));
    return pluck(filtered(items, &RunItem::isPayment), &RunItem::reference);
}

} // namespace

RunsView::RunsView(ShopWatch& watch, Navigator& navigator)
    : m_watch(watch), m_navigator(navigator), m_list(new ListPanel(watch.workers(), runColumns(), "run", 54)),
      m_title(makeElidedLabel({}, TextStyle::Heading)), m_caption(makeParagraph({}, TextStyle::Muted)),
      m_state(new Badge), m_progress(makeProgressBar("Items finished")), m_notice(new Banner("runNotice")),
      m_problem(new Banner("runProblem")), m_pause(makeButton("Pause", "pauseRun")),
      m_resume(makeButton("Resume", "resumeRun", ButtonKind::Primary, "play")),
      m_cancel(makeButton("Cancel run", "cancelRun")),
      m_retry(makeButton("Re-run the unrepaired…", "rerunUnrepaired")),
      m_items(new ItemList(watch.workers(), navigator, Tense::Result)), m_detail(makeDetail()) {
    m_list->setEmptyState({theme::icon("play"), "No run yet", "Preview a repair, then start it."});
    m_list->setReader(runReader());
    makeColumn(this, 0)->addWidget(makeListAndDetail(m_list, 290, m_detail, 856));
    m_detail->hide();
    setFocusProxy(m_list->table());

    connect(m_list->table(), &RecordTable::rowChosen, this,
            [this](const TableRow& row) { choose(std::any_cast<const Run&>(row.record).id); });
    connect(m_pause, &QPushButton::clicked, this, [this] { change(pauseRun); });
    connect(m_cancel, &QPushButton::clicked, this, [this] { change(cancelRun); });
    connect(m_resume, &QPushButton::clicked, this, [this] { start(*m_chosen); });
    connect(m_retry, &QPushButton::clicked, this,
            [this] { emit m_navigator.bulkRepairRequested(RepairKind::Rerun, m_unrepaired); });
    pollWhileShown(m_list, 700ms);
}

QWidget* RunsView::makeDetail() {
    m_state->setObjectName("runState");
    QHBoxLayout* heading = makeRow();
    heading->addWidget(m_state);
    heading->addWidget(m_title, 1);
    for (QPushButton* button : {m_retry, m_cancel, m_pause, m_resume}) {
        heading->addWidget(button);
        button->hide();
    }
    QVBoxLayout* top = makeColumn();
    top->setContentsMargins(theme::pageMargin, theme::padding, theme::pageMargin, theme::wideGap);
    top->addLayout(heading);
    for (QWidget* part : std::initializer_list<QWidget*>{m_caption, m_progress, m_notice, m_problem}) {
        top->addWidget(part);
    }
    auto* detail = new QWidget;
    QVBoxLayout* column = makeColumn(detail, 0);
    column->addLayout(top);
    column->addWidget(m_items, 1);
    return detail;
}

void RunsView::start(RunId id) {
    m_list->table()->choose(toText(id));
    choose(id);
    m_problem->hide();
    m_resume->hide();
    m_working = id;
    m_pool.run(
        this,
        [setup = m_watch.workers().setup(), id](JobContext& context) {
            return carryOutRun(setup, id, context.cancellation.token());
        },
        [this, id](const Result<Run>& run) {
            if (m_working == id) {
                m_working.reset();
            }
            if (!run) {
                m_problem->showFailure(fill("Run %1 did not carry on", id), run.error());
            }
            m_watch.noteRepair();
            m_list->refresh();
        });
}

void RunsView::choose(RunId id) {
    if (std::exchange(m_chosen, id) != id) {
        m_read.abandon();
        m_unrepairedAt.reset();
        m_unrepairedRead.abandon();
        m_retry->hide();
        m_problem->hide();
        m_detail->setEnabled(false); // Its buttons are still the last run's.
        m_items->setSource([id](std::optional<ItemState> state) { return runItemReader(id, state); });
    }
    read();
}

void RunsView::read() {
    if (m_read.isRunning()) {
        return;
    }
    m_read = m_watch.workers().run(
        Lane::Local, this,
        [id = *m_chosen](Session& session) { return RunStore(session.workspace()).get(id); },
        [this](const Result<Run>& run) {
            if (run) {
                showRun(*run);
            } else {
                m_problem->showFailure("This may be out of date", run.error());
            }
        });
}

void RunsView::showRun(const Run& run) {
    const bool isRunning = run.state == RunState::Running;
    const std::int64_t unrepaired = run.count(ItemState::NoEffect) + run.count(ItemState::Unknown);
    const Standing standing = standingOf(run.state);
    m_state->setState(standing.label, standing.tone);
    m_title->setText(fill("%1 of %2", groupedText(run.total() - run.left()), counted(run.total(), "item")));
    m_caption->setText(fill("%1. Started by %2: “%3”", run.selection, run.osUser, run.reason));
    m_progress->setMaximum(static_cast<int>(run.total()));
    m_progress->setValue(static_cast<int>(run.total() - run.left()));
    m_progress->setVisible(!run.isOver());
    m_pause->setVisible(isRunning);
    m_resume->setVisible(!isRunning && !run.isOver() && m_working != run.id);
    m_cancel->setVisible(!run.isOver());
    offerRerun(run);
    if (run.state == RunState::Stopped) {
        m_notice->showMessage(Tone::Danger, "The run stopped itself. Mend the cause, then resume it.",
                              run.note);
    } else if (run.state == RunState::Interrupted) {
        m_notice->showMessage(Tone::Warning, "The program that was running this has ended",
                              "Resume it to carry on. No finished item is repeated.");
    } else if (run.isOver()) {
        const bool isClean = unrepaired + run.left() + run.count(ItemState::Refused) == 0;
        m_notice->showMessage(isClean ? Tone::Good : Tone::Warning, countsText(run.counts) + '.');
    } else {
        m_notice->hide();
    }
    m_items->setCounts(run.counts);
    m_detail->setEnabled(true);
    m_detail->show();
}

void RunsView::change(void (*apply)(Session&, RunId)) {
    m_watch.workers().run(
        Lane::Change, this, [apply, id = *m_chosen](Session& session) { apply(session, id); },
        [this](const Result<void>& result) {
            if (!result) {
                m_problem->showFailure("Nothing was changed", result.error());
            }
            m_list->refresh();
        });
}

void RunsView::offerRerun(const Run& run) {
    if (run.state == RunState::Running) {
        m_unrepairedAt.reset();
        m_unrepairedRead.abandon();
        m_retry->hide();
        return;
    }
    if (std::exchange(m_unrepairedAt, run.counts) == run.counts) {
        return;
    }
    m_unrepairedRead = m_watch.workers().run(
        Lane::Local, this, [id = run.id](Session& session) { return unrepairedPayments(session, id); },
        [this](const Result<std::vector<Reference>>& references) {
            if (!references) {
                m_unrepairedAt.reset();
                m_problem->showFailure("Could not read the results", references.error());
                return;
            }
            m_unrepaired = *references;
            m_retry->setText(fill("Re-run the %1 unrepaired…", groupedText(std::ssize(m_unrepaired))));
            m_retry->setVisible(!m_unrepaired.empty());
        });
}

} // namespace chargeonce

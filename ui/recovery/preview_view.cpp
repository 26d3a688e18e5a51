#include "ui/recovery/preview_view.h"

#include "models/core/collections.h"
#include "ui/pages/page_parts.h"
#include "ui/recovery/item_list.h"
#include "ui/recovery/selection_form.h"
#include "ui/recovery/start_run_dialog.h"
#include "ui/theme/icons.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/state_view.h"

namespace chargeonce {

PreviewView::PreviewView(ShopWatch& watch, Navigator& navigator)
    : m_watch(watch), m_form(new SelectionForm(watch.zone())), m_summary(new Banner("previewSummary")),
      m_start(makeButton("Start run…", "startRun", ButtonKind::Primary, "play")),
      m_rerunIgnored(makeButton("Re-run", "rerunIgnored")), m_cancel(makeButton("Cancel", "cancelPreview")),
      m_items(new ItemList(watch.workers(), navigator, Tense::Preview)), m_states(new StateView(m_items)) {
    m_summary->addButton(m_rerunIgnored);
    m_summary->addButton(m_start);
    QVBoxLayout* top = makeColumn(nullptr, theme::wideGap);
    top->addWidget(m_form);
    top->addWidget(m_summary);
    QVBoxLayout* column = makeColumn(this, 0);
    QHBoxLayout* row = addFilterRow(column);
    row->addLayout(top, 1);
    row->addWidget(m_cancel, 0, Qt::AlignBottom);
    column->addWidget(m_states, 1);
    setFocusProxy(m_form);

    // A preview holds only for the choices that it was made from.
    connect(m_form, &SelectionForm::edited, this, &PreviewView::forget);
    connect(m_cancel, &QPushButton::clicked, this, &PreviewView::forget);
    connect(m_form, &SelectionForm::submitted, this, &PreviewView::preview);
    connect(m_states, &StateView::retryRequested, this, &PreviewView::preview);
    connect(m_start, &QPushButton::clicked, this, &PreviewView::askToStart);
    connect(m_rerunIgnored, &QPushButton::clicked, this,
            [this] { previewFor(RepairKind::Rerun, {.references = ignoredReferences()}); });
    forget();
}

void PreviewView::previewFor(RepairKind kind, const RepairSelection& selection) {
    m_form->fillIn(kind, selection);
    preview();
}

void PreviewView::forget() {
    m_job.abandon();
    m_preview.reset();
    m_summary->hide();
    m_cancel->hide();
    m_states->showEmpty(theme::icon("undo"), "Choose what to repair",
                        "The preview says what will happen to each item, and why. Nothing changes until you "
                        "start the run.");
}

void PreviewView::preview() {
    forget();
    const auto selection = attempt([this] { return m_form->selection(); });
    if (!selection) {
        m_states->showFailure("This choice cannot be read", selection.error());
        return;
    }
    const auto showActivity = [this](const QString& activity) {
        m_states->showLoading("Checking each item", activity);
    };
    showActivity("Nothing is changed yet.");
    m_cancel->show();
    m_job = m_pool.run(
        this,
        [setup = m_watch.workers().setup(), chosen = *selection,
         settings = m_form->settings()](JobContext& context) {
            Session session(setup);
            session.cancellation().follow(context.cancellation.token());
            return previewRun(session, chosen, settings, context.progress);
        },
        [this](Result<RunPreview> result) { showPreview(std::move(result)); }, showActivity);
}

std::vector<Reference> PreviewView::ignoredReferences() const {
    return pluck(filtered(m_preview->items,
                          [](const RunItem& item) { return item.outcome == QLatin1String(markerExists); }),
                 &RunItem::reference);
}

void PreviewView::showPreview(Result<RunPreview> result) {
    m_cancel->hide();
    if (!result) {
        m_states->showFailure("Nothing was changed", result.error());
        return;
    }
    m_preview = std::make_shared<const RunPreview>(std::move(*result));
    QStringList notes = m_preview->notes;
    for (const QString& gap : m_preview->notChecked) {
        notes.append("Not checked: " + gap);
    }
    if (m_preview->items.empty()) {
        m_states->showEmpty(theme::icon("search"), "Nothing to repair in this choice", notes.join(' '));
        return;
    }
    const ItemCounts counts = countsOf(m_preview->items);
    const auto due = std::ranges::count(m_preview->items, ItemState::Waiting, &RunItem::state);
    const auto ignored = std::ssize(ignoredReferences());
    m_summary->showMessage(
        due > 0 && m_preview->notChecked.isEmpty() ? Tone::Info : Tone::Warning,
        fill("%1 of %2 will be tried", groupedText(due), counted(std::ssize(m_preview->items), "item")),
        notes.join(' '));
    m_start->setVisible(due > 0);
    m_rerunIgnored->setVisible(ignored > 0);
    m_rerunIgnored->setText(fill("Re-run the %1 that a replay cannot repair", groupedText(ignored)));
    m_items->setSource(
        [shown = m_preview](std::optional<ItemState> state) { return previewReader(shown->items, state); });
    m_items->setCounts(counts);
    m_states->showContent();
}

void PreviewView::askToStart() {
    auto* dialog = new StartRunDialog(m_watch, m_preview, this);
    connect(dialog, &StartRunDialog::created, this, [this](RunId id) {
        forget();
        emit runCreated(id);
    });
    dialog->open();
}

} // namespace chargeonce

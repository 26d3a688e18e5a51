#include "ui/lists/list_panel.h"

#include "ui/widgets/banner.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/state_view.h"

#include <QScrollBar>

namespace chargeonce {

ListPanel::ListPanel(Workers& workers, std::vector<TableColumn> columns, const QString& noun, int rowHeight)
    : m_noun(noun), m_model(new PagedTableModel(workers, std::move(columns), this)),
      m_table(new RecordTable(*m_model, noun + "List", rowHeight)), m_states(new StateView(m_table)),
      m_stale(new Banner), m_footer(new QWidget), m_count(makeElidedLabel({}, TextStyle::Caption)),
      m_toTop(makeButton("Back to top", "toTop", ButtonKind::Quiet)),
      m_more(makeButton("Search further back", "searchFurther", ButtonKind::Quiet)) {
    m_table->setAccessibleName(fill("List of %1s", noun));
    m_stale->makeEdgeToEdge();
    m_footer->setFixedHeight(theme::rowHeight);
    QVBoxLayout* footer = makeColumn(m_footer, 0);
    QHBoxLayout* footerRow = makeRow();
    footer->addWidget(makeDivider());
    footer->addLayout(footerRow, 1);
    footerRow->setContentsMargins(theme::pageMargin, 0, theme::tightGap, 0);
    footerRow->addWidget(m_count, 1);
    footerRow->addWidget(m_more);
    footerRow->addWidget(m_toTop);
    footerRow->addWidget(m_table->makeExportButton());

    QVBoxLayout* column = makeColumn(this, 0);
    column->addWidget(m_stale);
    column->addWidget(m_states, 1);
    column->addWidget(m_table->exportBar());
    column->addWidget(m_footer);

    connect(m_model, &PagedTableModel::updated, this, [this] {
        showState();
        if (std::exchange(m_isReaderNew, false) && m_model->rowCount() == 0) {
            emit cameUpEmpty();
        }
    });
    // Queued, so that the model is never asked to slide from inside its own update.
    connect(m_model, &PagedTableModel::updated, this, &ListPanel::slideIfNearEdge, Qt::QueuedConnection);
    connect(m_table->verticalScrollBar(), &QScrollBar::valueChanged, this, &ListPanel::slideIfNearEdge,
            Qt::QueuedConnection);
    connect(m_table, &RecordTable::topRequested, this, &ListPanel::rewind);
    connect(m_table, &RecordTable::sortingChosen, this, [this](Sorting sorting) {
        m_sorting = sorting;
        setReader(m_reader);
    });
    connect(m_toTop, &QPushButton::clicked, this, &ListPanel::rewind);
    connect(m_more, &QPushButton::clicked, m_model, &PagedTableModel::slideDown);
    connect(m_states, &StateView::retryRequested, this, &ListPanel::retryRequested);
    connect(this, &ListPanel::retryRequested, this, &ListPanel::refresh);
    showState();
}

void ListPanel::setReader(PageReader reader) {
    m_isReaderNew = true;
    m_table->startOver();
    m_reader = std::move(reader);
    m_model->setReader([unsorted = m_reader, sorting = m_sorting](Session& session, PageRequest request) {
        request.sorting = sorting;
        return unsorted(session, request);
    });
    showState();
}

void ListPanel::rewind() {
    if (m_model->hasRowsAbove()) {
        m_table->startOver();
        m_model->rewind();
    }
}

void ListPanel::refresh() {
    if (isVisible()) {
        m_model->refresh();
    }
}

void ListPanel::showEvent(QShowEvent* /*event*/) {
    // The row chosen while nobody was looking may no longer be the first.
    if (!std::exchange(m_hasBeenShown, true)) {
        m_table->startOver();
    }
    m_model->refresh();
}

void ListPanel::setEmptyState(Placeholder placeholder) {
    m_empty = std::move(placeholder);
    showState();
}

void ListPanel::setWaitingState(const QString& detail, const std::optional<Failure>& failure) {
    m_waitingDetail = detail;
    m_waitingFailure = failure;
    showState();
    if (!m_model->isLoaded()) {
        refresh();
    }
}

void ListPanel::showState() {
    const int rows = m_model->rowCount();
    const std::optional<Failure>& failure = m_model->failure();
    const bool hasMore = m_model->hasRowsBelow();
    m_table->setMidList(m_model->hasRowsAbove());
    m_footer->setVisible(rows > 0 || hasMore);
    m_toTop->setVisible(m_model->hasRowsAbove());
    m_more->setVisible(hasMore && m_model->endsWithEmptyPage());
    if (m_model->hasRowsAbove()) {
        m_count->setText(fill("%1, further down the list", counted(rows, m_noun)));
    } else {
        m_count->setText(rows == 0 ? QString() : (hasMore ? "First " : "") + counted(rows, m_noun));
    }
    if (failure && rows > 0) {
        m_stale->showMessage(Tone::Warning, "This list may be out of date", failure->message());
    } else {
        m_stale->hide();
    }

    if (rows > 0) {
        m_states->showContent();
    } else if (failure || (!m_model->isLoaded() && m_waitingFailure)) {
        m_states->showFailure(fill("Could not read the %1s", m_noun), failure ? *failure : *m_waitingFailure);
    } else if (!m_model->isLoaded()) {
        m_states->showLoading(fill("Reading the %1s", m_noun), m_waitingDetail);
    } else if (hasMore) {
        m_states->showEmpty(m_empty.icon, fill("No match among the newest %1s", m_noun),
                            "Older ones have not been searched yet.");
    } else {
        m_states->showEmpty(m_empty.icon, m_empty.title, m_empty.detail);
    }
}

void ListPanel::slideIfNearEdge() {
    if (!m_table->isVisible() || m_model->failure()) {
        return;
    }
    const QScrollBar* bar = m_table->verticalScrollBar();
    const int margin = bar->pageStep();
    if (bar->value() < margin && m_model->hasRowsAbove()) {
        m_model->slideUp();
    } else if (bar->maximum() - bar->value() < margin && !m_model->endsWithEmptyPage()) {
        m_model->slideDown();
    }
}

} // namespace chargeonce

#include "ui/reconcile/review_rows_view.h"

#include "models/items/review_lists.h"
#include "ui/lists/list_panel.h"
#include "ui/pages/page_parts.h"
#include "ui/reconcile/review_row_pane.h"
#include "ui/theme/icons.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"

namespace chargeonce {
namespace {

/// The entries that are always offered. A total that was opened follows them.
enum Scope : std::uint8_t { Exceptions, Unexplained, Everything, Opened };

} // namespace

ReviewRowsView::ReviewRowsView(ShopWatch& watch, Navigator& navigator)
    : m_filters(new QWidget), m_scope(makeChoice("Rows to show", "reviewScope")),
      m_search(makeSearchField("Reference, order or e-mail", "reviewSearch")),
      m_list(new ListPanel(watch.workers(), reviewColumns(), "row", theme::rowHeight + theme::wideGap)),
      m_pane(new ReviewRowPane(watch, navigator)),
      m_scopes{{.exceptionsOnly = true}, {.exceptionsOnly = true, .unexplainedOnly = true}, {}, {}} {
    m_scope->addItems({"Exceptions", "Not yet explained", "All rows"});
    m_scope->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_scope->setMaximumWidth(260);
    m_search->setFixedWidth(216);
    QHBoxLayout* filters = makeRow(m_filters);
    filters->addWidget(m_scope);
    filters->addWidget(m_search);
    makeColumn(this, 0)->addWidget(makeListAndDetail(m_list, 720, m_pane, 400));
    m_pane->clear();

    connect(m_scope, &QComboBox::currentIndexChanged, this, &ReviewRowsView::read);
    onSearch(m_search, [this] { read(); });
    connect(m_list->table(), &RecordTable::rowChosen, this, [this](const TableRow& row) {
        m_chosenKey = row.key;
        m_pane->showRow(std::any_cast<const ReviewRow&>(row.record));
    });
    const auto* model = qobject_cast<KeyedTableModel*>(m_list->table()->model());
    connect(model, &KeyedTableModel::updated, this, [this, model] {
        if (const QString key = std::exchange(m_keyToRestore, {}); model->rowOf(key)) {
            m_list->table()->choose(key);
        }
    });
    connect(m_list, &ListPanel::cameUpEmpty, m_pane, &ReviewRowPane::clear);
    connect(m_pane, &ReviewRowPane::reviewChanged, this, &ReviewRowsView::reviewChanged);
}

void ReviewRowsView::setReview(const Reconciliation& review) {
    const bool isSamePeriod = m_review && m_review->period == review.period;
    m_review = review;
    if (!isSamePeriod) {
        const QSignalBlocker silence(m_scope);
        m_scope->setCurrentIndex(review.exceptionCount() > 0 ? Exceptions : Everything);
        m_scope->removeItem(Opened);
        m_search->clear();
    }
    m_keyToRestore = isSamePeriod ? m_chosenKey : QString();
    read();
}

void ReviewRowsView::showRows(const QString& title, const RowFilter& filter) {
    const QSignalBlocker silence(m_scope);
    m_scopes[Opened] = filter;
    m_scope->removeItem(Opened);
    m_scope->addItem(m_review->totals.size() > 1 ? fill("%1, %2", title, filter.currency->code()) : title);
    m_scope->setCurrentIndex(Opened);
    m_search->clear();
    read();
}

void ReviewRowsView::search(const QString& text) {
    const QSignalBlocker silence(m_scope);
    m_scope->setCurrentIndex(Everything);
    m_search->setText(text);
    read();
}

void ReviewRowsView::read() {
    if (!m_review) {
        return;
    }
    RowFilter filter = m_scopes.at(static_cast<std::size_t>(m_scope->currentIndex()));
    filter.search = m_search->text().trimmed();
    if (!filter.search.isEmpty()) {
        m_list->setEmptyState(
            {theme::icon("search"), "No row matches", "Try All rows, or a shorter search."});
    } else if (filter.exceptionsOnly && m_review->notChecked.isEmpty()) {
        m_list->setEmptyState({theme::icon(Tone::Good),
                               filter.unexplainedOnly ? "Nothing is left to explain" : "No exceptions",
                               {}});
    } else {
        m_list->setEmptyState({theme::icon("orders"), "No such rows",
                               m_review->notChecked.isEmpty()
                                   ? ""
                                   : "Not everything could be checked. The summary says what."});
    }
    m_list->setReader(reviewReader(*m_review, filter));
}

} // namespace chargeonce

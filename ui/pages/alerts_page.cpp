#include "ui/pages/alerts_page.h"

#include "models/items/lists.h"
#include "models/replay/run_preview.h"
#include "ui/lists/list_panel.h"
#include "ui/lists/repair_bar.h"
#include "ui/pages/alert_pane.h"
#include "ui/pages/assurance_text.h"
#include "ui/pages/page_parts.h"
#include "ui/shell/navigator.h"
#include "ui/theme/icons.h"
#include "ui/widgets/enum_choice.h"
#include "ui/widgets/layouts.h"

#include <QCheckBox>

namespace chargeonce {

AlertsPage::AlertsPage(ShopWatch& watch, Navigator& navigator)
    : m_watch(watch), m_search(makeSearchField("Filter by order, reference or e-mail", "alertSearch")),
      m_state(makeChoice("State", "alertState")), m_kind(makeChoice("Kind", "alertKind")),
      m_severity(makeChoice("Severity", "alertSeverity")), m_owedOnly(new QCheckBox("Money owed")),
      m_list(new ListPanel(watch.workers(), alertColumns(), "alert", 54)),
      m_pane(new AlertPane(watch, navigator)) {
    m_state->addItems(labelsWithAll<AlertState>("Open alerts"));
    m_kind->addItems(labelsWithAll<FindingKind>("Every kind"));
    m_severity->addItems(labelsWithAll<Severity>("Every severity"));
    m_owedOnly->setObjectName("owedOnly");
    m_search->setFixedWidth(280);

    QVBoxLayout* page = makeColumn(this, 0);
    addPageHeading(page, "Alerts", "Worst first. An alert resolves itself once its cause is gone.");
    QHBoxLayout* filters = addFilterRow(page);
    filters->addWidget(m_search);
    for (QComboBox* choice : {m_state, m_kind, m_severity}) {
        filters->addWidget(choice);
        connect(choice, &QComboBox::currentIndexChanged, this, &AlertsPage::applyFilter);
    }
    filters->addSpacing(theme::tightGap);
    filters->addWidget(m_owedOnly);
    filters->addStretch();
    page->addWidget(makeListAndDetail(m_list, 460, m_pane, 686), 1);
    setFocusProxy(m_list->table());
    offerBulkRepair(m_list, navigator, [](const TableRow& row) {
        return repairedThrough(std::any_cast<const Alert&>(row.record).finding);
    });

    onSearch(m_search, [this] { applyFilter(); });
    connect(m_owedOnly, &QCheckBox::toggled, this, &AlertsPage::applyFilter);
    // An alert that leaves the list stays in the pane, where its new state can be read.
    connect(m_list->table(), &RecordTable::rowChosen, this,
            [this](const TableRow& row) { m_pane->showAlert(std::any_cast<const Alert&>(row.record).id); });
    connect(m_list, &ListPanel::cameUpEmpty, m_pane, &AlertPane::clear);
    connect(m_pane, &AlertPane::relatedChosen, this, [this](const Alert& alert) {
        m_list->table()->choose(alertKey(alert.id));
        m_pane->showAlert(alert.id);
    });
    connect(&watch, &ShopWatch::alertsChanged, m_list, &ListPanel::refresh);
    connect(&watch, &ShopWatch::statusChanged, this, &AlertsPage::explainEmptiness);
    applyFilter();
    connect(&navigator, &Navigator::alertsRequested, this, [this, &navigator](const AlertFilter& filter) {
        showOpen(filter);
        emit navigator.pageRequested(this);
    });
}

void AlertsPage::showOpen(const AlertFilter& filter) {
    m_search->setText(filter.search);
    m_state->setCurrentIndex(0);
    m_kind->setCurrentIndex(positionOf(filter.kind));
    m_severity->setCurrentIndex(positionOf(filter.severity));
    m_owedOnly->setChecked(filter.owedOnly);
    applyFilter();
}

AlertFilter AlertsPage::filter() const {
    AlertFilter result{.kind = valueAt<FindingKind>(m_kind->currentIndex()),
                       .severity = valueAt<Severity>(m_severity->currentIndex()),
                       .owedOnly = m_owedOnly->isChecked(),
                       .search = m_search->text().trimmed()};
    if (const auto state = valueAt<AlertState>(m_state->currentIndex())) {
        result.states = {*state};
    }
    return result;
}

void AlertsPage::applyFilter() {
    m_list->setReader(alertReader(filter()));
    explainEmptiness();
}

void AlertsPage::explainEmptiness() {
    const AlertFilter shown = filter();
    if (m_state->currentIndex() > 0 || shown.kind || shown.severity || shown.owedOnly ||
        !shown.search.isEmpty()) {
        const bool isComplete = m_watch.assurance() == Assurance::Complete;
        m_list->setEmptyState(
            {theme::icon("search"), "No alert matches these filters",
             isComplete ? "Widen them to see more." : "Not everything has been checked, though."});
    } else {
        const Reassurance words = reassuranceOf(m_watch);
        m_list->setEmptyState({theme::icon(words.tone), words.title, words.detail});
    }
}

} // namespace chargeonce

#include "ui/pages/webhooks_page.h"

#include "models/items/lists.h"
#include "ui/evidence/trail_pane.h"
#include "ui/lists/list_panel.h"
#include "ui/pages/page_parts.h"
#include "ui/theme/icons.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"

namespace chargeonce {

WebhooksPage::WebhooksPage(ShopWatch& watch, Navigator& navigator) {
    QLineEdit* search = makeSearchField("Event id, or the start of a reference", "webhookSearch");
    search->setFixedWidth(340);
    auto* list = new ListPanel(watch.workers(), markerColumns(), "webhook");
    auto* pane = new TrailPane(watch, navigator);

    QVBoxLayout* page = makeColumn(this, 0);
    addPageHeading(page, "Webhooks", "The events that the shop has recorded as processed, newest first.");
    QHBoxLayout* filters = addFilterRow(page);
    filters->addWidget(search);
    filters->addStretch();
    page->addWidget(makeListAndDetail(list, 800, pane, 346), 1);
    setFocusProxy(list->table());

    const auto applyFilter = [=] {
        const QString text = search->text().trimmed();
        list->setReader(markerReader(text));
        if (text.isEmpty()) {
            list->setEmptyState(
                {theme::icon("bolt"), "No webhooks to show",
                 "The shop has recorded none, or has no table for them. The overview says which "
                 "checks that leaves out."});
        } else {
            list->setEmptyState(
                {theme::icon("search"), "No webhook matches",
                 "If the charge was paid, its webhook may have been lost. Look it up with Ctrl+K."});
        }
    };
    onSearch(search, applyFilter);
    connect(list->table(), &RecordTable::rowChosen, pane, [pane](const TableRow& row) {
        const auto& marker = std::any_cast<const Marker&>(row.record);
        const QString title = marker.eventType.isEmpty() ? "Webhook" : marker.eventType;
        pane->showSubject({.title = title, .reference = marker.reference, .marker = marker});
    });
    connect(list, &ListPanel::cameUpEmpty, pane, &TrailPane::clear);
    followMirror(list, watch);
    applyFilter();
}

} // namespace chargeonce

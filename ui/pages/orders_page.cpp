#include "ui/pages/orders_page.h"

#include "models/items/lists.h"
#include "ui/evidence/trail_pane.h"
#include "ui/lists/list_panel.h"
#include "ui/lists/repair_bar.h"
#include "ui/pages/page_parts.h"
#include "ui/theme/icons.h"
#include "ui/widgets/enum_choice.h"
#include "ui/widgets/layouts.h"

namespace chargeonce {

OrdersPage::OrdersPage(ShopWatch& watch, Navigator& navigator) {
    QLineEdit* search = makeSearchField("Order id, or the start of a reference or e-mail", "orderSearch");
    search->setFixedWidth(340);
    auto* states = new Tabs(labelsWithAll<OrderState>("All"), "orderState");
    auto* list = new ListPanel(watch.workers(), orderColumns(), "order");
    auto* pane = new TrailPane(watch, navigator);

    QVBoxLayout* page = makeColumn(this, 0);
    addPageHeading(page, "Orders",
                   fill("The shop's “%1” table, and what is held under each reference.",
                        watch.profile().orders.table.name));
    QHBoxLayout* filters = addFilterRow(page);
    filters->addWidget(search);
    filters->addWidget(states);
    filters->addStretch();
    page->addWidget(makeListAndDetail(list, 800, pane, 346), 1);
    setFocusProxy(list->table());
    offerBulkRepair(list, navigator, [](const TableRow& row) {
        return std::vector{std::any_cast<const Order&>(row.record).reference};
    });

    const auto applyFilter = [=] {
        const OrderFilter filter{search->text().trimmed(), valueAt<OrderState>(states->current())};
        list->setReader(orderReader(filter));
        if (filter.search.isEmpty() && !filter.state) {
            list->setEmptyState(
                {theme::icon("orders"), "No orders yet", "They appear here as the shop takes them."});
        } else {
            list->setEmptyState({theme::icon("search"), "No order matches",
                                 "To search Paystack as well, look the customer up with Ctrl+K."});
        }
    };
    onSearch(search, applyFilter);
    connect(states, &Tabs::currentChanged, this, applyFilter);
    connect(list->table(), &RecordTable::rowChosen, pane, [pane](const TableRow& row) {
        const auto& order = std::any_cast<const Order&>(row.record);
        pane->showSubject({fill("Order %1", order.id), order.id, order.reference});
    });
    connect(list, &ListPanel::cameUpEmpty, pane, &TrailPane::clear);
    followMirror(list, watch);
    applyFilter();
}

} // namespace chargeonce

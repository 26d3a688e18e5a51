#include "ui/pages/webhooks_page.h"

#include "models/items/lists.h"
#include "ui/evidence/trail_pane.h"
#include "ui/lists/list_panel.h"
#include "ui/pages/event_pane.h"
#include "ui/pages/page_parts.h"
#include "ui/shell/navigator.h"
#include "ui/theme/icons.h"
#include "ui/widgets/enum_choice.h"
#include "ui/widgets/layouts.h"

#include <QStackedWidget>

namespace chargeonce {

namespace {

enum View { Inbox, Markers };

QWidget* makeInbox(ShopWatch& watch, Navigator& navigator) {
    QLineEdit* search = makeSearchField("Event, reference or event id", "inboxSearch");
    search->setFixedWidth(340);
    auto* states = new Tabs(labelsWithAll<WorkState>("All"), "inboxState");
    auto* list = new ListPanel(watch.workers(), inboxColumns(), "event");
    auto* pane = new EventPane(watch, navigator);

    auto* view = new QWidget;
    QVBoxLayout* column = makeColumn(view, 0);
    QHBoxLayout* filters = addFilterRow(column);
    filters->addWidget(search);
    filters->addWidget(states);
    filters->addStretch();
    column->addWidget(makeListAndDetail(list, 760, pane, 386), 1);
    view->setFocusProxy(list->table());

    const auto applyFilter = [=] {
        const InboxFilter filter{valueAt<WorkState>(states->current()), search->text().trimmed()};
        list->setReader(inboxReader(filter));
        if (filter.state || !filter.search.isEmpty()) {
            list->setEmptyState(
                {theme::icon("search"), "No event matches", "Try another state, or less of the text."});
        } else {
            list->setEmptyState({theme::icon("bolt"), "No webhook has reached the gateway",
                                 "Run chargeonce-cli serve, and set the webhook URL in Paystack's dashboard "
                                 "to its /webhooks/paystack."});
        }
    };
    onSearch(search, applyFilter);
    QObject::connect(states, &Tabs::currentChanged, view, applyFilter);
    QObject::connect(list->table(), &RecordTable::rowChosen, pane, [pane](const TableRow& row) {
        pane->showEventWithId(std::any_cast<const InboxEvent&>(row.record).id);
    });
    QObject::connect(list, &ListPanel::cameUpEmpty, pane, &EventPane::clear);
    QObject::connect(&navigator, &Navigator::inboxRequested, view, [=](const InboxFilter& filter) {
        search->setText(filter.search);
        states->setCurrent(positionOf(filter.state));
        applyFilter();
    });
    pollWhileShown(list);
    applyFilter();
    return view;
}

QWidget* makeMarkers(ShopWatch& watch, Navigator& navigator) {
    QLineEdit* search = makeSearchField("Event id, or the start of a reference", "webhookSearch");
    search->setFixedWidth(340);
    auto* list = new ListPanel(watch.workers(), markerColumns(), "webhook");
    auto* pane = new TrailPane(watch, navigator);

    auto* view = new QWidget;
    QVBoxLayout* column = makeColumn(view, 0);
    QHBoxLayout* filters = addFilterRow(column);
    filters->addWidget(search);
    filters->addStretch();
    column->addWidget(makeListAndDetail(list, 800, pane, 346), 1);
    view->setFocusProxy(list->table());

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
    QObject::connect(list->table(), &RecordTable::rowChosen, pane, [pane](const TableRow& row) {
        const auto& marker = std::any_cast<const Marker&>(row.record);
        const QString title = marker.eventType.isEmpty() ? "Webhook" : marker.eventType;
        pane->showSubject({.title = title, .reference = marker.reference, .marker = marker});
    });
    QObject::connect(list, &ListPanel::cameUpEmpty, pane, &TrailPane::clear);
    followMirror(list, watch);
    applyFilter();
    return view;
}

} // namespace

WebhooksPage::WebhooksPage(ShopWatch& watch, Navigator& navigator) {
    auto* views = new Tabs({"Gateway inbox", "Processed by the shop"}, "webhooksView");
    auto* stack = new QStackedWidget;
    stack->addWidget(makeInbox(watch, navigator));
    stack->addWidget(makeMarkers(watch, navigator));
    QVBoxLayout* page = makeColumn(this, 0);
    addPageHeading(page, "Webhooks", "What Paystack told the shop, and what came of it.")->addWidget(views);
    page->addWidget(stack, 1);

    const auto showView = [=, this] {
        stack->setCurrentIndex(views->current());
        setFocusProxy(stack->currentWidget());
    };
    views->setCurrent(watch.profile().gateway.upstream.isEmpty() ? Markers : Inbox);
    connect(views, &Tabs::currentChanged, this, showView);
    connect(&navigator, &Navigator::inboxRequested, this, [this, views, &navigator] {
        views->setCurrent(Inbox);
        emit navigator.pageRequested(this);
    });
    showView();
}

} // namespace chargeonce

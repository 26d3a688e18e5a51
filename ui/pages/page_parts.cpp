#include "ui/pages/page_parts.h"

#include "ui/lists/list_panel.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QLineEdit>
#include <QSplitter>

namespace chargeonce {

QHBoxLayout* addPageHeading(QVBoxLayout* page, const QString& title, const QString& subtitle) {
    QHBoxLayout* row = makeRow();
    row->setContentsMargins(theme::pageMargin, theme::padding, theme::pageMargin, theme::wideGap);
    QVBoxLayout* words = makeColumn(nullptr, 2);
    words->addWidget(makeLabel(title, TextStyle::Title));
    words->addWidget(makeElidedLabel(subtitle, TextStyle::Muted));
    row->addLayout(words, 1);
    page->addLayout(row);
    return row;
}

QHBoxLayout* addFilterRow(QVBoxLayout* page) {
    QHBoxLayout* row = makeRow();
    row->setObjectName(filterRowName);
    row->setContentsMargins(theme::pageMargin, 0, theme::pageMargin, theme::wideGap);
    page->addLayout(row);
    return row;
}

QWidget* makeListAndDetail(QWidget* list, int listWidth, QWidget* detail, int detailWidth) {
    auto* splitter = new QSplitter;
    splitter->setHandleWidth(1);
    splitter->setChildrenCollapsible(false);
    for (const auto& [side, width] : {std::pair(list, listWidth), std::pair(detail, detailWidth)}) {
        side->setMinimumWidth(width * 3 / 4);
        splitter->addWidget(side);
    }
    splitter->setSizes({listWidth, detailWidth});

    auto* whole = new QWidget;
    QVBoxLayout* column = makeColumn(whole, 0);
    column->addWidget(makeDivider());
    column->addWidget(splitter, 1);
    return whole;
}

void onSearch(QLineEdit* field, const std::function<void()>& search) {
    auto* pause = new QTimer(field);
    pause->setSingleShot(true);
    pause->setInterval(200ms);
    field->setMaxLength(255);
    QObject::connect(pause, &QTimer::timeout, field, search);
    QObject::connect(field, &QLineEdit::textEdited, pause, qOverload<>(&QTimer::start));
    QObject::connect(field, &QLineEdit::returnPressed, pause, [pause, search] {
        pause->stop();
        search();
    });
}

void pollWhileShown(ListPanel* list, std::chrono::milliseconds interval) {
    auto* clock = new QTimer(list);
    QObject::connect(clock, &QTimer::timeout, list, &ListPanel::refresh);
    clock->start(interval);
}

void followMirror(ListPanel* list, ShopWatch& watch) {
    QObject::connect(&watch, &ShopWatch::recordsChanged, list, &ListPanel::refresh);
    QObject::connect(&watch, &ShopWatch::statusChanged, list, [list, &watch] {
        list->setWaitingState(watch.health().shop.activity, watch.health().shop.failure);
    });
    QObject::connect(list, &ListPanel::retryRequested, &watch, &ShopWatch::refresh);
}

} // namespace chargeonce

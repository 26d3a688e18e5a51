#include "ui/widgets/tab_scope.h"

#include <QApplication>
#include <QLayout>
#include <QScrollArea>
#include <QScrollBar>
#include <QSplitter>

#include <algorithm>

namespace chargeonce {
namespace {

QWidgetList widgetsIn(const QLayout* layout) {
    QWidgetList widgets;
    for (int position = 0; layout != nullptr && position < layout->count(); ++position) {
        QLayoutItem* item = layout->itemAt(position);
        widgets += item->widget() != nullptr ? QWidgetList{item->widget()} : widgetsIn(item->layout());
    }
    return widgets;
}

/// `parent` and all that shows inside it, in the order of the layouts.
QWidgetList inReadingOrder(QWidget* parent) {
    const QWidgetList laidOut = widgetsIn(parent->layout());
    QWidgetList children = parent->findChildren<QWidget*>(Qt::FindDirectChildrenOnly);
    const auto* splitter = qobject_cast<const QSplitter*>(parent);
    std::ranges::stable_sort(children, {}, [&](QWidget* child) -> qsizetype {
        return splitter != nullptr ? splitter->indexOf(child) : laidOut.indexOf(child);
    });
    QWidgetList widgets{parent};
    for (QWidget* child : children) {
        if (child->isVisible() && !child->isWindow()) {
            widgets += inReadingOrder(child);
        }
    }
    return widgets;
}

bool isTabStop(const QWidget* widget) {
    const auto* area = qobject_cast<const QScrollArea*>(widget);
    return widget->isEnabled() && (widget->focusPolicy() & Qt::TabFocus) != 0 &&
           widget->focusProxy() == nullptr && (area == nullptr || area->verticalScrollBar()->maximum() > 0);
}

void tabTo(QWidget* widget, Qt::FocusReason reason) {
    widget->setFocus(reason);
    for (QWidget* outer = widget->parentWidget(); outer != nullptr; outer = outer->parentWidget()) {
        if (auto* area = qobject_cast<QScrollArea*>(outer)) {
            area->ensureWidgetVisible(widget);
        }
    }
    // A scroll area draws no focus of its own.
    if (qobject_cast<QScrollArea*>(widget) != nullptr) {
        auto* ring = new QFrame(widget);
        ring->setProperty("role", "focusRing");
        ring->setAttribute(Qt::WA_TransparentForMouseEvents);
        ring->setGeometry(widget->rect());
        ring->show();
        QObject::connect(qApp, &QApplication::focusChanged, ring, &QObject::deleteLater);
    }
}

} // namespace

bool TabScope::focusNextPrevChild(bool isForward) {
    QWidgetList widgets = inReadingOrder(this);
    if (!isForward) {
        std::ranges::reverse(widgets);
    }
    std::ranges::rotate(widgets, widgets.begin() + (widgets.indexOf(focusWidget()) + 1));
    const auto next = std::ranges::find_if(widgets, isTabStop);
    if (next == widgets.end()) {
        return false;
    }
    tabTo(*next, isForward ? Qt::TabFocusReason : Qt::BacktabFocusReason);
    return true;
}

} // namespace chargeonce

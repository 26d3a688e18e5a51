#include "ui/widgets/detail_pane.h"

#include "ui/widgets/layouts.h"
#include "ui/widgets/state_view.h"

#include <QApplication>
#include <QScrollArea>
#include <QScrollBar>
#include <QTimer>

namespace chargeonce {

DetailPane::DetailPane(const QString& accessibleName, int margin)
    : m_column(makeColumn(nullptr, theme::padding)) {
    auto* content = new QWidget;
    QVBoxLayout* outer = makeColumn(content, 0, margin);
    outer->addLayout(m_column);
    outer->addStretch(1);
    m_scroll = makeScrollArea(content);
    m_scroll->setAccessibleName(accessibleName);
    m_states = new StateView(m_scroll);
    makeColumn(this, 0)->addWidget(m_states, 1);
    m_states->showEmpty({}, {});
}

void DetailPane::stepAside() {
    m_states->showEmpty({}, {});
    hide();
}

QVBoxLayout* DetailPane::rebuild() {
    // Left alone, the focus would move to whichever button came next, under the person's Space key.
    if (m_scroll->isAncestorOf(QApplication::focusWidget())) {
        m_scroll->setFocus();
    }
    // New widgets are measured only on the next turn. Until then the old height holds the scroll position.
    QWidget* content = m_scroll->widget();
    content->setMinimumHeight(content->height());
    QTimer::singleShot(std::chrono::milliseconds(1), content, [this, content] {
        content->setMinimumHeight(0);
        if (std::exchange(m_showsEndNext, false)) {
            QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
            m_scroll->verticalScrollBar()->triggerAction(QScrollBar::SliderToMaximum);
        }
    });
    clearLayout(m_column);
    m_states->showContent();
    return m_column;
}

void DetailPane::addAbove(QLayout* layout) {
    static_cast<QVBoxLayout*>(this->layout())->insertLayout(0, layout);
}

void DetailPane::scrollToTop() {
    m_showsEndNext = false;
    m_scroll->verticalScrollBar()->setValue(0);
}

} // namespace chargeonce

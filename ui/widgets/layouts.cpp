#include "ui/widgets/layouts.h"

#include "ui/widgets/labels.h"

#include <QScrollArea>

namespace chargeonce {
namespace {

template <class Layout>
Layout* makeBox(QWidget* parent, int spacing, int margin) {
    auto* layout = new Layout(parent);
    layout->setSpacing(spacing);
    layout->setContentsMargins(margin, margin, margin, margin);
    return layout;
}

} // namespace

QVBoxLayout* makeColumn(QWidget* parent, int spacing, int margin) {
    return makeBox<QVBoxLayout>(parent, spacing, margin);
}

QHBoxLayout* makeRow(QWidget* parent, int spacing, int margin) {
    return makeBox<QHBoxLayout>(parent, spacing, margin);
}

void clearLayout(QLayout* layout) {
    while (const std::unique_ptr<QLayoutItem> item{layout->takeAt(0)}) {
        if (QWidget* widget = item->widget()) {
            widget->hide();
            widget->deleteLater();
        } else if (item->layout()) {
            clearLayout(item->layout());
        }
    }
}

QFrame* makeDivider(Qt::Orientation orientation) {
    auto* divider = new QFrame;
    divider->setProperty("role", "divider");
    if (orientation == Qt::Horizontal) {
        divider->setFixedHeight(1);
    } else {
        divider->setFixedWidth(1);
    }
    return divider;
}

QFrame* makeCanvas() {
    auto* canvas = new QFrame;
    canvas->setProperty("role", "canvas");
    return canvas;
}

QScrollArea* makeScrollArea(QWidget* content) {
    auto* area = new QScrollArea;
    area->setWidget(content);
    area->setWidgetResizable(true);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    content->setAutoFillBackground(false);
    return area;
}

Card::Card(const QString& title)
    : m_body(makeColumn(this, theme::wideGap, theme::padding)), m_heading(makeRow()) {
    setProperty("role", "card");
    setAccessibleName(title);
    m_body->addLayout(m_heading);
    if (!title.isEmpty()) {
        m_heading->addWidget(makeElidedLabel(title, TextStyle::Heading), 1);
    }
}

} // namespace chargeonce

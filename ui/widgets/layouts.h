#pragma once

#include "ui/theme/theme.h"

#include <QBoxLayout>
#include <QFrame>

class QScrollArea;

namespace chargeonce {

/// Both have no margins unless given one, and become the layout of `parent` if there is one.
QVBoxLayout* makeColumn(QWidget* parent = nullptr, int spacing = theme::gap, int margin = 0);
QHBoxLayout* makeRow(QWidget* parent = nullptr, int spacing = theme::gap, int margin = 0);
/// Removes everything in a layout. Safe from a slot of one of its own widgets.
void clearLayout(QLayout* layout);

QFrame* makeDivider(Qt::Orientation orientation = Qt::Horizontal);
/// A frame with the tinted background that cards sit on.
QFrame* makeCanvas();
/// Scrolls `content` up and down, never sideways.
QScrollArea* makeScrollArea(QWidget* content);

/// A bordered group, with a heading if it has a title.
class Card : public QFrame {
public:
    explicit Card(const QString& title = {});

    QVBoxLayout* body() const { return m_body; }
    /// Puts a widget at the right of the heading.
    void addToHeading(QWidget* widget) { m_heading->addWidget(widget); }

private:
    QVBoxLayout* m_body;
    QHBoxLayout* m_heading;
};

} // namespace chargeonce

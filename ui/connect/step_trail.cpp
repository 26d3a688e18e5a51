#include "ui/connect/step_trail.h"

#include "models/core/text.h"
#include "ui/theme/icons.h"

#include <QPainter>

namespace chargeonce {
namespace {

constexpr int markSize = 22;
constexpr int linkWidth = 44;

int stepWidth(const QString& label) {
    return markSize + theme::gap + QFontMetrics(theme::font(TextStyle::Strong)).horizontalAdvance(label);
}

} // namespace

void StepTrail::addStep(const QString& label) {
    m_labels.append(label);
    updateGeometry();
}

void StepTrail::setCurrent(int index) {
    m_current = index;
    setAccessibleName(fill("Step %1 of %2: %3", index + 1, m_labels.size(), m_labels.at(index)));
    update();
}

QSize StepTrail::sizeHint() const {
    int total = 2 - linkWidth;
    for (const QString& label : m_labels) {
        total += stepWidth(label) + linkWidth;
    }
    return {total, markSize + 2};
}

void StepTrail::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(theme::font(TextStyle::Strong));
    QRect mark(1, (height() - markSize) / 2, markSize, markSize);
    for (int step = 0; step < m_labels.size(); ++step) {
        const bool isCurrent = step == m_current;
        if (step > 0) {
            painter.fillRect(mark.left() - linkWidth + theme::wideGap, mark.center().y(),
                             linkWidth - 2 * theme::wideGap, 1, theme::color(Color::StrongBorder));
        }
        painter.setPen(Qt::NoPen);
        painter.setBrush(isCurrent ? theme::color(Color::AccentFill)
                                   : theme::wash(step < m_current ? Tone::Good : Tone::Neutral));
        painter.drawEllipse(mark);
        if (step < m_current) {
            theme::icon("check", Tone::Good).paint(&painter, mark.adjusted(4, 4, -4, -4));
        } else {
            painter.setPen(theme::color(isCurrent ? Color::OnAccent : Color::Muted));
            painter.drawText(mark, Qt::AlignCenter, toText(step + 1));
        }
        painter.setPen(theme::color(isCurrent ? Color::Text : Color::Muted));
        painter.drawText(mark.translated(markSize + theme::gap, 0), Qt::AlignVCenter | Qt::TextDontClip,
                         m_labels[step]);
        mark.translate(stepWidth(m_labels[step]) + linkWidth, 0);
    }
}

} // namespace chargeonce

#include "ui/widgets/badge.h"

#include "ui/theme/icons.h"

#include <QPainter>

namespace chargeonce {
namespace {

constexpr int badgeHeight = 20;
constexpr int glyphSize = 12;
constexpr int inset = 6;
constexpr int textLeft = inset + glyphSize + theme::tightGap;

QFont badgeFont() {
    QFont font = theme::font(TextStyle::Caption);
    font.setWeight(QFont::Medium);
    return font;
}

} // namespace

Badge::Badge(const QString& text, Tone tone) {
    setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    setState(text, tone);
}

void Badge::setState(const QString& text, Tone tone) {
    m_text = text;
    m_tone = tone;
    setAccessibleName(text);
    updateGeometry();
    update();
}

QSize Badge::sizeFor(const QString& text) {
    return {textLeft + QFontMetrics(badgeFont()).horizontalAdvance(text) + inset + 2, badgeHeight};
}

void Badge::paint(QPainter& painter, const QRect& rect, const QString& text, Tone tone) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme::wash(tone));
    painter.drawRoundedRect(rect, theme::tightGap, theme::tightGap);
    const int glyphTop = rect.top() + (rect.height() - glyphSize) / 2;
    theme::icon(tone).paint(&painter, rect.left() + inset, glyphTop, glyphSize, glyphSize);

    const QRect textRect = rect.adjusted(textLeft, 0, -inset, 0);
    painter.setFont(badgeFont());
    painter.setPen(theme::ink(tone));
    painter.drawText(textRect, Qt::AlignVCenter | Qt::TextSingleLine,
                     painter.fontMetrics().elidedText(text, Qt::ElideRight, textRect.width()));
    painter.restore();
}

void Badge::paintEvent(QPaintEvent* /*event*/) {
    if (!m_text.isEmpty()) {
        QPainter painter(this);
        paint(painter, rect(), m_text, m_tone);
    }
}

} // namespace chargeonce

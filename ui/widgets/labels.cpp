#include "ui/widgets/labels.h"

#include <QPainter>
#include <QStyle>

namespace chargeonce {
namespace {

class ElidedLabel : public QLabel {
public:
    QSize minimumSizeHint() const override { return {0, fontMetrics().height()}; }
    QSize sizeHint() const override {
        return {fontMetrics().horizontalAdvance(text()) + 2, fontMetrics().height()};
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setPen(palette().color(foregroundRole()));
        painter.drawText(rect(), static_cast<int>(alignment()) | Qt::TextSingleLine,
                         fontMetrics().elidedText(text(), Qt::ElideRight, width()));
    }
};

QLabel* styled(QLabel* label, const QString& text, TextStyle style) {
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    label->setFont(theme::font(style));
    label->setProperty("muted", style == TextStyle::Muted || style == TextStyle::Caption);
    return label;
}

} // namespace

QLabel* makeLabel(const QString& text, TextStyle style) {
    return styled(new QLabel, text, style);
}

QLabel* makeParagraph(const QString& text, TextStyle style) {
    QLabel* label = makeLabel(text, style);
    label->setWordWrap(true);
    label->setMinimumWidth(1);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return label;
}

QLabel* makeElidedLabel(const QString& text, TextStyle style) {
    return styled(new ElidedLabel, text, style);
}

void setTone(QWidget* widget, Tone tone) {
    if (widget->property("tone") != codeOf(tone)) {
        widget->setProperty("tone", codeOf(tone));
        widget->style()->unpolish(widget);
        widget->style()->polish(widget);
    }
}

QString plainToolTip(const QString& text) {
    return text.isEmpty() ? text : "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

Glyph::Glyph(QIcon icon, int size) : m_icon(std::move(icon)) {
    setFixedSize(size, size);
}

void Glyph::setIcon(const QIcon& icon) {
    m_icon = icon;
    update();
}

void Glyph::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    m_icon.paint(&painter, rect());
}

} // namespace chargeonce

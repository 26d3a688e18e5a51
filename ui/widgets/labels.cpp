#include "ui/widgets/labels.h"

#include <QPainter>
#include <QStyle>
#include <QTextDocument>

namespace chargeonce {
namespace {

class ElidedLabel : public QLabel {
public:
    explicit ElidedLabel(Qt::TextElideMode cut) : m_cut(cut) {}

    QSize minimumSizeHint() const override { return {0, fontMetrics().height()}; }
    QSize sizeHint() const override {
        return {fontMetrics().horizontalAdvance(text()) + 2, fontMetrics().height()};
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setPen(palette().color(foregroundRole()));
        painter.drawText(rect(), static_cast<int>(alignment()) | Qt::TextSingleLine,
                         fontMetrics().elidedText(text(), m_cut, width()));
    }

private:
    Qt::TextElideMode m_cut;
};

/// Breaks a word that is wider than the line, such as a long reference, where a plain label would clip it.
class Paragraph : public QLabel {
public:
    int heightForWidth(int width) const override {
        const int height = QLabel::heightForWidth(width);
        return startBreakingWords() ? QLabel::heightForWidth(width) : height;
    }

protected:
    void paintEvent(QPaintEvent* event) override {
        QLabel::paintEvent(event);
        if (startBreakingWords()) {
            update();
        }
    }

private:
    /// A label resets its document's wrapping whenever it lays out a new text.
    bool startBreakingWords() const {
        auto* document = findChild<QTextDocument*>();
        if (document == nullptr || document->defaultTextOption().wrapMode() != QTextOption::WordWrap) {
            return false;
        }
        QTextOption option = document->defaultTextOption();
        option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
        document->setDefaultTextOption(option);
        return true;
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
    QLabel* label = styled(new Paragraph, text, style);
    label->setWordWrap(true);
    label->setMinimumWidth(1);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return label;
}

QLabel* makeElidedLabel(const QString& text, TextStyle style) {
    // Two references for one order often differ only in their last characters.
    return styled(new ElidedLabel(style == TextStyle::Mono ? Qt::ElideMiddle : Qt::ElideRight), text, style);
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

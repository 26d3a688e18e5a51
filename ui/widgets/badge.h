#pragma once

#include "ui/theme/theme.h"

#include <QWidget>

namespace chargeonce {

/// A state as a word, an icon and a colour.
class Badge : public QWidget {
    Q_OBJECT

public:
    explicit Badge(const QString& text = {}, Tone tone = Tone::Neutral);

    void setState(const QString& text, Tone tone);
    const QString& text() const { return m_text; }
    QSize sizeHint() const override { return sizeFor(m_text); }

    /// For delegates, which paint the same badge without a widget.
    static QSize sizeFor(const QString& text);
    static void paint(QPainter& painter, const QRect& rect, const QString& text, Tone tone);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QString m_text;
    Tone m_tone = Tone::Neutral;
};

} // namespace chargeonce

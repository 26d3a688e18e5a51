#pragma once

#include "ui/theme/theme.h"

#include <QIcon>
#include <QLabel>

namespace chargeonce {

/// Every label shows plain text, so that nothing from a shop or Paystack is read as HTML.
/// This one stays on one line and takes the width it needs.
QLabel* makeLabel(const QString& text, TextStyle style = TextStyle::Body);
/// Wraps, can be selected, and never widens its layout.
QLabel* makeParagraph(const QString& text, TextStyle style = TextStyle::Body);
/// One line, cut with an ellipsis when there is no room.
QLabel* makeElidedLabel(const QString& text, TextStyle style = TextStyle::Body);

/// Colours a label or a banner.
void setTone(QWidget* widget, Tone tone);
/// Tooltips read HTML; this gives one that shows `text` as it is.
QString plainToolTip(const QString& text);

/// An icon on its own.
class Glyph : public QWidget {
public:
    explicit Glyph(QIcon icon = {}, int size = theme::iconSize);
    void setIcon(const QIcon& icon);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QIcon m_icon;
};

} // namespace chargeonce

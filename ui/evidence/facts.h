#pragma once

#include "models/domain/order.h"
#include "models/items/table_row.h"
#include "ui/theme/theme.h"

#include <QWidget>

class QGridLayout;
class QBoxLayout;

namespace chargeonce {

/// Labels with their values beside them. A blank value leaves its line out.
class Facts : public QWidget {
public:
    explicit Facts(const QTimeZone& zone);

    void add(const QString& label, const CellValue& value, TextStyle style = TextStyle::Body);

private:
    QTimeZone m_zone;
    QGridLayout* m_grid;
};

/// A value as a badge or as selectable text; a dash if it is blank.
QWidget* makeValue(const CellValue& value, const QTimeZone& zone, TextStyle style = TextStyle::Body);
/// A small heading above its content.
QWidget* makeSection(const QString& title, QWidget* content);
/// Sentences, each beside the tone's icon.
QWidget* makeNotes(const QStringList& sentences, Tone tone);
/// "12 · Fulfilled · ₦5,000.00".
QString orderSummary(const Order& order);
Facts* makeOrderFacts(const Order& order, const QTimeZone& zone);
/// Read-only text in a fixed font, as tall as it needs up to a screenful.
QWidget* makeCodeView(const QString& text, const QString& accessibleName, const QString& name);

} // namespace chargeonce

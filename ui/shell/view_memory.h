#pragma once

#include <QWidget>

namespace chargeonce {

// A shop's splitters, column widths and filters, from one opening to the next. Searches are not kept: they
// name customers.

void saveView(const QWidget& page, const QString& shop);
void restoreView(const QWidget& page, const QString& shop);

} // namespace chargeonce

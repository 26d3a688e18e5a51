#pragma once

#include "models/shop/shop_layout.h"

namespace chargeonce {

/// Streams `cells` of every row that meets the condition, however large the table is. The first cell is the
/// key.
void readWholeTable(Connection& connection, const ShopTable& table, const QString& cells,
                    const RowHandler& onRow, const QString& condition = "1 = 1", const Values& values = {});

} // namespace chargeonce

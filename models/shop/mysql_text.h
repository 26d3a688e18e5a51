#pragma once

#include "models/shop/shop_layout.h"

namespace chargeonce {

/// The column, fit to be compared with any text. MySQL refuses a text that the column's character set, such
/// as latin1, cannot hold. No index serves it there, so use it only where the text may not be ASCII.
inline QString asUnicode(const ShopColumn& column) {
    return column.dialect == Dialect::MySql ? fill("CONVERT(%1 USING utf8mb4)", column.quoted)
                                            : column.quoted;
}

} // namespace chargeonce

#pragma once

#include "models/shop/shop_layout.h"

// A SQLite shop with a rollback journal cannot commit while it is being read. So where one statement would
// read a whole table, these read it in short ranges of its key, and let go of the lock after each.
namespace chargeonce {

/// Streams `cells` of every row that meets the condition, in no particular order.
void readRows(Connection& connection, const ShopTable& table, const QString& cells, const RowHandler& onRow,
              const QString& condition = "1 = 1", const Values& values = {});

/// Streams `cells` of the `limit` rows that meet the condition and are highest in `column`, highest first.
void readHighestRows(Connection& connection, const ShopTable& table, const QString& cells,
                     const ShopColumn& column, int limit, const RowHandler& onRow,
                     const QString& condition = "1 = 1", const Values& values = {});

std::int64_t countRows(Connection& connection, const ShopTable& table);

} // namespace chargeonce

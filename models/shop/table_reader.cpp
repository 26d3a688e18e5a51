#include "models/shop/table_reader.h"

namespace chargeonce {

void readWholeTable(Connection& connection, const ShopTable& table, const QString& cells,
                    const RowHandler& onRow, const QString& condition, const Values& values) {
    connection.query(fill("SELECT %1 FROM %2 WHERE %3", cells, table.quoted, condition), values, onRow);
}

} // namespace chargeonce

#pragma once

#include "models/core/ids.h"
#include "models/items/table_row.h"

class QTableView;
class QWidget;

namespace chargeonce {

class ListPanel;
class Navigator;

std::vector<TableRow> selectedRowsOf(const QTableView& table);

/// Adds a strip under the list that offers to repair its selected rows, once there are two or more.
void offerBulkRepair(ListPanel* list, Navigator& navigator,
                     const std::function<std::vector<Reference>(const TableRow&)>& referencesOf);

} // namespace chargeonce

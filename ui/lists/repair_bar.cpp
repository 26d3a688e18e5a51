#include "ui/lists/repair_bar.h"

#include "models/core/collections.h"
#include "ui/lists/list_panel.h"
#include "ui/shell/navigator.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/controls.h"

#include <QLayout>

namespace chargeonce {

std::vector<TableRow> selectedRowsOf(const QTableView& table) {
    const auto* model = static_cast<const KeyedTableModel*>(table.model());
    return pluck(distinct(pluck(table.selectionModel()->selectedRows(), &QModelIndex::row)),
                 [model](int row) { return model->rowAt(row); });
}

void offerBulkRepair(ListPanel* list, Navigator& navigator,
                     const std::function<std::vector<Reference>(const TableRow&)>& referencesOf) {
    auto* bar = new Banner("repairBar");
    bar->makeEdgeToEdge();
    list->layout()->addWidget(bar);
    const auto references = [list, referencesOf] {
        std::vector<Reference> all;
        for (const TableRow& row : selectedRowsOf(*list->table())) {
            append(all, referencesOf(row));
        }
        return filtered(std::move(all), std::not_fn(&Reference::isEmpty));
    };
    for (const auto& [kind, label] :
         {std::pair(RepairKind::Replay, "Replay…"), std::pair(RepairKind::Rerun, "Re-run…")}) {
        QPushButton* button = makeButton(label, codeOf(kind) + "Selected");
        button->setAccessibleName(labelOf(kind) + " for the selected rows");
        QObject::connect(button, &QPushButton::clicked, &navigator, [&navigator, references, action = kind] {
            emit navigator.bulkRepairRequested(action, references());
        });
        bar->addButton(button);
    }
    QObject::connect(list->table()->selectionModel(), &QItemSelectionModel::selectionChanged, bar,
                     [bar, list, references] {
                         const auto count = list->table()->selectionModel()->selectedRows().size();
                         if (count > 1 && !references().empty()) {
                             bar->showMessage(Tone::Info, fill("%1 selected", groupedText(count)));
                         } else {
                             bar->hide();
                         }
                     });
}

} // namespace chargeonce

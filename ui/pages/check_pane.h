#pragma once

#include "models/checks/check.h"
#include "models/items/table_row.h"
#include "ui/widgets/detail_pane.h"

namespace chargeonce {

/// A check's steps: before it runs as a preview, and afterwards with what each found.
class CheckPane : public DetailPane {
    Q_OBJECT

public:
    CheckPane();

    void showPlan(CheckKind kind);
    void showRunning(CheckKind kind, const QString& activity);
    void showReport(const CheckReport& report, const QTimeZone& zone);
    void showLiveRefusal();

signals:
    void saveRequested();
    void exportRequested();
};

/// A report's steps as a list, for an export.
std::vector<TableColumn> stepColumns();
std::vector<TableRow> stepRows(const CheckReport& report);

} // namespace chargeonce

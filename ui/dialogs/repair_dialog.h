#pragma once

#include "models/domain/repair.h"
#include "models/fulfillment/repair_kind.h"
#include "ui/dialogs/change_dialog.h"

namespace chargeonce {

/// Previews a re-run or a replay, asks for a reason, makes it once and shows what was read back.
class RepairDialog : public ChangeDialog {
public:
    RepairDialog(ShopWatch& watch, RepairKind kind, Reference reference, QWidget* parent);

private:
    void confirm(const QString& reason) override;
    void showPreview(const Result<RepairReport>& preview);
    void showResult(const Result<RepairReport>& result);
    void showReport(const RepairReport& report, const QString& stepsTitle);

    RepairKind m_kind;
    Reference m_reference;
    QLineEdit* m_typedReference = nullptr;
};

} // namespace chargeonce

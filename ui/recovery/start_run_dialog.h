#pragma once

#include "models/replay/run_preview.h"
#include "ui/dialogs/change_dialog.h"

namespace chargeonce {

/// Asks for the reason, and stores a preview as a run.
class StartRunDialog : public ChangeDialog {
    Q_OBJECT

public:
    StartRunDialog(ShopWatch& watch, std::shared_ptr<const RunPreview> preview, QWidget* parent);

signals:
    void created(chargeonce::RunId id);

private:
    void confirm(const QString& reason) override;

    std::shared_ptr<const RunPreview> m_preview;
};

} // namespace chargeonce

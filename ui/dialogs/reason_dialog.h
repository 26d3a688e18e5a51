#pragma once

#include "ui/dialogs/change_dialog.h"

namespace chargeonce {

/// Asks for the reason behind a change that needs no preview, and makes it.
class ReasonDialog : public ChangeDialog {
public:
    using Change = std::function<void(Session&, const QString& reason)>;

    ReasonDialog(ShopWatch& watch, const QString& action, const QString& verdict, const QString& effect,
                 Change change, QWidget* parent);

private:
    void confirm(const QString& reason) override;

    Change m_change;
};

} // namespace chargeonce

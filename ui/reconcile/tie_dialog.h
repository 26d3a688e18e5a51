#pragma once

#include "models/reconcile/review_row.h"
#include "ui/dialogs/change_dialog.h"

namespace chargeonce {

/// Asks which order a stray payment belongs to, says what would follow, and ties the two.
class TieDialog : public ChangeDialog {
public:
    TieDialog(ShopWatch& watch, ReviewRow payment, QWidget* parent);

private:
    void preview();
    void confirm(const QString& reason) override;

    ReviewRow m_payment;
    QLineEdit* m_order;
    QPushButton* m_find;
    OrderId m_previewed;
    LatestJob m_preview;
};

} // namespace chargeonce

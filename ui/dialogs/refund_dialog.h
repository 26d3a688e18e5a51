#pragma once

#include "models/refund/refund.h"
#include "ui/dialogs/change_dialog.h"

namespace chargeonce {

class Navigator;

/// Previews a refund, asks for what must be typed, makes it once and leads on to the customer's reply.
class RefundDialog : public ChangeDialog {
public:
    RefundDialog(ShopWatch& watch, Navigator& navigator, Reference reference, QWidget* parent);

private:
    void confirm(const QString& reason) override;
    void showPreview(const Result<RefundReport>& preview);
    void showResult(const Result<RefundReport>& result);
    void showReport(const RefundReport& report);
    void offerReply();

    Navigator& m_navigator;
    Reference m_reference;
    Money m_previewed;
    QLineEdit* m_typedAmount = nullptr;
    QLineEdit* m_typedReference = nullptr;
};

} // namespace chargeonce

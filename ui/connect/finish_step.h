#pragma once

#include "ui/connect/connect_step.h"

class QCheckBox;

namespace chargeonce {

/// Names the shop, says what may be changed in it, and saves the profile and its secrets.
class FinishStep : public ConnectStep {
public:
    explicit FinishStep(ConnectDraft& draft);

    void enter() override;
    void submit() override;

private:
    void saveDraft();

    QLineEdit* m_name = makeField("Name", "shopName");
    QLineEdit* m_endpoint =
        makeField("Webhook endpoint", "webhookEndpoint", "https://shop.example/webhooks/paystack");
    QComboBox* m_zone;
    QCheckBox* m_writable;
    QCheckBox* m_statusOnly;
    Banner* m_secretsNote = new Banner("secretsNote");
    bool m_isStoring = false;
    bool m_hasKeychainFailed = false;
};

} // namespace chargeonce

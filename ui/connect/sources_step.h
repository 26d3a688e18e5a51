#pragma once

#include "ui/connect/connect_step.h"

class QCheckBox;

namespace chargeonce {

/// Takes the database's URL and Paystack's key, and tests each by itself.
class SourcesStep : public ConnectStep {
public:
    explicit SourcesStep(ConnectDraft& draft);

    void enter() override;
    void submit() override;
    void leave() override;

private:
    struct Check {
        Banner* result;
        LatestJob job;
        bool hasPassed = false;
    };

    Card* makeDatabaseCard();
    Card* makePaystackCard();
    void watch(QLineEdit* field, Check& check);
    /// Moves a password from the URL to its own field, where it is hidden.
    Result<DatabaseUrl> takeUrl();
    QWidget* makeKeylessChoice();
    void takePaystackSettings();
    void testDatabase();
    void testKey();
    void settle(Check& check, bool hasPassed);

    QLineEdit* m_url = makeField("Database URL", "databaseUrl", "postgresql://support@db.example/shop");
    QLineEdit* m_password = makeSecretField("Password", "databasePassword", "If it is not in the URL");
    QLineEdit* m_key = makeSecretField("Secret key", "paystackKey", "sk_test_… or sk_live_…");
    QLineEdit* m_baseUrl = makeField("Base URL", "paystackBaseUrl");
    Badge* m_mode = new Badge;
    QCheckBox* m_hasNoKey = nullptr;
    QComboBox* m_keylessMode = makeFormChoice("The exports come from", "keylessMode");
    Check m_database{new Banner("databaseResult")};
    Check m_paystack{new Banner("paystackResult")};
    bool m_wantsToContinue = false;
};

} // namespace chargeonce

#pragma once

#include "models/jobs/job_pool.h"
#include "models/session/session.h"
#include "ui/connect/form_parts.h"

namespace chargeonce {

/// Opens a saved profile. It asks for the secrets only when they are missing or refused, or are to be
/// changed.
class SecretsScreen : public QWidget {
    Q_OBJECT

public:
    enum class Purpose { Open, Change };

    SecretsScreen(const Profile& profile, Purpose purpose);

signals:
    void opened(const chargeonce::Setup& setup);
    void editChosen();
    void cancelled();

private:
    QWidget* makeForm();
    void start(const Credentials& found, Purpose purpose);
    void ask(const std::optional<Failure>& failure);
    void submit();
    /// Secrets that were just typed are tried on Paystack too, and then saved.
    void check(bool areTyped);
    void store();

    Setup m_setup;
    QLineEdit* m_key = makeSecretField("Paystack secret key", "unlockKey");
    QLineEdit* m_password =
        makeSecretField("Database password", "unlockPassword", "Empty if the login has none");
    QPushButton* m_open = makeButton("Open the shop", "unlockOpen", ButtonKind::Primary);
    QPushButton* m_withoutKey = makeButton("Open without a key, to reconcile a dashboard export",
                                           "unlockWithoutKey", ButtonKind::Quiet);
    Banner* m_state = new Banner("unlockState");
    QWidget* m_form;
    bool m_hasKeychainFailed = false;
    JobPool m_pool;
    LatestJob m_job;
};

} // namespace chargeonce

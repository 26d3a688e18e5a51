#include "ui/connect/secrets_screen.h"

#include "models/connect/shop_probe.h"
#include "models/profile/keychain.h"

namespace chargeonce {

SecretsScreen::SecretsScreen(const Profile& profile, Purpose purpose) : m_setup{profile}, m_form(makeForm()) {
    setObjectName("secretsScreen");
    auto* card = new Card(profile.name);
    makeCentredPage(this, 520, Qt::AlignVCenter)->addWidget(card);
    auto* mode = new Badge;
    showMode(mode, profile.paystack.mode);
    card->addToHeading(mode);
    card->body()->addWidget(makeParagraph(fill("%1 at %2, and Paystack at %3", profile.shopUrl.dialect,
                                               profile.shopUrl.place(), profile.paystack.baseUrl.host()),
                                          TextStyle::Muted));
    card->body()->addWidget(m_form);
    card->body()->addWidget(m_state);

    QHBoxLayout* buttons = makeRow();
    card->body()->addLayout(buttons);
    QPushButton* back = makeButton("Cancel", "unlockCancel", ButtonKind::Quiet);
    QPushButton* edit = makeButton("Edit the profile", "unlockEdit");
    buttons->addWidget(back);
    buttons->addStretch();
    buttons->addWidget(edit);
    buttons->addWidget(m_open);
    connect(back, &QPushButton::clicked, this, &SecretsScreen::cancelled);
    connect(edit, &QPushButton::clicked, this, &SecretsScreen::editChosen);
    connect(m_open, &QPushButton::clicked, this, &SecretsScreen::submit);
    connect(m_key, &QLineEdit::returnPressed, m_open, &QPushButton::click);
    connect(m_password, &QLineEdit::returnPressed, m_open, &QPushButton::click);

    m_form->hide();
    m_open->setEnabled(false);
    m_state->showMessage(Tone::Neutral, {}, "Looking for the shop's secrets…");
    findCredentials(profile, this, [this, purpose](const Credentials& found) { start(found, purpose); });
}

QWidget* SecretsScreen::makeForm() {
    auto* form = new QWidget;
    QVBoxLayout* column = makeColumn(form, theme::wideGap);
    m_key->setPlaceholderText(fill("sk_%1_…", codeOf(m_setup.profile.paystack.mode)));
    column->addWidget(labelled(m_key));
    column->addWidget(labelled(m_password));
    m_password->parentWidget()->setHidden(m_setup.profile.shopUrl.dialect == Dialect::Sqlite);
    column->addWidget(makeParagraph(whereSecretsGo(), TextStyle::Caption));
    column->addWidget(m_withoutKey, 0, Qt::AlignLeft);
    connect(m_withoutKey, &QPushButton::clicked, this, [this] {
        // Nothing is stored, so a key that the keychain holds stays there.
        m_setup.credentials = {.databasePassword = passwordIn(m_password)};
        check(false);
    });
    return form;
}

void SecretsScreen::start(const Credentials& found, Purpose purpose) {
    m_setup.credentials = found;
    showSecret(m_key, found.paystackKey);
    showSecret(m_password, found.databasePassword);
    if (purpose == Purpose::Change || found.paystackKey.isEmpty()) {
        ask(std::nullopt);
    } else {
        check(false);
    }
}

void SecretsScreen::ask(const std::optional<Failure>& failure) {
    m_state->hide();
    if (failure) {
        m_state->showFailure("The shop cannot be opened", *failure);
    }
    m_form->show();
    m_form->setEnabled(true);
    m_open->setEnabled(true);
    m_key->setFocus();
}

void SecretsScreen::submit() {
    if (m_key->text().isEmpty()) {
        ask(Failure(FailureKind::Invalid, "Paste the Paystack secret key."));
        return;
    }
    m_setup.credentials = {.paystackKey = keyIn(m_key), .databasePassword = passwordIn(m_password)};
    check(true);
}

void SecretsScreen::check(bool areTyped) {
    m_form->setEnabled(false);
    m_open->setEnabled(false);
    m_state->showMessage(Tone::Neutral, {}, "Connecting…");
    const auto work = [setup = m_setup, areTyped](JobContext& context) {
        ShopProbe(setup, context.cancellation).requireAcceptedSecrets(areTyped);
    };
    m_job = m_pool.run(this, work, [this, areTyped](const Result<void>& checked) {
        if (!checked) {
            ask(checked.error());
        } else if (areTyped && mayHaveKeychain() && !m_hasKeychainFailed) {
            store();
        } else {
            emit opened(m_setup);
        }
    });
}

void SecretsScreen::store() {
    m_state->showMessage(Tone::Neutral, {}, "Waiting for the keychain…");
    storeCredentials(m_setup.profile, m_setup.credentials, this, [this](const Result<void>& stored) {
        if (stored) {
            emit opened(m_setup);
            return;
        }
        m_hasKeychainFailed = true;
        ask(std::nullopt);
        m_state->showMessage(Tone::Warning, {},
                             stored.error().message() + " Choose Open the shop again to go on.");
    });
}

} // namespace chargeonce

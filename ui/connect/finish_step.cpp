#include "ui/connect/finish_step.h"

#include "models/profile/keychain.h"
#include "models/profile/profile_file.h"
#include "models/profile/profile_keys.h"
#include "models/profile/saved_profiles.h"

#include <QCheckBox>
#include <QFileInfo>

namespace chargeonce {
namespace {

QCheckBox* addOption(Card* card, const QString& text, const QString& name, const QString& help) {
    auto* option = new QCheckBox(text);
    option->setObjectName(name);
    option->setAccessibleDescription(help);
    option->setFont(theme::font(TextStyle::Strong));
    QLabel* note = makeParagraph(help, TextStyle::Caption);
    note->setContentsMargins(theme::iconSize + theme::gap, 0, 0, 0);
    QVBoxLayout* column = makeColumn(nullptr, theme::tightGap);
    card->body()->addLayout(column);
    column->addWidget(option);
    column->addWidget(note);
    return option;
}

} // namespace

FinishStep::FinishStep(ConnectDraft& draft)
    : ConnectStep(
          draft, 680, "Name the shop, and say what may change",
          "The name signs replies to customers. All of this goes in a profile that you can edit later."),
      m_zone(makeZoneChoice("Time zone", "shopTimezone", profile().timezone)) {
    auto* shop = new Card("Shop");
    body()->addWidget(shop);
    QHBoxLayout* row = makeRow(nullptr, theme::wideGap);
    shop->body()->addLayout(row);
    row->addWidget(labelled(m_name), 3);
    row->addWidget(labelled(m_zone), 2);

    auto* repairs = new Card("Repairs");
    body()->addWidget(repairs);
    m_writable =
        addOption(repairs, "Allow repairs in the shop's database", "allowRepairs",
                  "Lets you re-run fulfillment for a paid order, always with a preview, a reason and an "
                  "audit row. The login must be able to update orders and insert processed webhooks.");
    m_statusOnly = addOption(repairs, "The shop delivers on the status alone", "statusOnly",
                             "Otherwise each repair leaves an alert until someone confirms the delivery.");
    repairs->body()->addWidget(
        labelled(m_endpoint, "Optional. Replayed webhooks go here, as Paystack's own do."));
    body()->addWidget(m_secretsNote);

    m_name->setText(profile().name);
    m_endpoint->setText(profile().webhooks.endpoint.toString());
    m_writable->setChecked(profile().writable);
    m_statusOnly->setChecked(profile().delivery.statusOnly);
    m_statusOnly->setEnabled(profile().writable);
    connect(m_writable, &QCheckBox::toggled, m_statusOnly, &QWidget::setEnabled);
    connect(m_name, &QLineEdit::returnPressed, this, &FinishStep::submit);
    connect(m_endpoint, &QLineEdit::returnPressed, this, &FinishStep::submit);
}

void FinishStep::enter() {
    m_name->setPlaceholderText(QFileInfo(profile().shopUrl.database).completeBaseName());
    m_name->setFocus();
    const QString overridden = overriddenByEnvironment(draft().setup.credentials);
    m_secretsNote->showMessage(overridden.isEmpty() ? Tone::Info : Tone::Warning, {},
                               overridden.isEmpty() ? whereSecretsGo() : overridden);
}

void FinishStep::saveDraft() {
    Profile edited = profile();
    edited.name = m_name->text().trimmed().isEmpty() ? m_name->placeholderText() : m_name->text().trimmed();
    edited.timezone = zoneIn(m_zone);
    edited.writable = m_writable->isChecked();
    edited.delivery.statusOnly = m_statusOnly->isChecked();
    edited.webhooks.endpoint = QUrl(m_endpoint->text().trimmed(), QUrl::StrictMode);
    if (!m_endpoint->text().trimmed().isEmpty()) {
        requireWebUrl(edited.webhooks.endpoint, "The webhook endpoint");
    }
    if (draft().isNew) {
        edited = addProfile(edited);
    } else {
        saveProfile(edited);
    }
    profile() = loadProfile(edited.path);
    draft().isNew = false;
}

void FinishStep::submit() {
    if (m_isStoring) {
        return;
    }
    if (const auto saved = attempt([this] { saveDraft(); }); !saved) {
        refuse("The profile was not saved", saved.error().message());
        return;
    }
    if (!mayHaveKeychain() || m_hasKeychainFailed) {
        emit completed();
        return;
    }
    m_isStoring = true;
    m_secretsNote->showMessage(Tone::Neutral, {}, "Waiting for the keychain…");
    storeCredentials(profile(), draft().setup.credentials, this, [this](const Result<void>& stored) {
        m_isStoring = false;
        if (stored) {
            emit completed();
            return;
        }
        m_hasKeychainFailed = true;
        m_secretsNote->hide();
        refuse("The profile is saved, without its secrets",
               stored.error().message() + " Choose Save and open again to go on.", Tone::Warning);
    });
}

} // namespace chargeonce

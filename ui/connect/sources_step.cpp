#include "ui/connect/sources_step.h"

#include "ui/theme/icons.h"

#include <QCheckBox>

namespace chargeonce {

SourcesStep::SourcesStep(ConnectDraft& draft)
    : ConnectStep(
          draft, 1040, "Where are the orders and the payments?",
          "ChargeOnce compares your database with Paystack. A read-only login is enough for everything "
          "but repairs.") {
    QHBoxLayout* cards = makeRow(nullptr, theme::padding);
    body()->addLayout(cards);
    cards->addWidget(makeDatabaseCard(), 1);
    cards->addWidget(makePaystackCard(), 1);
    body()->addWidget(
        makeParagraph("The password and the key are never written to the profile, and go only to "
                      "your database and to Paystack.",
                      TextStyle::Caption));

    watch(m_url, m_database);
    watch(m_password, m_database);
    watch(m_key, m_paystack);
    watch(m_baseUrl, m_paystack);
    connect(m_url, &QLineEdit::editingFinished, this, [this] { takeUrl(); });
    connect(m_key, &QLineEdit::textChanged, this, [this] {
        const auto mode = attempt([this] { return modeOfKey(keyIn(m_key)); });
        showMode(m_mode, mode.value_or(Mode::Test));
        m_mode->setVisible(mode.has_value());
    });

    m_mode->hide();
    m_url->setText(draft.isNew ? QString() : toText(profile().shopUrl));
    m_baseUrl->setText(profile().paystack.baseUrl.toString());
    showSecret(m_password, draft.setup.credentials.databasePassword);
    showSecret(m_key, draft.setup.credentials.paystackKey);
}

Card* SourcesStep::makeDatabaseCard() {
    auto* card = new Card("Shop database");
    card->body()->addWidget(labelled(m_url, "PostgreSQL, MySQL or MariaDB: paste the shop's DATABASE_URL. "
                                            "For SQLite, sqlite:///absolute/path."));
    card->body()->addWidget(labelled(m_password));
    QPushButton* test = makeButton("Test the database", "testDatabase", ButtonKind::Secondary, "database");
    connect(test, &QPushButton::clicked, this, &SourcesStep::testDatabase);
    card->body()->addWidget(test, 0, Qt::AlignLeft);
    card->body()->addWidget(m_database.result);
    card->body()->addStretch();
    return card;
}

Card* SourcesStep::makePaystackCard() {
    auto* card = new Card("Paystack account");
    card->addToHeading(m_mode);
    card->body()->addWidget(labelled(m_key, "In Paystack's dashboard, under Settings, API Keys & Webhooks. A "
                                            "restricted key must read transactions, refunds and disputes."));
    QWidget* advanced =
        labelled(m_baseUrl, "The key is sent here. Change it only for a proxy or a simulator.");
    card->body()->addWidget(advanced);

    QPushButton* test = makeButton("Test the key", "testKey", ButtonKind::Secondary, "key");
    connect(test, &QPushButton::clicked, this, &SourcesStep::testKey);
    QPushButton* toggle = makeButton("Advanced", "showAdvanced", ButtonKind::Quiet, "chevron_right");
    toggle->setCheckable(true);
    connect(toggle, &QPushButton::toggled, this, [toggle, advanced](bool isOpen) {
        advanced->setVisible(isOpen);
        toggle->setIcon(theme::icon(isOpen ? "chevron_down" : "chevron_right", Color::Accent));
    });
    advanced->hide();
    toggle->setChecked(profile().paystack.baseUrl != PaystackSettings().baseUrl);

    QHBoxLayout* buttons = makeRow();
    card->body()->addLayout(buttons);
    buttons->addWidget(test);
    buttons->addStretch();
    buttons->addWidget(toggle);
    card->body()->addWidget(makeKeylessChoice());
    connect(m_hasNoKey, &QCheckBox::toggled, test, &QWidget::setDisabled);
    card->body()->addWidget(m_paystack.result);
    card->body()->addStretch();
    return card;
}

QWidget* SourcesStep::makeKeylessChoice() {
    m_hasNoKey = new QCheckBox("I have no key, only exports from the dashboard");
    m_hasNoKey->setObjectName("hasNoKey");
    m_keylessMode->addItem("Live mode", codeOf(Mode::Live));
    m_keylessMode->addItem("Test mode", codeOf(Mode::Test));
    QWidget* mode = labelled(m_keylessMode);
    auto* choice = new QWidget;
    QVBoxLayout* column = makeColumn(choice, theme::wideGap);
    column->addWidget(m_hasNoKey);
    column->addWidget(mode);
    mode->hide();
    connect(m_hasNoKey, &QCheckBox::toggled, this, [this, mode](bool hasNoKey) {
        m_key->clear();
        m_key->setDisabled(hasNoKey);
        mode->setVisible(hasNoKey && draft().isNew);
        m_paystack.job.abandon();
        m_paystack.result->showMessage(Tone::Info, {},
                                       "Reconcile will work from a file. Alerts, lookup, repairs, refunds "
                                       "and settlements need a key, which you can add later.");
        m_paystack.result->setVisible(hasNoKey);
        settle(m_paystack, false);
    });
    return choice;
}

void SourcesStep::watch(QLineEdit* field, Check& check) {
    connect(field, &QLineEdit::textChanged, this, [this, &check] {
        check.job.abandon();
        check.result->hide();
        settle(check, false);
    });
    connect(field, &QLineEdit::returnPressed, this, &SourcesStep::submit);
}

void SourcesStep::enter() {
    m_url->setFocus();
}

void SourcesStep::leave() {
    m_wantsToContinue = false;
}

Result<DatabaseUrl> SourcesStep::takeUrl() {
    return attempt([this] {
        const PastedUrl pasted = parseDatabaseUrl(m_url->text().trimmed());
        if (!pasted.password.isEmpty()) {
            showSecret(m_password, pasted.password);
            m_url->setText(toText(pasted.url));
        }
        return pasted.url;
    });
}

void SourcesStep::testDatabase() {
    const auto url = takeUrl();
    if (!url) {
        m_database.result->showFailure("That URL cannot be used", url.error());
        settle(m_database, false);
        return;
    }
    if (draft().isNew && *url != profile().shopUrl) {
        draft().hasColumns = false;
        draft().reviewed.reset();
    }
    profile().shopUrl = *url;
    draft().setup.credentials.databasePassword = passwordIn(m_password);
    m_database.hasPassed = false;
    m_database.result->showMessage(Tone::Neutral, "Connecting…", url->place());
    m_database.job = probe(&ShopProbe::testDatabase, [this](const Result<DatabaseReport>& report) {
        if (report) {
            draft().tables = report->tables;
            m_database.result->showMessage(Tone::Good, "Connected", report->summary);
        } else {
            m_database.result->showFailure("Not connected", report.error());
        }
        settle(m_database, report.has_value());
    });
}

void SourcesStep::takePaystackSettings() {
    Setup& setup = draft().setup;
    const Mode mode = m_hasNoKey->isChecked() ? *fromCode<Mode>(m_keylessMode->currentData().toString())
                                              : modeOfKey(keyIn(m_key));
    // A saved profile keeps its mode, so that test and live data never share a workspace.
    if (draft().isNew && mode != setup.profile.paystack.mode) {
        setup.profile.paystack.mode = mode;
        setup.pacer = std::make_shared<Pacer>(mode);
    }
    setup.credentials.paystackKey = keyIn(m_key);
    setup.profile.paystack.baseUrl = QUrl(m_baseUrl->text().trimmed(), QUrl::StrictMode);
}

void SourcesStep::testKey() {
    if (const auto taken = attempt([this] { takePaystackSettings(); }); !taken) {
        m_paystack.result->showFailure(
            m_key->text().isEmpty() ? "A key is needed" : "That key cannot be used", taken.error());
        settle(m_paystack, false);
        return;
    }
    m_paystack.hasPassed = false;
    m_paystack.result->showMessage(Tone::Neutral, "Asking Paystack…");
    m_paystack.job = probe(&ShopProbe::testKey, [this](const Result<void>& answer) {
        if (answer) {
            m_paystack.result->showMessage(
                Tone::Good, "Key accepted",
                fill("This profile will read %1 transactions only.", codeOf(profile().paystack.mode)));
        } else {
            m_paystack.result->showFailure("Not connected", answer.error());
        }
        settle(m_paystack, answer.has_value());
    });
}

void SourcesStep::submit() {
    takeUrl();
    if (!m_database.hasPassed) {
        testDatabase();
    }
    if (m_hasNoKey->isChecked()) {
        takePaystackSettings();
        m_paystack.hasPassed = true;
    } else if (!m_paystack.hasPassed) {
        testKey();
    }
    m_wantsToContinue = true;
    settle(m_database, m_database.hasPassed);
}

void SourcesStep::settle(Check& check, bool hasPassed) {
    check.hasPassed = hasPassed;
    const auto isHopeful = [](const Check& each) { return each.hasPassed || each.job.isRunning(); };
    m_wantsToContinue = m_wantsToContinue && isHopeful(m_database) && isHopeful(m_paystack);
    if (m_wantsToContinue && m_database.hasPassed && m_paystack.hasPassed) {
        emit completed();
    }
}

} // namespace chargeonce

#include "ui/pages/check_form.h"

#include "models/checks/suggestions.h"
#include "models/core/collections.h"
#include "models/profile/profile_keys.h"
#include "ui/connect/form_parts.h"

#include <QPlainTextEdit>

namespace chargeonce {
namespace {

QString textIn(const QLineEdit* field) {
    return field != nullptr ? field->text().trimmed() : QString();
}

QString textIn(const QComboBox* field) {
    return field != nullptr ? field->currentText().trimmed() : QString();
}

std::optional<QByteArray> bodyIn(const QPlainTextEdit* field) {
    return field != nullptr && !field->document()->isEmpty() ? std::optional(field->toPlainText().toUtf8())
                                                             : std::nullopt;
}

std::optional<Duration> durationIn(const QLineEdit* field) {
    return textIn(field).isEmpty() ? std::nullopt
                                   : std::optional(parseDuration(textIn(field), field->accessibleName()));
}

} // namespace

CheckForm::CheckForm(CheckKind kind, const Profile& profile)
    : m_kind(kind), m_column(makeColumn(this, theme::wideGap)) {
    m_column->setContentsMargins(theme::pageMargin, theme::padding, theme::padding, theme::padding);
    if (kind != CheckKind::Schema) {
        m_url = addTypedChoice("Address", "checkUrl", "https://staging.shop.example/…");
        m_url->addItems(suggestUrls(profile, kind));
    }
    if (kind == CheckKind::Webhook) {
        m_reference = addTypedChoice("Paid test charge", "checkReference", "Its reference");
        m_charge = makeParagraph("Looking for a paid charge whose order is open…", TextStyle::Caption);
        m_column->addWidget(m_charge);
        connect(m_reference, &QComboBox::currentTextChanged, this, &CheckForm::describeCharge);
        m_wait = addLine(makeField("Wait for each effect", "checkWait", "5s"),
                         "Longer for a handler with a queue.");
    } else if (kind == CheckKind::Checkout) {
        m_order = addLine(makeField("Order", "checkOrder", "The newest that is open and unpaid"));
        m_body =
            addBody("Body", "checkBody", "The order's id, amount and e-mail address, with a gateway token");
        addHeaders();
    } else {
        if (kind == CheckKind::Keys) {
            m_body = addBody("Body", "checkBody", "A small payment, in JSON");
            m_otherBody = addBody("Another body", "checkOtherBody", "The first, with one number changed");
            addHeaders();
        }
        m_keyLife = addLine(makeField("Key life", "checkKeyLife", "As in the profile, or like 30s or 94h"));
    }
    m_column->addStretch(1);
}

void CheckForm::addField(QWidget* field, const QString& help) {
    m_column->addWidget(labelled(field, help));
    if (focusProxy() == nullptr) {
        setFocusProxy(field);
    }
}

QLineEdit* CheckForm::addLine(QLineEdit* field, const QString& help) {
    addField(field, help);
    connect(field, &QLineEdit::returnPressed, this, &CheckForm::submitted);
    return field;
}

QComboBox* CheckForm::addTypedChoice(const QString& label, const QString& name, const QString& placeholder) {
    QComboBox* choice = makeFormChoice(label, name);
    choice->setEditable(true);
    choice->setCompleter(nullptr);
    choice->setInsertPolicy(QComboBox::NoInsert);
    choice->lineEdit()->setPlaceholderText(placeholder);
    connect(choice->lineEdit(), &QLineEdit::returnPressed, this, &CheckForm::submitted);
    addField(choice);
    return choice;
}

QPlainTextEdit* CheckForm::addBody(const QString& label, const QString& name, const QString& placeholder) {
    auto* field = new QPlainTextEdit;
    field->setObjectName(name);
    field->setAccessibleName(label);
    field->setPlaceholderText(placeholder);
    field->setFont(theme::font(TextStyle::Mono));
    field->setTabChangesFocus(true);
    field->setFixedHeight(56);
    addField(field);
    return field;
}

void CheckForm::addHeaders() {
    m_headers = {addLine(makeSecretField("Login header", "checkLogin", "Authorization: Bearer …")),
                 addLine(makeField("Another header", "checkHeader", "Content-Type: application/json"))};
}

CheckRequest CheckForm::request() const {
    const auto headers = pluck(m_headers, [](const QLineEdit* field) { return field->text(); });
    return {.kind = m_kind,
            .url = QUrl(textIn(m_url)),
            .reference = Reference(textIn(m_reference)),
            .order = OrderId(textIn(m_order)),
            .body = bodyIn(m_body),
            .otherBody = bodyIn(m_otherBody),
            .headers = Secret(toTexts(headers).join('\n').toUtf8()),
            .keyLife = durationIn(m_keyLife),
            .effectWait = durationIn(m_wait).value_or(CheckRequest().effectWait)};
}

void CheckForm::suggest(const Result<std::vector<Charge>>& charges) {
    const QString chosen = textIn(m_reference);
    const bool wasTyped = !chosen.isEmpty() && m_reference->findText(chosen) < 0;
    if (charges && (!m_suggested || *charges != *m_suggested)) {
        m_reference->clear();
        m_reference->addItems(toTexts(pluck(*charges, &Charge::reference)));
        if (wasTyped || m_reference->findText(chosen) >= 0) {
            m_reference->setEditText(chosen);
        }
    }
    m_suggested = charges;
    describeCharge();
}

void CheckForm::describeCharge() {
    if (!m_suggested) {
        m_charge->setText("No charge can be suggested. " + m_suggested.error().message());
        return;
    }
    const auto charge = std::ranges::find(*m_suggested, Reference(textIn(m_reference)), &Charge::reference);
    m_charge->setText(
        charge != m_suggested->end()
            ? fill("%1 paid %2. The order is open, and the shop has not recorded its webhook.", charge->email,
                   charge->amount)
            : "Its order must be open. To make one, pay for a test order with the webhook turned off.");
}

} // namespace chargeonce

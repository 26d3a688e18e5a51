#include "ui/recovery/selection_form.h"

#include "models/lookup/verification.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QCheckBox>
#include <QPlainTextEdit>

namespace chargeonce {
namespace {

constexpr auto otherEventTypes = std::to_array(
    {"charge.dispute.create", "charge.dispute.remind", "charge.dispute.resolve", "invoice.create",
     "invoice.payment_failed", "invoice.update", "paymentrequest.success", "refund.failed", "refund.pending",
     "refund.processed", "refund.processing", "subscription.create", "subscription.disable",
     "subscription.not_renew", "transfer.failed", "transfer.reversed", "transfer.success"});

} // namespace

SelectionForm::SelectionForm(const QTimeZone& zone)
    : m_zone(zone), m_kind(makeChoice("Action", "runKind")), m_source(makeChoice("Choose by", "runSource")),
      m_from(makeField("From", "runFrom", "2027-01-31 09:15")), m_to(makeField("To", "runTo", "now")),
      m_event(makeChoice("Event type", "runEvent")), m_alertKind(makeChoice("Kind of alert", "runAlertKind")),
      m_list(new QPlainTextEdit), m_pace(makeChoice("Pace", "runPace")),
      m_signHere(new QCheckBox("Sign here, even where Paystack could resend")), m_periodFields(new QWidget) {
    m_kind->addItems({"Replay webhooks", "Re-run fulfillment"});
    m_source->addItems({"for a period", "for a kind of alert", "for a list"});
    m_event->addItem("Payments", paymentEvent);
    m_event->addItem("Every event type", everyEvent);
    for (const char* name : otherEventTypes) {
        m_event->addItem(name, name);
    }
    for (const auto& name : namesOf(FindingKind{})) {
        if (!isOperational(name.value)) {
            m_alertKind->addItem(name.label, name.code);
        }
    }
    m_alertKind->setCurrentText(labelOf(FindingKind::PaidNotFulfilled));
    for (const int pace : {1, 3, defaultItemsPerSecond, 50}) {
        m_pace->addItem(fill("Up to %1 a second", pace), pace);
    }
    m_pace->setCurrentIndex(m_pace->findData(defaultItemsPerSecond));
    m_from->setText(periodBoundText(std::chrono::floor<std::chrono::hours>(currentTime() - 24h), zone));
    m_signHere->setObjectName("signHere");
    m_list->setObjectName("runReferences");
    m_list->setAccessibleName("References");
    m_list->setPlaceholderText("Paste Paystack references, or select rows in Alerts or Orders");
    m_list->setFont(theme::font(TextStyle::Mono));
    m_list->setTabChangesFocus(true);
    m_list->setFixedHeight(64);
    QPushButton* preview = makeButton("Preview", "previewRun");

    QHBoxLayout* period = makeRow(m_periodFields);
    for (const auto& [label, field] : {std::pair("from", m_from), std::pair("to", m_to)}) {
        field->setFixedWidth(160);
        period->addWidget(makeLabel(label, TextStyle::Muted));
        period->addWidget(field);
        connect(field, &QLineEdit::textChanged, this, &SelectionForm::edited);
        connect(field, &QLineEdit::returnPressed, this, &SelectionForm::submitted);
    }
    QHBoxLayout* what = makeRow();
    for (QWidget* field :
         std::initializer_list<QWidget*>{m_kind, m_source, m_periodFields, m_event, m_alertKind}) {
        what->addWidget(field);
    }
    what->addStretch();
    QHBoxLayout* how = makeRow(nullptr, theme::wideGap);
    how->addWidget(preview);
    how->addWidget(m_pace);
    how->addWidget(m_signHere);
    how->addStretch();
    QVBoxLayout* column = makeColumn(this);
    column->addLayout(what);
    column->addWidget(m_list);
    column->addLayout(how);
    setFocusProxy(m_kind);

    for (QComboBox* choice : {m_kind, m_source, m_event, m_alertKind, m_pace}) {
        connect(choice, &QComboBox::currentIndexChanged, this, &SelectionForm::edited);
    }
    connect(m_list, &QPlainTextEdit::textChanged, this, &SelectionForm::edited);
    connect(m_signHere, &QCheckBox::toggled, this, &SelectionForm::edited);
    connect(preview, &QPushButton::clicked, this, &SelectionForm::submitted);
    connect(this, &SelectionForm::edited, this, &SelectionForm::showFields);
    showFields();
}

void SelectionForm::showFields() {
    const int source = m_source->currentIndex();
    const bool isReplay = settings().kind == RepairKind::Replay;
    m_periodFields->setVisible(source == InPeriod);
    m_event->setVisible(source == InPeriod && isReplay);
    m_alertKind->setVisible(source == OfAlerts);
    m_list->setVisible(source == Pasted);
    m_signHere->setVisible(isReplay);
}

RepairSelection SelectionForm::selection() const {
    switch (m_source->currentIndex()) {
    case InPeriod:
        return {.period = readPeriod(m_from->text(), m_to->text(), m_zone),
                .eventName = m_event->isHidden() ? paymentEvent : m_event->currentData().toString()};
    case OfAlerts:
        return {.alertKind = fromCode<FindingKind>(m_alertKind->currentData().toString())};
    case Pasted:
        return {.references = splitReferences(m_list->toPlainText(), maxRunItems)};
    default:
        return {.events = m_events};
    }
}

RunSettings SelectionForm::settings() const {
    return {m_kind->currentIndex() == 0 ? RepairKind::Replay : RepairKind::Rerun, m_signHere->isChecked(),
            m_pace->currentData().toInt()};
}

void SelectionForm::fillIn(RepairKind kind, const RepairSelection& selection) {
    m_kind->setCurrentIndex(kind == RepairKind::Replay ? 0 : 1);
    m_source->removeItem(ChosenEvents);
    m_events = selection.events;
    if (selection.period) {
        m_from->setText(periodBoundText(selection.period->from, m_zone));
        m_to->setText(periodBoundText(selection.period->to, m_zone));
        m_event->setCurrentIndex(m_event->findData(selection.eventName));
        m_source->setCurrentIndex(InPeriod);
    } else if (!m_events.empty()) {
        m_source->addItem("for " + counted(std::ssize(m_events), "selected event"));
        m_source->setCurrentIndex(ChosenEvents);
    } else {
        m_list->setPlainText(toTexts(selection.references).join('\n'));
        m_source->setCurrentIndex(Pasted);
    }
}

} // namespace chargeonce

#include "ui/connect/status_editor.h"

#include <QGridLayout>

namespace chargeonce {
namespace {

constexpr auto meanings = std::to_array<std::pair<OrderState, const char*>>(
    {{OrderState::Fulfilled, "Fulfilled: paid and acted on"},
     {OrderState::Open, "Open: waiting for payment"},
     {OrderState::Cancelled, "Cancelled, failed or refunded"},
     {OrderState::Unknown, "Not checked"}});

QString shown(const QString& status) {
    return status.isEmpty() ? "(empty)" : status;
}

} // namespace

StatusEditor::StatusEditor() : Card("What each status means"), m_rows(new QGridLayout) {
    m_rows->setHorizontalSpacing(theme::wideGap);
    m_rows->setVerticalSpacing(theme::tightGap);
    m_rows->setColumnStretch(0, 2);
    m_rows->setColumnStretch(2, 3);
    body()->addLayout(m_rows);
    body()->addWidget(m_unmapped);

    QHBoxLayout* extras = makeRow();
    body()->addLayout(extras);
    QPushButton* add = makeButton("Add", "addStatus");
    extras->addWidget(m_typed, 1);
    extras->addWidget(add);
    extras->addSpacing(theme::gap);
    extras->addWidget(makeLabel(m_written->accessibleName(), TextStyle::Muted));
    extras->addWidget(m_written);
    body()->addStretch();

    connect(add, &QPushButton::clicked, this, &StatusEditor::addTypedStatus);
    connect(m_typed, &QLineEdit::returnPressed, this, &StatusEditor::addTypedStatus);
    connect(m_written, &QComboBox::currentIndexChanged, this, &StatusEditor::changed);
}

void StatusEditor::showStatuses(std::vector<StatusUse> statuses) {
    m_statuses = std::move(statuses);
    clearLayout(m_rows);
    for (int index = 0; index < std::ssize(m_statuses); ++index) {
        showRow(index);
    }
    const QSignalBlocker silence(m_written);
    m_written->clear();
    showConsequences();
}

void StatusEditor::showRow(int index) {
    const StatusUse& use = m_statuses.at(index);
    QComboBox* meaning = makeFormChoice(fill("Meaning of %1", shown(use.status)), "status." + use.status);
    for (const auto& [state, words] : meanings) {
        meaning->addItem(words, codeOf(state));
    }
    meaning->setCurrentIndex(meaning->findData(codeOf(use.state)));
    connect(meaning, &QComboBox::currentIndexChanged, this, [this, index](int chosen) {
        m_statuses.at(index).state = meanings.at(chosen).first;
        showConsequences();
        emit changed();
    });
    m_rows->addWidget(makeElidedLabel(shown(use.status), TextStyle::Mono), index, 0);
    m_rows->addWidget(
        makeLabel(use.orders > 0 ? counted(use.orders, "order") : "none seen", TextStyle::Caption), index, 1,
        Qt::AlignRight);
    m_rows->addWidget(meaning, index, 2);
    setTabOrder(m_typed->previousInFocusChain(), meaning);
}

void StatusEditor::addTypedStatus() {
    const QString status = m_typed->text().trimmed();
    m_typed->clear();
    if (!status.isEmpty() && std::ranges::find(m_statuses, status, &StatusUse::status) == m_statuses.end()) {
        m_statuses.push_back({status});
        showRow(static_cast<int>(m_statuses.size()) - 1);
        showConsequences();
    }
}

void StatusEditor::showConsequences() {
    const QSignalBlocker silence(m_written);
    const QVariant written = m_written->currentData();
    m_written->clear();
    QStringList unmapped;
    for (const StatusUse& use : m_statuses) {
        if (use.state == OrderState::Fulfilled) {
            m_written->addItem(shown(use.status), use.status);
        } else if (use.state == OrderState::Unknown) {
            unmapped.append(shown(use.status));
        }
    }
    m_written->setCurrentIndex(std::max(m_written->findData(written), 0));
    m_unmapped->showMessage(
        Tone::Warning, {},
        fill("Until it has a meaning, an order is not checked if its status is: %1.", unmapped.join(", ")));
    m_unmapped->setHidden(unmapped.isEmpty());
}

std::vector<StatusUse> StatusEditor::statuses() const {
    std::vector<StatusUse> ordered = m_statuses;
    const QString written = m_written->currentData().toString();
    std::ranges::stable_partition(ordered, [&](const StatusUse& use) { return use.status == written; });
    return ordered;
}

} // namespace chargeonce

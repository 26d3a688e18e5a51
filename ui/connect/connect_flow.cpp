#include "ui/connect/connect_flow.h"

#include "ui/connect/columns_step.h"
#include "ui/connect/finish_step.h"
#include "ui/connect/review_step.h"
#include "ui/connect/sources_step.h"
#include "ui/theme/icons.h"

#include <QStackedWidget>

namespace chargeonce {

ConnectFlow::ConnectFlow(const std::optional<Setup>& saved)
    : m_draft{.setup = saved.value_or(Setup()),
              .isNew = !saved,
              .hasColumns = saved.has_value(),
              .reviewed = saved ? std::optional(saved->profile.orders) : std::nullopt},
      m_steps(new QStackedWidget) {
    setObjectName("connectFlow");
    QVBoxLayout* column = makeColumn(this, 0);
    column->addLayout(makeHeader());
    column->addWidget(makeDivider());
    column->addWidget(m_steps, 1);
    addStep("Connect", "sourcesStep", new SourcesStep(m_draft));
    addStep("Tables", "columnsStep", new ColumnsStep(m_draft));
    addStep("Check", "reviewStep", new ReviewStep(m_draft));
    addStep("Finish", "finishStep", new FinishStep(m_draft));
    column->addWidget(makeDivider());
    column->addLayout(makeFooter());
    goTo(0);
}

ConnectFlow::~ConnectFlow() {
    // The steps refer to the draft, and a field that loses focus while they go still signals.
    for (QLineEdit* field : findChildren<QLineEdit*>()) {
        field->blockSignals(true);
    }
    delete m_steps;
}

QLayout* ConnectFlow::makeHeader() {
    QHBoxLayout* header = makeRow(nullptr, theme::wideGap);
    header->setContentsMargins(theme::pageMargin, theme::wideGap, theme::pageMargin, theme::wideGap);
    header->addWidget(new Glyph(theme::logo(), 24));
    const QString title = m_draft.isNew ? "Connect a shop" : fill("Edit %1", m_draft.setup.profile.name);
    header->addWidget(makeElidedLabel(title, TextStyle::Heading), 1);
    header->addWidget(m_trail);
    return header;
}

QLayout* ConnectFlow::makeFooter() {
    QHBoxLayout* footer = makeRow();
    footer->setContentsMargins(theme::pageMargin, theme::wideGap, theme::pageMargin, theme::wideGap);
    QPushButton* cancel = makeButton("Cancel", "connectCancel", ButtonKind::Quiet);
    footer->addWidget(cancel);
    footer->addStretch();
    footer->addWidget(m_back);
    footer->addWidget(m_next);
    connect(cancel, &QPushButton::clicked, this, &ConnectFlow::cancelled);
    connect(m_back, &QPushButton::clicked, this, [this] { goTo(m_steps->currentIndex() - 1); });
    connect(m_next, &QPushButton::clicked, this, [this] { currentStep()->submit(); });
    return footer;
}

void ConnectFlow::addStep(const QString& label, const QString& name, ConnectStep* step) {
    m_trail->addStep(label);
    step->setObjectName(name);
    const int next = m_steps->addWidget(step) + 1;
    connect(step, &ConnectStep::completed, this, [this, next] {
        if (next < m_steps->count()) {
            goTo(next);
        } else {
            emit finished(m_draft.setup);
        }
    });
}

ConnectStep* ConnectFlow::currentStep() const {
    return qobject_cast<ConnectStep*>(m_steps->currentWidget());
}

void ConnectFlow::goTo(int index) {
    currentStep()->leave();
    m_steps->setCurrentIndex(index);
    m_trail->setCurrent(index);
    m_back->setHidden(index == 0);
    m_next->setText(index + 1 == m_steps->count() ? "Save and open" : "Continue");
    currentStep()->enter();
}

} // namespace chargeonce

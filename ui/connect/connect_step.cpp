#include "ui/connect/connect_step.h"

#include <QScrollArea>
#include <QScrollBar>

namespace chargeonce {

ConnectStep::ConnectStep(ConnectDraft& draft, int width, const QString& title, const QString& lead)
    : m_draft(draft), m_body(makeCentredPage(this, width)), m_problem(new Banner("stepProblem")) {
    setAccessibleName(title);
    QVBoxLayout* heading = makeColumn(nullptr, theme::tightGap);
    heading->addWidget(makeLabel(title, TextStyle::Title));
    heading->addWidget(makeParagraph(lead, TextStyle::Muted));
    m_body->addLayout(heading);
    m_body->addWidget(m_problem);
}

void ConnectStep::refuse(const QString& title, const QString& detail, Tone tone) {
    m_problem->showMessage(tone, title, detail);
    findChild<QScrollArea*>()->verticalScrollBar()->setValue(0);
}

} // namespace chargeonce

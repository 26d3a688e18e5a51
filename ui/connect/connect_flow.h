#pragma once

#include "ui/connect/connect_step.h"
#include "ui/connect/step_trail.h"

class QStackedWidget;

namespace chargeonce {

/// Walks from a pasted URL and key to a saved profile, or through a saved one again.
class ConnectFlow : public QWidget {
    Q_OBJECT

public:
    explicit ConnectFlow(const std::optional<Setup>& saved);
    ~ConnectFlow() override;

signals:
    void finished(const chargeonce::Setup& setup);
    void cancelled();

private:
    QLayout* makeHeader();
    QLayout* makeFooter();
    void addStep(const QString& label, const QString& name, ConnectStep* step);
    void goTo(int index);
    ConnectStep* currentStep() const;

    ConnectDraft m_draft;
    QStackedWidget* m_steps;
    StepTrail* m_trail = new StepTrail;
    QPushButton* m_back = makeButton("Back", "connectBack");
    QPushButton* m_next = makeButton("Continue", "connectNext", ButtonKind::Primary);
};

} // namespace chargeonce

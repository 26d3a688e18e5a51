#pragma once

#include <QWidget>

namespace chargeonce {

/// Numbered steps in a row: those behind are ticked, and the current one is filled.
class StepTrail : public QWidget {
public:
    void addStep(const QString& label);
    void setCurrent(int index);
    QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QStringList m_labels;
    int m_current = 0;
};

} // namespace chargeonce

#pragma once

#include "models/profile/profile.h"
#include "ui/shell/simulation.h"

#include <QWidget>

class QLineEdit;

namespace chargeonce {

/// The one search box, and the label that says whether this shop's money is real.
class TopBar : public QWidget {
    Q_OBJECT

public:
    TopBar(Mode mode, const std::optional<Simulation>& simulation);

    void focusSearch();
    void setSearchText(const QString& text);

signals:
    void searched(const QString& text);
    void troubleStarted(const QString& label, const QString& whatToWatch);

private:
    QWidget* makeProtectionSwitch(const Simulation& simulation);
    QWidget* makeTroubleButton(const Simulation& simulation);

    QLineEdit* m_search;
};

/// "Live", "Test" or "Simulated".
QString modeWord(Mode mode, bool isSimulated);

} // namespace chargeonce

#pragma once

#include "models/connect/status_survey.h"
#include "ui/connect/form_parts.h"

class QGridLayout;

namespace chargeonce {

/// Gives each of the shop's statuses a meaning. Its choices are named "status.<value>".
class StatusEditor : public Card {
    Q_OBJECT

public:
    StatusEditor();

    void showStatuses(std::vector<StatusUse> statuses);
    /// The status that a repair writes is the first of the fulfilled ones.
    std::vector<StatusUse> statuses() const;

signals:
    void changed();

private:
    void showRow(int index);
    void addTypedStatus();
    void showConsequences();

    std::vector<StatusUse> m_statuses;
    QGridLayout* m_rows;
    QLineEdit* m_typed = makeField("Another status", "newStatus", "Add a status that no order has yet");
    QComboBox* m_written = makeFormChoice("A repair writes", "repairStatus");
    Banner* m_unmapped = new Banner("unmappedStatuses");
};

} // namespace chargeonce

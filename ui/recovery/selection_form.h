#pragma once

#include "models/replay/run_preview.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QLineEdit;
class QPlainTextEdit;

namespace chargeonce {

/// What to repair, and how.
class SelectionForm : public QWidget {
    Q_OBJECT

public:
    explicit SelectionForm(const QTimeZone& zone);

    /// Throws an `Invalid` failure for what cannot be read.
    RepairSelection selection() const;
    RunSettings settings() const;
    void fillIn(RepairKind kind, const RepairSelection& selection);

signals:
    void edited();
    void submitted();

private:
    enum Source { InPeriod, OfAlerts, Pasted, ChosenEvents };

    void showFields();

    QTimeZone m_zone;
    QComboBox* m_kind;
    QComboBox* m_source;
    QLineEdit* m_from;
    QLineEdit* m_to;
    QComboBox* m_event;
    QComboBox* m_alertKind;
    QPlainTextEdit* m_list;
    QComboBox* m_pace;
    QCheckBox* m_signHere;
    QWidget* m_periodFields;
    std::vector<SentWebhook> m_events;
};

} // namespace chargeonce

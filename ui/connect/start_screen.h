#pragma once

#include "models/profile/saved_profiles.h"
#include "ui/connect/form_parts.h"

namespace chargeonce {

/// The first thing anyone sees: the demo, a new shop, and the shops already saved.
class StartScreen : public QWidget {
    Q_OBJECT

public:
    StartScreen();

    /// Reads the saved profiles again, and shows `problem` if there is one.
    void refresh(const QString& problem);

signals:
    void demoChosen();
    void connectChosen();
    void openChosen(const QString& path);
    void editChosen(const QString& path);
    void secretsChosen(const QString& path);

private:
    QLayout* makeProfileRow(const SavedProfile& saved);
    void browse();
    void confirmRemoval(const QString& path, const QString& name);

    Banner* m_problem = new Banner("welcomeProblem");
    Card* m_saved = new Card("Your shops");
    QVBoxLayout* m_rows = makeColumn(nullptr, theme::tightGap);
};

} // namespace chargeonce

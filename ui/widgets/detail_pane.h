#pragma once

#include "models/core/failure.h"

#include <QWidget>

class QScrollArea;
class QVBoxLayout;

namespace chargeonce {

class StateView;

/// The scrolling detail beside a list, with its loading, empty and error states.
class DetailPane : public QWidget {
    Q_OBJECT

public:
    DetailPane(const QString& accessibleName, int margin);

protected:
    /// Gives its room to the list beside it, until it is shown again.
    void stepAside();
    /// Empties the pane, shows it and gives the column to fill.
    QVBoxLayout* rebuild();
    /// For what stays in place while the pane scrolls.
    void addAbove(QLayout* layout);
    void scrollToTop();
    void scrollToEndOnRebuild() { m_showsEndNext = true; }
    StateView& states() const { return *m_states; }

private:
    QVBoxLayout* m_column;
    QScrollArea* m_scroll;
    StateView* m_states;
    bool m_showsEndNext = false;
};

} // namespace chargeonce

#pragma once

#include "models/session/session.h"

#include <QWidget>

class QStackedLayout;

namespace chargeonce {

class StartScreen;

/// Everything before a shop is open: the demo, connecting a shop, and the saved profiles.
class WelcomePage : public QWidget {
    Q_OBJECT

public:
    explicit WelcomePage(QWidget* parent = nullptr);

    /// Loads the profile and finds its secrets, asks for any that are missing, then emits `shopChosen`.
    /// What goes wrong is shown on the page.
    void openProfile(const QString& path);
    /// Opens the connect flow on a saved profile, to change its settings or its secrets.
    void editProfile(const QString& path);
    /// Returns to the first screen, with the saved profiles read again and `problem`, if any, above them.
    void showStart(const QString& problem = {});

signals:
    void demoChosen();
    void shopChosen(const chargeonce::Setup& setup);

private:
    void showScreen(QWidget* screen);
    void showSecrets(const QString& path, bool isChange);
    void showFlow(const std::optional<Setup>& saved);
    void finish(const Setup& setup);

    QStackedLayout* m_screens;
    StartScreen* m_start;
    QWidget* m_screen = nullptr; ///< The one shown in place of the start screen.
};

} // namespace chargeonce

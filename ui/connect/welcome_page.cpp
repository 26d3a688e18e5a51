#include "ui/connect/welcome_page.h"

#include "models/profile/keychain.h"
#include "models/profile/profile_file.h"
#include "ui/connect/connect_flow.h"
#include "ui/connect/secrets_screen.h"
#include "ui/connect/start_screen.h"

#include <QStackedLayout>

namespace chargeonce {

WelcomePage::WelcomePage(QWidget* parent)
    : QWidget(parent), m_screens(new QStackedLayout(this)), m_start(new StartScreen) {
    setObjectName("welcomePage");
    m_screens->addWidget(m_start);
    connect(m_start, &StartScreen::demoChosen, this, &WelcomePage::demoChosen);
    connect(m_start, &StartScreen::connectChosen, this, [this] { showFlow(std::nullopt); });
    connect(m_start, &StartScreen::openChosen, this, &WelcomePage::openProfile);
    connect(m_start, &StartScreen::editChosen, this, &WelcomePage::editProfile);
    connect(m_start, &StartScreen::secretsChosen, this,
            [this](const QString& path) { showSecrets(path, true); });
    showStart();
}

void WelcomePage::openProfile(const QString& path) {
    showSecrets(path, false);
}

void WelcomePage::editProfile(const QString& path) {
    const auto profile = attempt([&] { return loadProfile(path); });
    showStart(profile ? QString() : profile.error().message());
    if (profile) {
        findCredentials(*profile, this, [this, profile](const Credentials& found) {
            if (m_screen == nullptr) { // The person may have moved on while the keychain was locked.
                showFlow(Setup{*profile, found});
            }
        });
    }
}

void WelcomePage::showStart(const QString& problem) {
    m_start->refresh(problem);
    showScreen(nullptr);
}

void WelcomePage::showScreen(QWidget* screen) {
    if (m_screen != nullptr) {
        m_screen->disconnect(this);
        m_screen->deleteLater();
    }
    m_screen = screen;
    m_screens->setCurrentIndex(screen != nullptr ? m_screens->addWidget(screen) : 0);
}

void WelcomePage::showSecrets(const QString& path, bool isChange) {
    const auto profile = attempt([&] { return loadProfile(path); });
    if (!profile) {
        showStart(profile.error().message());
        return;
    }
    using Purpose = SecretsScreen::Purpose;
    auto* screen = new SecretsScreen(*profile, isChange ? Purpose::Change : Purpose::Open);
    connect(screen, &SecretsScreen::opened, this, &WelcomePage::finish);
    connect(screen, &SecretsScreen::editChosen, this, [this, path] { editProfile(path); });
    connect(screen, &SecretsScreen::cancelled, this, [this] { showStart(); });
    showScreen(screen);
}

void WelcomePage::showFlow(const std::optional<Setup>& saved) {
    auto* flow = new ConnectFlow(saved);
    connect(flow, &ConnectFlow::finished, this, &WelcomePage::finish);
    connect(flow, &ConnectFlow::cancelled, this, [this] { showStart(); });
    showScreen(flow);
}

void WelcomePage::finish(const Setup& setup) {
    showStart();
    emit shopChosen(setup);
}

} // namespace chargeonce

#pragma once

#include "models/core/secret.h"
#include "ui/widgets/banner.h"

#include <QUrl>

namespace chargeonce::test {

struct ConnectAnswers {
    QString databaseUrl; ///< As pasted, password and all.
    Secret key;
    QUrl baseUrl;
    QString name = "Test shop";
    bool allowRepairs = false;
    QUrl webhookEndpoint;
    QString amountUnit; ///< "minor" or "major", for a shop with too few charges to tell.
};

/// Clicks through the connect flow of the `WelcomePage` in `window`, as a person would.
/// A step that does not get where it should throws, with what the screen says.
class ConnectDriver {
public:
    explicit ConnectDriver(QWidget* window) : m_window(window) {}

    /// From the start screen until the profile is saved, accepting every proposal.
    void connectShop(const ConnectAnswers& answers);

    /// From the start screen; it stays on the first step.
    void fillSources(const ConnectAnswers& answers);
    /// Each presses Continue, and waits until the next step has loaded.
    void continueToColumns();
    void continueToReview();
    void finish(const ConnectAnswers& answers);

    /// These wait for a visible widget of that name.
    void click(const QString& name);
    void type(const QString& name, const QString& text);
    void choose(const QString& name, const QString& value);
    QString chosen(const QString& name);
    /// Waits for the banner to have that tone, and gives its text.
    QString said(const QString& name, Tone tone);

    template <class Widget = QWidget>
    Widget* shown(const QString& name) {
        await(name, [&] { return visible(name) != nullptr; });
        return qobject_cast<Widget*>(visible(name));
    }
    QWidget* visible(const QString& name) const;

private:
    void await(const QString& what, const std::function<bool()>& isThere);

    QWidget* m_window;
};

} // namespace chargeonce::test

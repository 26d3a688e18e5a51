#pragma once

#include "models/findings/alert_store.h"

#include <set>

namespace chargeonce {

/// A profile that has not run the rules for this long no longer keeps an alert open.
constexpr Duration judgeLife = std::chrono::days(7);

/// Keeps profiles that share a workspace, and differ in their settings, from closing each other's alerts.
/// An alert stays open while the settings of any profile that is in use still find it.
class Judges {
public:
    /// `profile` names one person's profile file, and `settings` all in it that the rules depend on.
    Judges(Workspace workspace, const QString& profile, const QString& settings);

    /// The other settings that are in use.
    const QStringList& others() const { return m_others; }

    void uphold(const std::vector<Finding>& findings);
    /// Our settings no longer find these. Gives those that nobody else's do either.
    std::vector<Alert> withdraw(std::vector<Alert> alerts);
    void forget(const std::vector<Alert>& closed);

private:
    Workspace m_workspace;
    QString m_settings;
    QStringList m_others;
};

} // namespace chargeonce

#pragma once

#include "models/profile/profile.h"

#include <span>
#include <variant>

namespace chargeonce {

using Setting = std::variant<QString, bool, QStringList>;

/// One key of a profile. The table of them drives loading, saving and the message for an unknown key.
struct ProfileKey {
    QString path; ///< "orders.table".
    /// Throws an `Invalid` failure whose message follows the key's name: "must be ...".
    std::function<void(Profile&, const Setting&)> read;
    std::function<Setting(const Profile&)> write;
    /// For a key that means something even when it repeats its default.
    std::function<bool(const Profile&)> isExplicit = [](const Profile&) { return false; };
    bool takesBooleansAndNumbers = false; ///< In its list.

    QString section() const { return path.section('.', 0, -2); }
    QString name() const { return path.section('.', -1); }
};

/// In the order they are saved.
std::span<const ProfileKey> profileKeys();

/// What to tell someone who wrote a key or section that does not exist.
QString unknownKeyAdvice(const QString& path);

/// Throws an `Invalid` failure about `subject` unless `url` is http or https, with a host and no password.
void requireWebUrl(const QUrl& url, const QString& subject);

} // namespace chargeonce

#pragma once

#include "models/profile/profile.h"

#include <span>
#include <variant>

namespace chargeonce {

using Setting = std::variant<QString, bool, QStringList>;

/// One key of a profile, or of one of its routes. The tables of them drive loading, saving and the message
/// for an unknown key.
template <class Owner>
struct SettingKey {
    QString path; ///< "orders.table".
    /// Throws an `Invalid` failure whose message follows the key's name: "must be ...".
    std::function<void(Owner&, const Setting&)> read;
    std::function<Setting(const Owner&)> write;
    /// For a key that means something even when it repeats its default.
    std::function<bool(const Owner&)> wasNamed;
    bool takesBooleansAndNumbers = false; ///< In its list.

    bool isExplicit(const Owner& owner) const { return wasNamed && wasNamed(owner); }
    QString section() const { return path.section('.', 0, -2); }
    QString name() const { return path.section('.', -1); }
};

using ProfileKey = SettingKey<Profile>;
using RouteKey = SettingKey<RouteSettings>;

constexpr auto routesSection = "gateway.routes";

/// In the order they are saved.
std::span<const ProfileKey> profileKeys();
std::span<const RouteKey> routeKeys();

/// Throws an `Invalid` failure if the route's keys do not fit together.
void checkRoute(const RouteSettings& route, const KeySettings& keys);

/// What to tell someone who wrote a key or section that does not exist.
QString unknownKeyAdvice(const QString& path);

/// Throws an `Invalid` failure about `subject` unless `url` is http or https, with a host and no password.
void requireWebUrl(const QUrl& url, const QString& subject);
/// Reads a duration as a profile writes it, such as "94h". Throws an `Invalid` failure about `subject`.
Duration parseDuration(const QString& text, const QString& subject);

} // namespace chargeonce

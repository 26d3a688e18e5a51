#pragma once

#include "models/keys/key_guard.h"

#include <set>

namespace chargeonce {

/// One spelling for a path: needless escapes are undone, and "//", "." and ".." are resolved.
QByteArray canonicalPath(const QByteArray& path);

/// Says how each request is guarded. The first of the profile's routes that matches decides. For one thread.
class RouteTable {
public:
    static constexpr std::size_t maxCountedPaths = 200;

    RouteTable(const Profile& profile, KeyPolicy defaults);

    /// Empty for a request that passes unguarded.
    std::optional<KeyPolicy> policyFor(const ServerRequest& request);

private:
    QString countedName(const QString& method, const QString& path);

    std::vector<RouteSettings> m_routes;
    KeyPolicy m_defaults;
    Duration m_rerunAfter;

    std::set<QString> m_countedPaths;
};

} // namespace chargeonce

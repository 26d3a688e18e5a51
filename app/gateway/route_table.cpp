#include "app/gateway/route_table.h"

#include "models/profile/profile_keys.h"

#include <QRegularExpression>

namespace chargeonce {
namespace {

/// Past the upstream's timeout, the time that a live gateway may need to store the answer.
constexpr Duration storingMargin = 5s;

/// Servers disagree on where any other path leads, so it gets none of a route's leniency.
bool isPlain(const QByteArray& path) {
    static const QRegularExpression doubtful(
        R"(//|\.\.|/\.(/|\z)|[;\\]|%(?![0-9A-F]{2})|%(2[35EF]|3[BF]|5C|[01].|7F))",
        QRegularExpression::CaseInsensitiveOption);
    return !QString::fromLatin1(path).contains(doubtful);
}

/// True of nearly every path, and far quicker to see than to spell it afresh.
bool isPlainlyCanonical(const QByteArray& path) {
    return path.startsWith('/') && !path.contains("//") && !path.contains("/.") &&
           std::ranges::all_of(path, [](char letter) {
               return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
                      (letter >= '-' && letter <= '9') || letter == '_';
           });
}

} // namespace

QByteArray canonicalPath(const QByteArray& path) {
    if (isPlainlyCanonical(path)) {
        return path;
    }
    QByteArrayList kept;
    bool endsInFolder = false;
    for (const QByteArray& written : path.split('/')) {
        const QByteArray segment =
            QByteArray::fromPercentEncoding(written).toPercentEncoding("!$&'()*+,;=:@");
        endsInFolder = segment.isEmpty() || segment == "." || segment == "..";
        if (!endsInFolder) {
            kept.append(segment);
        } else if (segment == ".." && !kept.isEmpty()) {
            kept.removeLast();
        }
    }
    return '/' + kept.join('/') + (endsInFolder && !kept.isEmpty() ? "/" : "");
}

RouteTable::RouteTable(const Profile& profile, KeyPolicy defaults)
    : m_routes(profile.gateway.routes), m_defaults(std::move(defaults)),
      m_rerunAfter(profile.gateway.upstreamTimeout + storingMargin) {
    for (const RouteSettings& route : m_routes) {
        checkRoute(route, profile.keys);
    }
}

std::optional<KeyPolicy> RouteTable::policyFor(const ServerRequest& request) {
    const QByteArray method = request.method.toUpper();
    if (method != "POST" && method != "PATCH") {
        return std::nullopt;
    }
    const QString path = QString::fromLatin1(canonicalPath(request.path));
    const auto route = std::ranges::find_if(m_routes, [&](const RouteSettings& candidate) {
        return (candidate.method.isEmpty() || candidate.method == QLatin1String(method)) &&
               fitsRoute(candidate.path, path);
    });
    KeyPolicy policy = m_defaults;
    if (route == m_routes.end()) {
        // A request with no key is never counted, and must not use up a name.
        if (!request.header("Idempotency-Key").isEmpty() && path.size() <= maxGuardedPathLength) {
            policy.countedAs = countedName(method, path);
        }
        return policy;
    }
    // An escape may stand in a wildcard's segment, but not spell out the route's own name.
    const auto isCertain = [&] {
        return isPlain(request.path) && fitsRoute(route->path, QString(request.path));
    };
    if (route->isExempt && isCertain()) {
        return std::nullopt;
    }
    policy.ttl = route->ttl.value_or(policy.ttl);
    policy.caller = {route->callerHeader.toUtf8(), route->callerCookie.toUtf8()};
    policy.countedAs = KeyId{method, route->path}.route();
    if (route->isSafeToRerun && isCertain()) {
        policy.rerunAfter = m_rerunAfter;
    }
    return policy;
}

QString RouteTable::countedName(const QString& method, const QString& path) {
    const QString name = KeyId{method, path}.route();
    if (m_countedPaths.size() < maxCountedPaths) {
        return *m_countedPaths.insert(name).first;
    }
    return m_countedPaths.contains(name) ? name : KeyId{method, "/**"}.route();
}

} // namespace chargeonce

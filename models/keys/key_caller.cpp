#include "models/keys/key_caller.h"

#include "models/keys/caller_headers.h"
#include "models/keys/identity_hash.h"

#include <QDateTime>
#include <QNetworkCookie>

#include <algorithm>
#include <map>

namespace chargeonce {
namespace {

using namespace identity;

constexpr QLatin1String versionMark("2:");
constexpr qsizetype cookieDigestSize = 32;
constexpr std::size_t usualFormSize = 256;

/// The values of each name. A browser sends several where their paths or domains differ.
using Cookies = std::map<QByteArray, QByteArrayList>;

QByteArray cookieHeaderOf(const HeaderList& headers) {
    return joinedHeader(headers, "Cookie", "; ");
}

Cookies cookiesIn(const HeaderList& headers) {
    const QByteArray header = cookieHeaderOf(headers);
    if (header.isEmpty()) {
        return {};
    }
    Cookies cookies;
    for (const QByteArray& pair : header.split(';')) {
        if (const qsizetype equals = pair.indexOf('='); !pair.trimmed().isEmpty()) {
            cookies[pair.first(std::max<qsizetype>(equals, 0)).trimmed()]
                << pair.sliced(equals + 1).trimmed();
        }
    }
    return cookies;
}

/// Of "Shop.Example.:8080" it is "shop.example", and of "[::1]:8080" it is "[::1]".
QByteArray hostNameOf(const QByteArray& header) {
    QByteArray name = header.first(std::ranges::find(header, ',') - header.begin()).trimmed().toLower();
    if (const qsizetype colon = name.lastIndexOf(':'); colon > name.lastIndexOf(']')) {
        name.truncate(colon);
    }
    name.chop(name.endsWith('.') ? 1 : 0);
    return name;
}

/// Only what counts of a request.
struct Identity {
    std::string headers;
    Cookies cookies;

    QString hash() const {
        std::string form = headers;
        for (const auto& [name, values] : cookies) {
            appendFramed(form, 'c', name);
            appendFramed(form, 'v', values.join(';'));
        }
        return versionMark + hashText(form);
    }

    /// Takes the cookie out, and gives a digest of its values, or of its absence.
    QString takeDigest(const QByteArray& name) {
        const auto cookie = cookies.extract(name);
        return digestOf(cookie ? cookie.mapped() : QByteArrayList());
    }

    static QString digestOf(const QByteArrayList& values) {
        return values.isEmpty() ? "none" : hashText(framed('v', values.join(';'))).first(cookieDigestSize);
    }
};

/// The request's cookies are read only if they count; `cookies` stand in for them.
Identity identityOf(const HeaderList& headers, const CallerSource& source,
                    std::optional<Cookies> cookies = std::nullopt) {
    const auto allCookies = [&]() -> Cookies& {
        return cookies ? *cookies : cookies.emplace(cookiesIn(headers));
    };
    // A proxy in front may put the name that the client asked for in either.
    const QByteArray host = joinedHeader(headers, "Host", ",");
    const QByteArray forwardedHost = joinedHeader(headers, "X-Forwarded-Host", ",");
    const QByteArray hostName = hostNameOf(host);
    Identity identity;
    identity.headers.reserve(usualFormSize);
    appendFramed(identity.headers, 'o', hostName);
    appendFramed(identity.headers, 'f',
                 forwardedHost.isEmpty() || forwardedHost == host ? hostName : hostNameOf(forwardedHost));

    QByteArray namedHeader = joinedHeader(headers, source.header, ", ");
    if (!namedHeader.isEmpty() && namesNobody(namedHeader)) {
        namedHeader.clear();
    }
    if (!source.cookie.isEmpty()) {
        identity.cookies.insert(allCookies().extract(source.cookie));
    }
    if (!namedHeader.isEmpty() || !identity.cookies.empty()) {
        appendFramed(identity.headers, 'n', namedHeader);
        return identity;
    }
    const CallerHeaders telling = callerHeadersIn(headers);
    for (const auto& [name, value] : telling.headers) {
        appendFramed(identity.headers, 'h', name);
        appendFramed(identity.headers, 'v', value);
    }
    if (!telling.hasCredentials) {
        identity.cookies = std::move(allCookies());
    }
    return identity;
}

bool hasValue(const Cookies& cookies, const QByteArray& name) {
    const auto cookie = cookies.find(name);
    return cookie != cookies.end() && !std::ranges::all_of(cookie->second, namesNobody);
}

/// Other cookies, such as a language, may be the same for many visitors.
bool namesSession(const QByteArray& name) {
    const QByteArray plain = name.toLower();
    return plain.contains("sess") || plain.contains("token") || plain.contains("jwt") ||
           plain.endsWith("sid");
}

/// Whether a cookie went that may have been all that told this caller from others.
bool mayBeSignedOut(const Cookies& before, const Cookies& after) {
    bool hasLost = false;
    bool hasLostSession = false;
    bool keepsSession = false;
    for (const auto& [name, values] : before) {
        if (hasValue(before, name)) {
            const bool isKept = hasValue(after, name);
            hasLost = hasLost || !isKept;
            (isKept ? keepsSession : hasLostSession) |= namesSession(name);
        }
    }
    return hasLostSession || (hasLost && !keepsSession);
}

} // namespace

KeyCaller::KeyCaller(HeaderList headers, CallerSource source)
    : m_headers(std::move(headers)), m_source(std::move(source)),
      m_hash(identityOf(m_headers, m_source).hash()) {}

// A client takes any, all or none of an answer's cookies, as their paths and its own settings decide. So
// after the usual hash come a hash without those cookies, and for each of them its name and what it may be.
QString KeyCaller::hashAfter(const ServerResponse& answer) const {
    const QByteArrayList lines = headerValues(answer.headers, "Set-Cookie");
    if (lines.isEmpty()) {
        return m_hash;
    }
    Cookies cookies = cookiesIn(m_headers);
    std::map<QByteArray, QStringList> allowed;
    for (const QNetworkCookie& cookie : QNetworkCookie::parseCookies(lines.join('\n'))) {
        const QByteArray name = cookie.name();
        QStringList& digests =
            allowed.try_emplace(name, QStringList{Identity::digestOf(cookies[name])}).first->second;
        if (!cookie.isSessionCookie() && cookie.expirationDate() <= QDateTime::currentDateTimeUtc()) {
            cookies.erase(name);
            digests << Identity::digestOf({});
        } else {
            cookies[name] = {cookie.value()};
            digests << Identity::digestOf({cookie.value()});
        }
    }
    Identity after = identityOf(m_headers, m_source, cookies);
    const Identity before = identityOf(m_headers, m_source);
    if (mayBeSignedOut(before.cookies, after.cookies)) {
        // Only a new session then shows that a request comes from whoever got the answer.
        const auto session = std::ranges::find_if(allowed, [&](const auto& entry) {
            const auto& [name, digests] = entry;
            return namesSession(name) && hasValue(after.cookies, name) && digests.first() != digests.last();
        });
        if (session == allowed.end()) {
            return m_hash;
        }
        session->second = QStringList{session->second.last()};
    }
    QString changes;
    for (const auto& [name, digests] : allowed) {
        if (after.cookies.erase(name) > 0 || before.cookies.contains(name)) {
            changes += ' ' + QString::fromLatin1(name.toHex()) + ',' + digests.join(',');
        }
    }
    return changes.isEmpty() ? m_hash : m_hash + ' ' + after.hash() + changes;
}

bool KeyCaller::matchesWithNewCookies(const QString& stored) const {
    const QStringList parts = stored.split(' ');
    Identity mine = identityOf(m_headers, m_source);
    if (parts.size() < 2 || mine.cookies.empty()) {
        return false;
    }
    const auto isAllowed = [&mine](const QString& change) {
        QStringList digests = change.split(',');
        const QByteArray name = QByteArray::fromHex(digests.takeFirst().toLatin1());
        return digests.contains(mine.takeDigest(name));
    };
    return std::all_of(parts.begin() + 2, parts.end(), isAllowed) && mine.hash() == parts[1];
}

bool KeyCaller::matches(const QString& stored) const {
    if (isFromEarlierRelease(stored)) {
        return stored == earlierReleasesHash();
    }
    return stored.startsWith(m_hash) || matchesWithNewCookies(stored);
}

bool KeyCaller::isFromEarlierRelease(const QString& stored) {
    return !stored.startsWith(versionMark);
}

QString KeyCaller::earlierReleasesHash() const {
    const QByteArray cookies = cookieHeaderOf(m_headers);
    const QByteArray namedHeader = joinedHeader(m_headers, m_source.header, ", ");
    QByteArrayList namedCookie;
    for (const QByteArray& cookie : cookies.split(';')) {
        if (!m_source.cookie.isEmpty() && cookie.trimmed().startsWith(m_source.cookie + '=')) {
            namedCookie.append(cookie.trimmed());
        }
    }
    if (!namedHeader.isEmpty() || !namedCookie.isEmpty()) {
        return hashText(framed('h', namedHeader) + framed('n', namedCookie.join(';')));
    }
    const QByteArray authorization = joinedHeader(m_headers, "Authorization", ", ");
    return hashText(authorization.isEmpty() ? framed('c', cookies) : framed('a', authorization));
}

} // namespace chargeonce

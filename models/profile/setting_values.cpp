#include "models/profile/setting_values.h"

#include "models/keys/store_url.h"
#include "models/profile/profile_file.h"

#include <QRegularExpression>

namespace chargeonce::setting_values {
namespace {

template <class T>
const T& as(const Setting& setting, const char* expected) {
    const T* value = std::get_if<T>(&setting);
    if (value == nullptr) {
        refuse(fill("must be %1.", expected));
    }
    return *value;
}

constexpr auto durationUnits =
    std::to_array<std::pair<char, Duration>>({{'d', 24h}, {'h', 1h}, {'m', 1min}, {'s', 1s}});

void refuseLogin(const QUrl& url) {
    if (!url.password().isEmpty()) {
        refuse("holds a password, and a profile keeps no secrets. Take it out; secrets go in the keychain "
               "or the environment.");
    }
}

QString readMatching(const Setting& setting, const QRegularExpression& form, const char* expected) {
    QString text = readText(setting);
    if (!form.match(text).hasMatch()) {
        refuse(fill("must be %1.", expected));
    }
    return text;
}

} // namespace

void refuse(const QString& problem) {
    throw Failure(FailureKind::Invalid, problem);
}

QString readText(const Setting& setting) {
    return as<QString>(setting, "text in quotes");
}

bool readFlag(const Setting& setting) {
    return as<bool>(setting, "true or false, without quotes");
}

QStringList readList(const Setting& setting) {
    QStringList list = as<QStringList>(setting, R"(a list, such as ["a", "b"])");
    list.removeDuplicates();
    return list;
}

QStringList readPatterns(const Setting& setting) {
    static const QRegularExpression placeholder(R"(\{(id|n|time)\})");
    QStringList patterns = readList(setting);
    for (const QString& pattern : patterns) {
        const QString literal = QString(pattern).remove(placeholder);
        if (pattern.count("{id}") != 1 || literal.contains('{') || literal.contains('}')) {
            refuse("needs {id} once in each pattern, and knows only {n} and {time} beside it.");
        }
    }
    return patterns;
}

QTimeZone readZone(const Setting& setting) {
    const QString id = readText(setting);
    // Qt also reads POSIX rules, in which "GMT+1" is an hour behind Greenwich.
    const bool isName = id.contains('/') || id.startsWith(u"UTC");
    QTimeZone zone = isName ? QTimeZone(id.toUtf8()) : QTimeZone();
    if (!zone.isValid()) {
        refuse(R"(must name a time zone, such as "Africa/Lagos" or "UTC".)");
    }
    return zone;
}

Currency readCurrency(const Setting& setting) {
    if (const auto currency = Currency::parse(readText(setting).toStdString())) {
        return *currency;
    }
    refuse(R"(must be a three-letter currency code, such as "NGN".)");
}

Duration readDuration(const Setting& setting) {
    static const QRegularExpression form(R"(\A([1-9][0-9]{0,6})([dhms])\z)");
    const auto match = form.match(readText(setting));
    for (const auto& [letter, unit] : durationUnits) {
        if (match.captured(2) == QLatin1Char(letter)) {
            return unit * match.captured(1).toInt();
        }
    }
    refuse(R"(must be a whole number above zero and a unit (s, m, h or d), such as "94h".)");
}

QString writeDuration(Duration duration) {
    for (const auto& [letter, unit] : durationUnits) {
        if (duration % unit == 0s) {
            return toText(duration / unit) + letter;
        }
    }
    return toText(duration / 1s) + 's';
}

void checkWebUrl(const QUrl& url) {
    refuseLogin(url);
    if (!url.isValid() || url.host().isEmpty() || (url.scheme() != u"http" && url.scheme() != u"https")) {
        refuse("must be a whole URL that starts with https:// or http://.");
    }
}

QUrl readWebUrl(const Setting& setting) {
    const QString text = readText(setting);
    QUrl url(text, QUrl::StrictMode);
    if (!text.isEmpty()) {
        checkWebUrl(url);
    }
    return url;
}

QUrl readBaseUrl(const Setting& setting) {
    QUrl url = readWebUrl(setting);
    if (const auto safe = attempt([&] { requireSafeBaseUrl(url); }); !safe) {
        refuse("cannot be used. " + safe.error().message());
    }
    return url;
}

QUrl readStoreUrl(const Setting& setting) {
    static const QRegularExpression database(R"(\A(/[0-9]*)?\z)");
    static const QRegularExpression shop(R"(\A(shop=[\w-]{1,64})?\z)");
    const QString text = readText(setting);
    QUrl url(text, QUrl::StrictMode);
    refuseLogin(url);
    if (!text.isEmpty() && (!url.isValid() || !namesKeyStore(url) || url.host().isEmpty() ||
                            !shop.match(url.query()).hasMatch() || !database.match(url.path()).hasMatch())) {
        refuse(R"(must be a Redis URL, such as "redis://127.0.0.1:6379" or "redis://host/2?shop=acme".)");
    }
    return url;
}

QString readAddress(const Setting& setting) {
    QString text = readText(setting);
    const QUrl url("tcp://" + text, QUrl::StrictMode);
    if (url.host().isEmpty() || url.port() < 0 || !url.path().isEmpty() || !url.userInfo().isEmpty()) {
        refuse(R"(must be an address and a port, such as "127.0.0.1:8080".)");
    }
    return text;
}

QString readOptionalAddress(const Setting& setting) {
    return readText(setting).isEmpty() ? QString() : readAddress(setting);
}

QString readRoutePath(const Setting& setting) {
    static const QRegularExpression form(
        R"(\A(/(\*|(?!\.\.?(/|\z))[\w.~!$&'()+,=:@-]+))*(/|/\*\*)?(?<=.)\z)");
    return readMatching(
        setting, form,
        R"(a plain path such as "/orders/*/pay", where * is one whole segment and a final ** is any number)");
}

QString readGuardedMethod(const Setting& setting) {
    static const QRegularExpression form(R"(\A(POST|PATCH)\z)");
    return readMatching(setting, form, R"("POST" or "PATCH": no other method is guarded)");
}

QString readFieldName(const Setting& setting) {
    static const QRegularExpression form(R"(\A[\w!#$%&'*+.^`|~-]+\z)");
    return readMatching(setting, form, R"(a name alone, such as "X-Api-Key" or "session")");
}

QString readFilePath(const Setting& setting) {
    static const QRegularExpression form(R"(\A/.)");
    return readMatching(setting, form, "a file's whole path, starting with /");
}

DatabaseUrl readDatabaseUrl(const Setting& setting) {
    const QString text = readText(setting);
    const auto pasted = attempt([&] { return parseDatabaseUrl(text); });
    if (!pasted) {
        refuse("cannot be used. " + pasted.error().message());
    }
    if (!pasted->password.isEmpty()) {
        refuse("holds a password, and a profile keeps no secrets. Take it out, then save it in the keychain "
               "from the console or set CHARGEONCE_DB_PASSWORD.");
    }
    return pasted->url;
}

} // namespace chargeonce::setting_values

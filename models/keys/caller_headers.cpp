#include "models/keys/caller_headers.h"

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>

namespace chargeonce {
namespace {

// Each application names its own, so a header is known by how its name ends.
constexpr auto credentialEndings = std::to_array<std::string_view>(
    {"authorization", "authentication", "auth", "jwt", "password", "secret", "apikey", "accesskey", "authkey",
     "secretkey", "subscriptionkey", "accesstoken", "apitoken", "authtoken", "privatetoken", "sessiontoken",
     "usertoken"});
/// These count beside the credentials or the cookies, and may end in "id" as well.
constexpr auto qualifierEndings = std::to_array<std::string_view>(
    {"key",      "token",    "credential",   "credentials", "account",  "client",    "customer", "email",
     "merchant", "org",      "organization", "session",     "shop",     "store",     "tenant",   "user",
     "username", "consumer", "identity",     "subject",     "clientdn", "clientsdn", "subjectdn"});
/// As those, anywhere in a name. A proxy that signs callers in adds them, as in `Cf-Access-Jwt-Assertion`.
constexpr auto qualifierWords = std::to_array<std::string_view>(
    {"jwt", "assertion", "oidc", "principal", "userinfo", "clientcert", "authenticated", "authrequest"});
constexpr auto authorizationSchemes = std::to_array<std::string_view>({"bearer", "basic", "token", "jwt"});
/// The last is Basic's empty name and password.
constexpr auto emptyValues = std::to_array<std::string_view>(
    {"", "\"\"", "null", "undefined", "none", "nil", "false", "deleted", "og=="});
constexpr qsizetype longestEmptyValue = 24;
/// Every visitor sends the same value.
constexpr auto publicWords = std::to_array<std::string_view>({"public", "publishable", "storefront"});
/// A retry may bring another value.
constexpr auto passingWords = std::to_array<std::string_view>(
    {"idempotency", "csrf", "xsrf", "forgery", "captcha", "turnstile", "verification", "requesttoken"});

std::string plainNameOf(const QByteArray& name) {
    std::string plain;
    for (const char letter : name) {
        if (letter != '-' && letter != '_') {
            plain += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
        }
    }
    return plain;
}

bool endsInAny(std::string_view name, std::span<const std::string_view> endings) {
    return !name.empty() && std::ranges::any_of(endings, [name](std::string_view ending) {
        return name.back() == ending.back() && name.ends_with(ending);
    });
}

bool holdsAny(std::string_view name, std::span<const std::string_view> words) {
    return std::ranges::any_of(
        words, [name](std::string_view word) { return name.find(word) != std::string_view::npos; });
}

bool isQualifier(std::string_view name) {
    name.remove_suffix(name.ends_with("id") ? 2 : 0);
    return endsInAny(name, qualifierEndings) || holdsAny(name, qualifierWords);
}

} // namespace

bool namesNobody(const QByteArray& value) {
    if (value.size() > longestEmptyValue) {
        return false;
    }
    const QByteArrayList words = value.simplified().toLower().split(' ');
    const auto isIn = [](std::span<const std::string_view> list, const QByteArray& word) {
        return std::ranges::find(list, std::string_view(word.constData(), word.size())) != list.end();
    };
    return isIn(emptyValues, words.mid(isIn(authorizationSchemes, words.first()) ? 1 : 0).join(' '));
}

CallerHeaders callerHeadersIn(const HeaderList& headers) {
    CallerHeaders found;
    for (const auto& [written, value] : headers) {
        const std::string name = plainNameOf(written);
        const bool isCredential = endsInAny(name, credentialEndings);
        if ((isCredential || isQualifier(name)) && !namesNobody(value) && !holdsAny(name, passingWords)) {
            found.headers.emplace_back(QByteArray::fromStdString(name), value);
            found.hasCredentials = found.hasCredentials || (isCredential && !holdsAny(name, publicWords));
        }
    }
    std::ranges::stable_sort(found.headers, {}, &HeaderList::value_type::first);
    return found;
}

} // namespace chargeonce

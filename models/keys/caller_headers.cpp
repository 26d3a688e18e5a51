#include "models/keys/caller_headers.h"

#include <algorithm>
#include <array>
#include <span>

namespace chargeonce {
namespace {

// Each application names its own, so a header is known by how its name ends.
constexpr auto credentialEndings = std::to_array<std::string_view>(
    {"authorization", "authentication", "auth", "jwt", "password", "secret", "apikey", "accesskey", "authkey",
     "secretkey", "subscriptionkey", "accesstoken", "apitoken", "authtoken", "privatetoken", "sessiontoken",
     "usertoken"});
/// These count beside the credentials or the cookies, and may end in "id" as well.
constexpr auto qualifierEndings = std::to_array<std::string_view>(
    {"key", "token", "credential", "credentials", "account", "client", "customer", "email", "merchant", "org",
     "organization", "session", "shop", "store", "tenant", "user", "username"});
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
    return endsInAny(name, qualifierEndings);
}

} // namespace

CallerHeaders callerHeadersIn(const HeaderList& headers) {
    CallerHeaders found;
    for (const auto& [written, value] : headers) {
        const std::string name = plainNameOf(written);
        const bool isCredential = endsInAny(name, credentialEndings);
        if ((isCredential || isQualifier(name)) && !value.isEmpty() && !holdsAny(name, passingWords)) {
            found.headers.emplace_back(QByteArray::fromStdString(name), value);
            found.hasCredentials = found.hasCredentials || (isCredential && !holdsAny(name, publicWords));
        }
    }
    std::ranges::stable_sort(found.headers, {}, &HeaderList::value_type::first);
    return found;
}

} // namespace chargeonce

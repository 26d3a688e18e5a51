#pragma once

#include "models/core/enum_names.h"
#include "models/core/ids.h"
#include "models/core/moment.h"
#include "models/net/http_message.h"

namespace chargeonce {

enum class KeyState { Pending, Completed, Failed, Expired };
constexpr auto namesOf(KeyState /*tag*/) {
    return std::to_array<EnumName<KeyState>>({{KeyState::Pending, "pending", "Pending"},
                                              {KeyState::Completed, "completed", "Completed"},
                                              {KeyState::Failed, "failed", "Failed"},
                                              {KeyState::Expired, "expired", "Expired"}});
}

/// An idempotency key with its scope: the same text on another route is another key.
struct KeyId {
    QString method;
    QString path;
    QString key;

    /// "POST /checkout".
    QString route() const;
    /// "POST /checkout 8e03978e".
    QString text() const;
    /// Reads `text`. Only the key can hold a space.
    static KeyId fromText(const QString& text) {
        return {text.section(u' ', 0, 0), text.section(u' ', 1, 1), text.section(u' ', 2)};
    }
    friend bool operator==(const KeyId&, const KeyId&) = default;
};

/// Another library's may have a status of 0, where it recorded none.
using StoredResponse = ServerResponse;

/// Names one claim of a key, so that whoever made an earlier one can no longer change it.
using ClaimToken = TextId<struct ClaimTokenTag>;
ClaimToken newClaimToken();
/// Rises with each token that a thread makes, and so orders its claims of one instant.
std::int64_t serialOf(const ClaimToken& token);

struct KeyRecord {
    KeyId id;
    ClaimToken token;
    KeyState storedState = KeyState::Pending; ///< Never `Expired`: time alone does that. See `stateAt`.
    QString fingerprint;                      ///< SHA-256 of the request's query and body, in hex.
    QString credentialsHash;
    Moment claimedAt;
    Moment expiresAt;
    std::optional<Moment> finishedAt;
    /// Empty while pending, and for a failure that a retry may run again.
    std::optional<StoredResponse> response;
    QString note; ///< Why it failed, or why its outcome is unknown, in a sentence.

    /// Another library's key may lack either time.
    bool hasClaimTime() const { return claimedAt != Moment(); }
    bool hasExpiry() const { return expiresAt != Moment::max(); }
    /// Whoever ran it has given up, so waiting is of no use.
    bool isOutcomeUnknown() const { return storedState == KeyState::Pending && !note.isEmpty(); }
    KeyState stateAt(Moment now) const { return now >= expiresAt ? KeyState::Expired : storedState; }
    Duration age(Moment now) const { return std::max(now - claimedAt, Duration::zero()); }
    Duration timeLeft(Moment now) const { return std::max(expiresAt - now, Duration::zero()); }

    friend bool operator==(const KeyRecord&, const KeyRecord&) = default;
};

/// In `pattern`, "*" stands for one segment of the path and a final "**" for any number.
bool fitsRoute(QStringView pattern, QStringView path);

struct KeyFilter {
    std::optional<KeyState> state;
    QString route;  ///< As `KeyId::route` gives it, or a pattern of those; empty for all.
    QString search; ///< The start of a key.
    /// Applied by `listKeys`, to our own keys only: their cursor is the time of the claim.
    std::optional<Period> claimed;

    bool matches(const KeyId& id) const {
        return (route.isEmpty() || fitsRoute(route, id.route())) && id.key.startsWith(search.trimmed());
    }
};

} // namespace chargeonce

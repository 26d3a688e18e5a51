#pragma once

#include "models/keys/redis_key_value.h"
#include "models/keys/redis_link.h"

#include <span>

namespace chargeonce {

/// How our keys lie in Redis, for a connection of any kind. Each key is a string that Redis expires by
/// itself. Sorted sets index them by claim and by state. An entry there is the key's place and then its name:
/// the index of claims sorts entries as text, and those of the states score them by expiry.
class RedisKeyCommands {
public:
    /// A connection that has run `loading` can name the script of changes by its hash.
    enum class Script { Sent, Loaded };
    static RedisCommand loading();

    /// Every name that they write starts with `prefix`.
    explicit RedisKeyCommands(QByteArray prefix, Script script = Script::Sent);

    /// One compare-and-set, as `KeyStore` describes them.
    struct Change {
        QByteArray name;
        QByteArray kind; ///< "claim", "release", or the state to finish in.
        QByteArray head; ///< That the key must have. A claim may also find it absent.
        QByteArray entry;
        QByteArray expiresAt;
        QByteArray lifeMs;
        QByteArray value;
    };
    static Change claim(const KeyRecord& record, const std::optional<KeyRecord>& replaced);
    static Change finish(const KeyRecord& record);
    static Change release(const KeyRecord& seen);

    /// Makes the changes at one instant. None may rest on the result of another of them.
    RedisCommand change(std::span<const Change> changes) const;
    static bool wasChanged(const RedisReply& reply, std::size_t index);

    RedisCommand purge(Moment expiredBy, int limit) const;
    RedisCommand find(std::span<const KeyId> ids) const;
    /// Far cheaper, and only for a key that is claimed if it is not found. It misses one that is still in its
    /// first layout; the claim then fails, and leaves the key in this one.
    RedisCommand findBeforeClaim(std::span<const KeyId> ids) const;
    /// Reads the reply to either.
    static std::optional<RedisKey> readKey(const KeyId& id, const RedisReply& reply, std::size_t index);

    QByteArray claimsIndex() const { return m_prefix + "claims"; }
    QByteArray indexOf(KeyState state) const;

private:
    RedisCommand withNames(RedisCommand command, std::span<const KeyId> ids) const;

    QByteArray m_prefix;
    QByteArray m_keyPrefix = m_prefix + "key:";
    RedisCommand m_changing;
    QByteArrayList m_indexes;
};

constexpr auto redisKeyStates = std::to_array({KeyState::Pending, KeyState::Completed, KeyState::Failed});

} // namespace chargeonce

#pragma once

#include "models/keys/redis_key_value.h"
#include "models/keys/redis_link.h"

#include <span>

namespace chargeonce {

/// What the names of a shop's keys and indexes start with.
struct RedisPrefixes {
    QByteArray own;
    /// Releases up to 0.2.0 named no shop. Every shop sees those keys, until one repeats a key's request.
    QByteArray unowned;
};

/// How our keys lie in Redis, for a connection of any kind. Each key is a string that Redis expires by
/// itself once it is finished. Sorted sets index them by claim and by state. An entry there is the key's
/// place and then its name: the index of claims sorts entries as text, and those of the states score them by
/// expiry.
class RedisKeyCommands {
public:
    /// A connection that has run `loading` can name the script of changes by its hash.
    enum class Script { Sent, Loaded };
    static RedisCommand loading();

    explicit RedisKeyCommands(RedisPrefixes prefixes, Script script = Script::Sent);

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
    /// Far cheaper, and only for a key that is claimed if it is not found. It misses one that an earlier
    /// release stored; the claim then fails, and leaves the key where this finds it.
    RedisCommand findBeforeClaim(std::span<const KeyId> ids) const;
    /// Reads the reply to either.
    static std::optional<RedisKey> readKey(const KeyId& id, const RedisReply& reply, std::size_t index);

    /// One set of indexes has each of these in front of its names.
    QByteArrayList indexPrefixes() const { return {m_prefixes.own, m_prefixes.unowned}; }
    static QByteArray claimsIndex(const QByteArray& prefix) { return prefix + "claims"; }
    static QByteArray indexOf(const QByteArray& prefix, KeyState state) {
        return prefix + nameOf(state).code;
    }

private:
    RedisCommand withNames(RedisCommand command, std::span<const KeyId> ids) const;

    RedisPrefixes m_prefixes;
    QByteArray m_keyPrefix = m_prefixes.own + "key:";
    RedisCommand m_changing;
};

constexpr auto redisKeyStates = std::to_array({KeyState::Pending, KeyState::Completed, KeyState::Failed});

} // namespace chargeonce

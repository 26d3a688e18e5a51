#pragma once

#include "models/keys/key_record.h"
#include "models/keys/redis_link.h"

#include <span>

namespace chargeonce {

/// How our keys lie in Redis, for a connection of any kind. Each key is a hash that Redis expires by itself.
/// Sorted sets index the keys by claim and by state.
class RedisKeyCommands {
public:
    /// A connection that has run `loading` can name the script of changes by its hash.
    enum class Script { Sent, Loaded };
    static RedisCommand loading();

    /// Every name that they write starts with `prefix`.
    explicit RedisKeyCommands(QByteArray prefix, Script script = Script::Sent);

    /// One compare-and-set, as `KeyStore` describes them.
    struct Change {
        QByteArray kind;
        KeyId id;
        QByteArrayList arguments;
    };
    static Change claim(const KeyRecord& record, const std::optional<KeyRecord>& replaced);
    static Change finish(const KeyRecord& record);
    static Change release(const KeyRecord& seen);

    static constexpr std::size_t mostChanges = 64;
    /// Makes the changes at one instant. None may rest on the result of another of them.
    RedisCommand change(std::span<const Change> changes) const;
    static bool wasChanged(const RedisReply& reply, std::size_t index);

    RedisCommand purge(Moment expiredBy, int limit) const;
    RedisCommand find(const KeyId& id) const;
    /// Both read the reply to `find`.
    static std::optional<KeyRecord> readKey(const KeyId& id, const RedisReply& reply);
    static QByteArray readEntry(const RedisReply& reply);

    QByteArray claimsIndex() const { return m_prefix + "claims"; }
    QByteArray indexOf(KeyState state) const;

private:
    QByteArray hashOf(const KeyId& id) const;

    QByteArray m_prefix;
    RedisCommand m_changing;
    QByteArrayList m_sharedNames;
};

/// An index entry is the claim's time and its number, padded, and then the key's name. The index of claims
/// sorts entries as text; those of the states score them by expiry.
constexpr int redisDigits = 16;
constexpr auto redisKeyStates = std::to_array({KeyState::Pending, KeyState::Completed, KeyState::Failed});
QByteArray redisNumber(std::int64_t number);
QByteArray redisTime(Moment moment);

} // namespace chargeonce

#pragma once

#include "models/keys/key_record.h"
#include "models/keys/redis_link.h"

namespace chargeonce {

/// How our keys lie in Redis, for a connection of any kind. Each key is a hash that Redis expires by itself.
/// Sorted sets index the keys by claim and by state.
class RedisKeyCommands {
public:
    /// A connection that has loaded `scripts` can name them by their hashes.
    enum class Scripts { Sent, Loaded };
    static QByteArrayList scripts();

    /// Every name that they write starts with `prefix`.
    explicit RedisKeyCommands(QByteArray prefix, Scripts scripts = Scripts::Sent);

    RedisCommand find(const KeyId& id) const;
    /// These are answered with 1 if they changed the key. `KeyStore` says when they do.
    RedisCommand claim(const KeyRecord& record, const std::optional<KeyRecord>& replaced) const;
    RedisCommand finish(const KeyRecord& record) const;
    RedisCommand release(const KeyRecord& seen) const;
    RedisCommand purge(Moment expiredBy, int limit) const;

    /// Both read the reply to `find`.
    static std::optional<KeyRecord> readKey(const KeyId& id, const RedisReply& reply);
    static QByteArray readEntry(const RedisReply& reply);

    QByteArray claimsIndex() const { return m_prefix + "claims"; }
    QByteArray indexOf(KeyState state) const;

private:
    struct Script;
    QByteArray hashOf(const KeyId& id) const;
    RedisCommand running(const Script& script, const KeyId& id,
                         std::initializer_list<QByteArray> arguments) const;

    QByteArray m_prefix;
    Scripts m_scripts;
    QByteArrayList m_sharedNames;
};

/// An index entry is the claim's time and its number, padded, and then the key's name. The index of claims
/// sorts entries as text; those of the states score them by expiry.
constexpr int redisDigits = 16;
constexpr auto redisKeyStates = std::to_array({KeyState::Pending, KeyState::Completed, KeyState::Failed});
QByteArray redisNumber(std::int64_t number);
QByteArray redisTime(Moment moment);

} // namespace chargeonce

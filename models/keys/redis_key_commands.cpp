#include "models/keys/redis_key_commands.h"

#include "models/keys/redis_key_scripts.h"

#include <QCryptographicHash>

namespace chargeonce {
namespace {

QByteArray scriptOf(const char* body) {
    return QByteArray(redis_scripts::prelude) + body;
}

RedisKeyCommands::Change changeOf(const KeyRecord& record, QByteArray kind, QByteArray head,
                                  std::optional<KeyState> stored) {
    const QByteArray name = record.id.text().toUtf8();
    const QByteArray place = redisPlaceOf(record);
    return {.name = name,
            .kind = std::move(kind),
            .head = std::move(head),
            .entry = place + name,
            .expiresAt = redisTime(record.expiresAt),
            .value = stored ? redisValueOf(record, *stored, place) : QByteArray()};
}

} // namespace

RedisCommand RedisKeyCommands::loading() {
    return {"SCRIPT", "LOAD", scriptOf(redis_scripts::change)};
}

RedisKeyCommands::RedisKeyCommands(RedisPrefixes prefixes, Script script)
    : m_prefixes(std::move(prefixes)), m_changing{"EVAL", scriptOf(redis_scripts::change)} {
    if (script == Script::Loaded) {
        m_changing = {"EVALSHA",
                      QCryptographicHash::hash(m_changing.last(), QCryptographicHash::Sha1).toHex()};
    }
}

RedisKeyCommands::Change RedisKeyCommands::claim(const KeyRecord& record,
                                                 const std::optional<KeyRecord>& replaced) {
    return changeOf(record, "claim",
                    replaced ? redisHeadOf(replaced->token, replaced->storedState) : QByteArray(),
                    KeyState::Pending);
}

RedisKeyCommands::Change RedisKeyCommands::finish(const KeyRecord& record) {
    Change change = changeOf(record, nameOf(record.storedState).code,
                             redisHeadOf(record.token, KeyState::Pending), record.storedState);
    if (record.storedState != KeyState::Pending) {
        // A life rather than a deadline, so that a server whose clock runs ahead forgets nothing early.
        const auto life = std::chrono::ceil<std::chrono::milliseconds>(
            record.expiresAt - record.finishedAt.value_or(record.claimedAt));
        change.lifeMs = QByteArray::number(std::max<std::int64_t>(life.count(), 1));
    }
    return change;
}

RedisKeyCommands::Change RedisKeyCommands::release(const KeyRecord& seen) {
    return changeOf(seen, "release", redisHeadOf(seen.token, seen.storedState), std::nullopt);
}

RedisCommand RedisKeyCommands::change(std::span<const Change> changes) const {
    RedisCommand command = m_changing;
    command.reserve(command.size() + 3 + (7 * std::ssize(changes)));
    command << QByteArray::number(std::ssize(changes));
    for (const Change& each : changes) {
        command << m_keyPrefix + each.name;
    }
    command << m_prefixes.own << m_prefixes.unowned;
    for (const Change& each : changes) {
        command << each.kind << each.head << each.entry << each.expiresAt << each.lifeMs << each.value;
    }
    return command;
}

bool RedisKeyCommands::wasChanged(const RedisReply& reply, std::size_t index) {
    return reply.items.at(index).number == 1;
}

RedisCommand RedisKeyCommands::withNames(RedisCommand command, std::span<const KeyId> ids) const {
    command.reserve(command.size() + std::ssize(ids));
    for (const KeyId& id : ids) {
        command << m_keyPrefix + id.text().toUtf8();
    }
    return command;
}

RedisCommand RedisKeyCommands::find(std::span<const KeyId> ids) const {
    return withNames({"EVAL", scriptOf(redis_scripts::find), QByteArray::number(std::ssize(ids))}, ids) +
           RedisCommand{m_prefixes.own, m_prefixes.unowned};
}

RedisCommand RedisKeyCommands::findBeforeClaim(std::span<const KeyId> ids) const {
    return withNames({"MGET"}, ids);
}

std::optional<RedisKey> RedisKeyCommands::readKey(const KeyId& id, const RedisReply& reply,
                                                  std::size_t index) {
    const RedisReply& value = reply.items.at(index);
    return value.isNil ? std::nullopt : std::optional(readRedisValue(id, value.bytes));
}

RedisCommand RedisKeyCommands::purge(Moment expiredBy, int limit) const {
    return {"EVAL",
            scriptOf(redis_scripts::purge),
            "0",
            m_prefixes.own,
            m_prefixes.unowned,
            redisTime(expiredBy),
            QByteArray::number(limit)};
}

} // namespace chargeonce

#include "models/keys/redis_key_commands.h"

#include <QCryptographicHash>

namespace chargeonce {
namespace {

// Version 0.1.0 kept a key as a hash. This gives any key's value, and whether it was one of those.
constexpr auto valueFunction = R"(
local function valueOf(name)
  local value = redis.pcall('GET', name)
  if type(value) ~= 'table' then return value, false end
  local old = redis.pcall('HMGET', name, 'token', 'state', 'entry', 'expires_at', 'fingerprint',
                          'credentials_hash', 'finished_at', 'status', 'note', 'headers', 'body')
  for field = 1, 11 do old[field] = old[field] or '' end
  old[3] = old[3]:sub(1, 32)
  return table.concat(old, '\n', 1, 8) .. '\n' .. #old[9] .. '\n' .. #old[10] .. '\n' ..
         table.concat(old, '', 9, 11), true
end
)";

constexpr auto findBody = R"(
local values = {}
for item, name in ipairs(KEYS) do values[item] = valueOf(name) end
return values
)";

// KEYS are the four indexes and then a key for each change. ARGV has the other six members of each change.
// The indexes are written once for all, which halves a change's cost.
// A full server refuses a script only at its first write, so for a claim or a finish that write needs memory.
constexpr auto changeBody = R"(
local claims, index = KEYS[1], {pending = KEYS[2], completed = KEYS[3], failed = KEYS[4]}
local claimed, finished, entered = {}, {}, {pending = {}, completed = {}, failed = {}}
local longestLife = 1
local function add(list, score, entry) list[#list + 1] = score; list[#list + 1] = entry end
local function outlive(name, life)
  if redis.call('PTTL', name) < life then redis.call('PEXPIRE', name, string.format('%d', life)) end
end
local function heldWith(name, head)
  local held, isOld = valueOf(name)
  if isOld then redis.call('SET', name, held, 'KEEPTTL') end
  return held and head ~= '' and held:sub(1, #head) == head and held
end
local function forget(name, head, entry)
  local held = heldWith(name, head)
  if not held then return false end
  local itsEntry = held:sub(#head + 1, #head + 32) .. entry:sub(33)
  redis.call('DEL', name)
  redis.call('ZREM', claims, itsEntry)
  redis.call('ZREM', index[head:match('\n(%a+)\n$')], itsEntry)
  return true
end

local function change(name, kind, head, entry, expiresAt, life, value)
  if kind == 'release' then return forget(name, head, entry) end
  if kind == 'claim' then
    if not redis.call('SET', name, value, 'NX', 'PX', life) then
      if not forget(name, head, entry) then return false end
      redis.call('SET', name, value, 'PX', life)
    end
    longestLife = math.max(longestLife, tonumber(life))
    add(claimed, '0', entry)
    add(entered.pending, expiresAt, entry)
    return true
  end
  if not heldWith(name, head) then return false end
  redis.call('SET', name, value, 'KEEPTTL')
  if kind ~= 'pending' then finished[#finished + 1] = entry end
  add(entered[kind], expiresAt, entry)
  return true
end

local results = {}
for item = 1, #KEYS - 4 do
  results[item] = change(KEYS[item + 4], unpack(ARGV, item * 6 - 5, item * 6)) and 1 or 0
end
if #claimed > 0 then
  redis.call('ZADD', claims, unpack(claimed))
  outlive(claims, longestLife)
end
if #finished > 0 then redis.call('ZREM', index.pending, unpack(finished)) end
for state, entries in pairs(entered) do
  if #entries > 0 then
    redis.call('ZADD', index[state], unpack(entries))
    outlive(index[state], math.max(redis.call('PTTL', claims), 1))
  end
end
return results
)";

constexpr auto purgeScript = R"(
local purged = 0
for index = 2, 4 do
  for _, entry in ipairs(redis.call('ZRANGEBYSCORE', KEYS[index], '-inf', ARGV[1], 'LIMIT', 0, ARGV[2] - purged)) do
    redis.call('ZREM', KEYS[index], entry)
    redis.call('ZREM', KEYS[1], entry)
    purged = purged + 1
  end
end
return purged
)";

QByteArray changeScript() {
    return QByteArray(valueFunction) + changeBody;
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
    return {"SCRIPT", "LOAD", changeScript()};
}

RedisKeyCommands::RedisKeyCommands(QByteArray prefix, Script script)
    : m_prefix(std::move(prefix)),
      m_changing(
          script == Script::Loaded
              ? RedisCommand{"EVALSHA",
                             QCryptographicHash::hash(changeScript(), QCryptographicHash::Sha1).toHex()}
              : RedisCommand{"EVAL", changeScript()}),
      m_indexes{claimsIndex()} {
    for (const KeyState state : redisKeyStates) {
        m_indexes.append(indexOf(state));
    }
}

QByteArray RedisKeyCommands::indexOf(KeyState state) const {
    return m_prefix + nameOf(state).code;
}

RedisKeyCommands::Change RedisKeyCommands::claim(const KeyRecord& record,
                                                 const std::optional<KeyRecord>& replaced) {
    Change change = changeOf(record, "claim",
                             replaced ? redisHeadOf(replaced->token, replaced->storedState) : QByteArray(),
                             KeyState::Pending);
    // A life rather than a deadline, so that a server whose clock runs ahead forgets nothing early.
    const auto life = std::chrono::ceil<std::chrono::milliseconds>(record.expiresAt - record.claimedAt);
    change.lifeMs = QByteArray::number(std::max<std::int64_t>(life.count(), 1));
    return change;
}

RedisKeyCommands::Change RedisKeyCommands::finish(const KeyRecord& record) {
    return changeOf(record, nameOf(record.storedState).code, redisHeadOf(record.token, KeyState::Pending),
                    record.storedState);
}

RedisKeyCommands::Change RedisKeyCommands::release(const KeyRecord& seen) {
    return changeOf(seen, "release", redisHeadOf(seen.token, seen.storedState), std::nullopt);
}

RedisCommand RedisKeyCommands::change(std::span<const Change> changes) const {
    RedisCommand command = m_changing;
    command.reserve(command.size() + 1 + m_indexes.size() + (7 * std::ssize(changes)));
    command << QByteArray::number(m_indexes.size() + std::ssize(changes)) << m_indexes;
    for (const Change& each : changes) {
        command << m_keyPrefix + each.name;
    }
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
    return withNames({"EVAL", QByteArray(valueFunction) + findBody, QByteArray::number(std::ssize(ids))},
                     ids);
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
    return RedisCommand{"EVAL", purgeScript, QByteArray::number(m_indexes.size())} + m_indexes +
           RedisCommand{redisTime(expiredBy), QByteArray::number(limit)};
}

} // namespace chargeonce

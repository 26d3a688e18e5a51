#include "models/keys/redis_key_commands.h"

#include "models/keys/key_store.h"

#include <QCryptographicHash>

namespace chargeonce {
namespace {

// KEYS are the five shared names and then a hash for each change. ARGV has, for each change, its kind, the
// number of its arguments, and those. The indexes are written once for all, which halves a change's cost.
// A full server refuses a script only at its first write, so for a claim or a finish that write needs memory.
constexpr auto changeScript = R"(
local claims, sequence = KEYS[1], KEYS[2]
local index = {pending = KEYS[3], completed = KEYS[4], failed = KEYS[5]}
local claimed, finished, entered = {}, {}, {pending = {}, completed = {}, failed = {}}
local number, longestLife = nil, 1
local function add(list, score, entry) list[#list + 1] = score; list[#list + 1] = entry end
local function forget(hash, held)
  redis.call('DEL', hash)
  redis.call('ZREM', claims, held[3])
  redis.call('ZREM', index[held[2]], held[3])
end
local function outlive(name, life)
  if redis.call('PTTL', name) < life then redis.call('PEXPIRE', name, string.format('%d', life)) end
end

local change = {}
function change.claim(hash, held, oldToken, oldState, name, claimedAt, expiresAt, life, ...)
  if held[1] and (held[1] ~= oldToken or held[2] ~= oldState) then return 0 end
  number = (number or redis.call('INCRBY', sequence, #KEYS - 5) - (#KEYS - 5)) + 1
  local entry = claimedAt .. string.format('%016d', number) .. name
  if held[1] then forget(hash, held) end
  redis.call('HSET', hash, 'state', 'pending', 'entry', entry, 'expires_at', expiresAt, ...)
  redis.call('PEXPIRE', hash, life)
  longestLife = math.max(longestLife, tonumber(life))
  add(claimed, '0', entry)
  add(entered.pending, expiresAt, entry)
  return 1
end
function change.finish(hash, held, token, state, expiresAt, ...)
  if held[1] ~= token or held[2] ~= 'pending' then return 0 end
  redis.call('HSET', hash, 'state', state, 'expires_at', expiresAt, ...)
  if state == 'pending' then
    redis.call('ZADD', index.pending, expiresAt, held[3])
  else
    finished[#finished + 1] = held[3]
    add(entered[state], expiresAt, held[3])
  end
  return 1
end
function change.release(hash, held, token, state)
  if held[1] ~= token or held[2] ~= state then return 0 end
  forget(hash, held)
  return 1
end

local results, at = {}, 1
for item = 6, #KEYS do
  local hash, last = KEYS[item], at + 1 + ARGV[at + 1]
  local held = redis.call('HMGET', hash, 'token', 'state', 'entry')
  results[item - 5] = change[ARGV[at]](hash, held, unpack(ARGV, at + 2, last))
  at = last + 1
end
if #claimed > 0 then
  redis.call('ZADD', claims, unpack(claimed))
  outlive(claims, longestLife)
  outlive(sequence, longestLife)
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
for index = 3, 5 do
  for _, entry in ipairs(redis.call('ZRANGEBYSCORE', KEYS[index], '-inf', ARGV[1], 'LIMIT', 0, ARGV[2] - purged)) do
    redis.call('ZREM', KEYS[index], entry)
    redis.call('ZREM', KEYS[1], entry)
    purged = purged + 1
  end
end
return purged
)";

QByteArray bytesOf(KeyState state) {
    return nameOf(state).code;
}

Moment momentOf(QByteArrayView bytes) {
    return Moment(Duration(bytes.toLongLong()));
}

} // namespace

QByteArray redisNumber(std::int64_t number) {
    return QByteArray::number(number).rightJustified(redisDigits, '0');
}

QByteArray redisTime(Moment moment) {
    return redisNumber(moment.time_since_epoch().count());
}

RedisCommand RedisKeyCommands::loading() {
    return {"SCRIPT", "LOAD", changeScript};
}

RedisKeyCommands::RedisKeyCommands(QByteArray prefix, Script script)
    : m_prefix(std::move(prefix)),
      m_changing(script == Script::Loaded
                     ? RedisCommand{"EVALSHA",
                                    QCryptographicHash::hash(changeScript, QCryptographicHash::Sha1).toHex()}
                     : RedisCommand{"EVAL", changeScript}),
      m_sharedNames{claimsIndex(), m_prefix + "sequence"} {
    for (const KeyState state : redisKeyStates) {
        m_sharedNames.append(indexOf(state));
    }
}

QByteArray RedisKeyCommands::hashOf(const KeyId& id) const {
    return m_prefix + "key:" + id.text().toUtf8();
}

QByteArray RedisKeyCommands::indexOf(KeyState state) const {
    return m_prefix + bytesOf(state);
}

RedisCommand RedisKeyCommands::change(std::span<const Change> changes) const {
    RedisCommand command = m_changing;
    command.append(QByteArray::number(m_sharedNames.size() + std::ssize(changes)));
    command.append(m_sharedNames);
    for (const Change& each : changes) {
        command.append(hashOf(each.id));
    }
    for (const Change& each : changes) {
        command << each.kind << QByteArray::number(each.arguments.size()) << each.arguments;
    }
    return command;
}

bool RedisKeyCommands::wasChanged(const RedisReply& reply, std::size_t index) {
    return reply.items.at(index).number == 1;
}

RedisCommand RedisKeyCommands::find(const KeyId& id) const {
    static const RedisCommand reading{
        "HMGET",      {},     "entry",       "token",  "state",   "fingerprint", "credentials_hash",
        "expires_at", "note", "finished_at", "status", "headers", "body"};
    RedisCommand command = reading;
    command[1] = hashOf(id);
    return command;
}

QByteArray RedisKeyCommands::readEntry(const RedisReply& reply) {
    return reply.items.at(0).bytes;
}

std::optional<KeyRecord> RedisKeyCommands::readKey(const KeyId& id, const RedisReply& reply) {
    const std::vector<RedisReply>& fields = reply.items;
    if (fields.at(0).isNil) {
        return std::nullopt;
    }
    const auto text = [&](std::size_t field) { return QString::fromUtf8(fields.at(field).bytes); };
    KeyRecord record{.id = id,
                     .token = ClaimToken(text(1)),
                     .storedState = fromCode<KeyState>(text(2)).value_or(KeyState::Pending),
                     .fingerprint = text(3),
                     .credentialsHash = text(4),
                     .claimedAt = momentOf(fields[0].bytes.left(redisDigits)),
                     .expiresAt = momentOf(fields.at(5).bytes),
                     .note = text(6)};
    if (!fields.at(7).isNil) {
        record.finishedAt = momentOf(fields[7].bytes);
    }
    if (!fields.at(8).isNil) {
        record.response = {fields[8].bytes.toInt(), unpackedHeaders(fields.at(9).bytes), fields.at(10).bytes};
    }
    return record;
}

RedisKeyCommands::Change RedisKeyCommands::claim(const KeyRecord& record,
                                                 const std::optional<KeyRecord>& replaced) {
    // A life rather than a deadline, so that a server whose clock runs ahead forgets nothing early.
    const auto life = std::chrono::ceil<std::chrono::milliseconds>(record.expiresAt - record.claimedAt);
    return {"claim",
            record.id,
            {replaced ? replaced->token.text().toUtf8() : QByteArray(),
             replaced ? bytesOf(replaced->storedState) : QByteArray(), record.id.text().toUtf8(),
             redisTime(record.claimedAt), redisTime(record.expiresAt), QByteArray::number(life.count()),
             "token", record.token.text().toUtf8(), "fingerprint", record.fingerprint.toUtf8(),
             "credentials_hash", record.credentialsHash.toUtf8()}};
}

RedisKeyCommands::Change RedisKeyCommands::finish(const KeyRecord& record) {
    QByteArrayList arguments{record.token.text().toUtf8(), bytesOf(record.storedState),
                             redisTime(record.expiresAt), "note", record.note.toUtf8()};
    if (record.finishedAt) {
        arguments += {"finished_at", redisTime(*record.finishedAt)};
    }
    if (const auto& response = record.response) {
        arguments += {"status",  QByteArray::number(response->status),
                      "headers", packedHeaders(response->headers),
                      "body",    response->body};
    }
    return {"finish", record.id, arguments};
}

RedisKeyCommands::Change RedisKeyCommands::release(const KeyRecord& seen) {
    return {"release", seen.id, {seen.token.text().toUtf8(), bytesOf(seen.storedState)}};
}

RedisCommand RedisKeyCommands::purge(Moment expiredBy, int limit) const {
    return RedisCommand{"EVAL", purgeScript, QByteArray::number(m_sharedNames.size())} + m_sharedNames +
           RedisCommand{redisTime(expiredBy), QByteArray::number(limit)};
}

} // namespace chargeonce

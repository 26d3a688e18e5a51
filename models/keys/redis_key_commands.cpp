#include "models/keys/redis_key_commands.h"

#include "models/keys/key_store.h"

#include <QCryptographicHash>

namespace chargeonce {
namespace {

constexpr auto preamble = R"(
local hash, claims, sequence = KEYS[1], KEYS[2], KEYS[3]
local index = {pending = KEYS[4], completed = KEYS[5], failed = KEYS[6]}
local function held() return unpack(redis.call('HMGET', hash, 'token', 'state', 'entry')) end
local function outlive(name, life)
  if redis.call('PTTL', name) < tonumber(life) then redis.call('PEXPIRE', name, life) end
end
local function forget(state, entry)
  redis.call('DEL', hash)
  redis.call('ZREM', claims, entry)
  redis.call('ZREM', index[state], entry)
end
)";

// A full server refuses a script only at its first write, so that write is one that needs memory.
constexpr auto claimScript = R"(
local oldToken, oldState, name, claimedAt, expiresAt, life = unpack(ARGV, 1, 6)
local token, state, oldEntry = held()
if token and (token ~= oldToken or state ~= oldState) then return 0 end
local entry = claimedAt .. string.format('%016d', redis.call('INCR', sequence)) .. name
if token then forget(state, oldEntry) end
redis.call('HSET', hash, 'state', 'pending', 'entry', entry, 'expires_at', expiresAt, unpack(ARGV, 7))
redis.call('ZADD', claims, 0, entry)
redis.call('ZADD', index.pending, expiresAt, entry)
for _, written in ipairs({hash, claims, sequence, index.pending}) do outlive(written, life) end
return 1
)";

constexpr auto finishScript = R"(
local expiresAt = ARGV[4]
local token, state, entry = held()
if token ~= ARGV[1] or state ~= 'pending' then return 0 end
redis.call('HSET', hash, 'state', ARGV[2], unpack(ARGV, 3))
redis.call('ZREM', index.pending, entry)
redis.call('ZADD', index[ARGV[2]], expiresAt, entry)
outlive(index[ARGV[2]], math.max(redis.call('PTTL', hash), 1))
return 1
)";

constexpr auto releaseScript = R"(
local token, state, entry = held()
if token ~= ARGV[1] or state ~= ARGV[2] then return 0 end
forget(state, entry)
return 1
)";

constexpr auto purgeScript = R"(
local purged = 0
for _, name in pairs(index) do
  for _, entry in ipairs(redis.call('ZRANGEBYSCORE', name, '-inf', ARGV[1], 'LIMIT', 0, ARGV[2] - purged)) do
    redis.call('ZREM', name, entry)
    redis.call('ZREM', claims, entry)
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

struct RedisKeyCommands::Script {
    explicit Script(const char* body) : text(QByteArray(preamble) + body) {}

    QByteArray text;
    QByteArray hash = QCryptographicHash::hash(text, QCryptographicHash::Sha1).toHex();
};

QByteArray redisNumber(std::int64_t number) {
    return QByteArray::number(number).rightJustified(redisDigits, '0');
}

QByteArray redisTime(Moment moment) {
    return redisNumber(moment.time_since_epoch().count());
}

QByteArrayList RedisKeyCommands::scripts() {
    return {Script(claimScript).text, Script(finishScript).text, Script(releaseScript).text,
            Script(purgeScript).text};
}

RedisKeyCommands::RedisKeyCommands(QByteArray prefix, Scripts scripts)
    : m_prefix(std::move(prefix)), m_scripts(scripts), m_sharedNames{claimsIndex(), m_prefix + "sequence"} {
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

RedisCommand RedisKeyCommands::running(const Script& script, const KeyId& id,
                                       std::initializer_list<QByteArray> arguments) const {
    const bool isLoaded = m_scripts == Scripts::Loaded;
    return RedisCommand{isLoaded ? "EVALSHA" : "EVAL", isLoaded ? script.hash : script.text, "6",
                        hashOf(id)} +
           m_sharedNames + arguments;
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

RedisCommand RedisKeyCommands::claim(const KeyRecord& record,
                                     const std::optional<KeyRecord>& replaced) const {
    static const Script script(claimScript);
    // A life rather than a deadline, so that a server whose clock runs ahead forgets nothing early.
    const auto life = std::chrono::ceil<std::chrono::milliseconds>(record.expiresAt - record.claimedAt);
    return running(script, record.id,
                   {replaced ? replaced->token.text().toUtf8() : QByteArray(),
                    replaced ? bytesOf(replaced->storedState) : QByteArray(), record.id.text().toUtf8(),
                    redisTime(record.claimedAt), redisTime(record.expiresAt),
                    QByteArray::number(life.count()), "token", record.token.text().toUtf8(), "fingerprint",
                    record.fingerprint.toUtf8(), "credentials_hash", record.credentialsHash.toUtf8()});
}

RedisCommand RedisKeyCommands::finish(const KeyRecord& record) const {
    static const Script script(finishScript);
    RedisCommand command = running(script, record.id,
                                   {record.token.text().toUtf8(), bytesOf(record.storedState), "expires_at",
                                    redisTime(record.expiresAt), "note", record.note.toUtf8()});
    if (record.finishedAt) {
        command += {"finished_at", redisTime(*record.finishedAt)};
    }
    if (const auto& response = record.response) {
        command += {"status",  QByteArray::number(response->status),
                    "headers", packedHeaders(response->headers),
                    "body",    response->body};
    }
    return command;
}

RedisCommand RedisKeyCommands::release(const KeyRecord& seen) const {
    static const Script script(releaseScript);
    return running(script, seen.id, {seen.token.text().toUtf8(), bytesOf(seen.storedState)});
}

RedisCommand RedisKeyCommands::purge(Moment expiredBy, int limit) const {
    static const Script script(purgeScript);
    return running(script, {}, {redisTime(expiredBy), QByteArray::number(limit)});
}

} // namespace chargeonce

#include "models/keys/redis_key_store.h"

#include "models/core/collections.h"

namespace chargeonce {
namespace {

// An index entry is the claim's time and its number, 16 digits each, and then the key's name. The index of
// claims sorts entries as text; those of the states score them by expiry.
constexpr int digits = 16;
constexpr int placeSize = 2 * digits;
constexpr int walkedAtOnce = 2000;
constexpr auto storedStates = std::to_array({KeyState::Pending, KeyState::Completed, KeyState::Failed});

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

QByteArray padded(std::int64_t number) {
    return QByteArray::number(number).rightJustified(digits, '0');
}

QByteArray bytesOf(Moment moment) {
    return padded(moment.time_since_epoch().count());
}

QByteArray bytesOf(KeyState state) {
    return codeOf(state).toUtf8();
}

Moment momentOf(const QByteArray& bytes) {
    return Moment(Duration(bytes.toLongLong()));
}

KeyId idOf(const QByteArray& entry) {
    return KeyId::fromText(QString::fromUtf8(entry.sliced(placeSize)));
}

PageCursor cursorOf(const QByteArray& entry) {
    return {entry.first(digits).toLongLong(), entry.sliced(digits, digits).toLongLong()};
}

QByteArrayList textsOf(const RedisReply& reply) {
    const auto texts = pluck(reply.items, &RedisReply::bytes);
    return {texts.begin(), texts.end()};
}

RedisCommand reading(const QByteArray& hash) {
    return {"HMGET",      hash,   "entry",       "token",  "state",   "fingerprint", "credentials_hash",
            "expires_at", "note", "finished_at", "status", "headers", "body"};
}

std::optional<KeyRecord> readKey(const RedisReply& reply) {
    const std::vector<RedisReply>& fields = reply.items;
    if (fields.at(0).isNil) {
        return std::nullopt;
    }
    const auto text = [&](std::size_t field) { return QString::fromUtf8(fields.at(field).bytes); };
    KeyRecord record{.id = idOf(fields[0].bytes),
                     .token = ClaimToken(text(1)),
                     .storedState = fromCode<KeyState>(text(2)).value_or(KeyState::Pending),
                     .fingerprint = text(3),
                     .credentialsHash = text(4),
                     .claimedAt = momentOf(fields[0].bytes.first(digits)),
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

} // namespace

QByteArray RedisKeyStore::hashOf(const KeyId& id) const {
    return m_prefix + "key:" + id.text().toUtf8();
}

QByteArray RedisKeyStore::indexOf(KeyState state) const {
    return m_prefix + bytesOf(state);
}

std::int64_t RedisKeyStore::run(const char* script, const KeyId& id, const RedisCommand& arguments) {
    RedisCommand command{"EVAL",     QByteArray(preamble) + script, "6",
                         hashOf(id), m_prefix + "claims",           m_prefix + "sequence"};
    for (const KeyState state : storedStates) {
        command.append(indexOf(state));
    }
    return m_link.change(command + arguments).number;
}

std::optional<KeyRecord> RedisKeyStore::find(const KeyId& id) {
    return readKey(m_link.read(reading(hashOf(id))));
}

bool RedisKeyStore::claim(const KeyRecord& record, const std::optional<KeyRecord>& replaced) {
    // A life rather than a deadline, so that a server whose clock runs ahead forgets nothing early.
    const auto life = std::chrono::ceil<std::chrono::milliseconds>(record.expiresAt - record.claimedAt);
    return run(claimScript, record.id,
               {replaced ? replaced->token.text().toUtf8() : QByteArray(),
                replaced ? bytesOf(replaced->storedState) : QByteArray(), record.id.text().toUtf8(),
                bytesOf(record.claimedAt), bytesOf(record.expiresAt), QByteArray::number(life.count()),
                "token", record.token.text().toUtf8(), "fingerprint", record.fingerprint.toUtf8(),
                "credentials_hash", record.credentialsHash.toUtf8()}) == 1;
}

bool RedisKeyStore::finish(const KeyRecord& record) {
    RedisCommand arguments{record.token.text().toUtf8(),
                           bytesOf(record.storedState),
                           "expires_at",
                           bytesOf(record.expiresAt),
                           "note",
                           record.note.toUtf8()};
    if (record.finishedAt) {
        arguments += {"finished_at", bytesOf(*record.finishedAt)};
    }
    if (const auto& response = record.response) {
        arguments += {"status",  QByteArray::number(response->status),
                      "headers", packedHeaders(response->headers),
                      "body",    response->body};
    }
    return run(finishScript, record.id, arguments) == 1;
}

bool RedisKeyStore::release(const KeyRecord& seen) {
    return run(releaseScript, seen.id, {seen.token.text().toUtf8(), bytesOf(seen.storedState)}) == 1;
}

std::int64_t RedisKeyStore::purge(Moment expiredBy, int limit) {
    return run(purgeScript, {}, {bytesOf(expiredBy), QByteArray::number(limit)});
}

QByteArrayList RedisKeyStore::entriesBelow(const QByteArray& before, std::optional<KeyState> state,
                                           Moment now) {
    // Pending and failed keys are few among many, so their own index is the short way to them.
    if (const QByteArray alive = '(' + bytesOf(now);
        state && m_link.read({"ZCOUNT", indexOf(*state), alive, "+inf"}).number <= walkedAtOnce) {
        QByteArrayList entries = textsOf(m_link.read({"ZRANGEBYSCORE", indexOf(*state), alive, "+inf"}));
        entries.removeIf([&](const QByteArray& entry) { return entry >= before; });
        std::ranges::sort(entries, std::greater());
        return entries;
    }
    return textsOf(m_link.read({"ZREVRANGEBYLEX", m_prefix + "claims", '(' + before, "-", "LIMIT", "0",
                                QByteArray::number(walkedAtOnce)}));
}

QByteArrayList RedisKeyStore::inState(const QByteArrayList& entries, KeyState state) {
    const RedisReply scores = m_link.read(RedisCommand{"ZMSCORE", indexOf(state)} + entries);
    QByteArrayList kept;
    for (qsizetype index = 0; index < entries.size(); ++index) {
        if (!scores.items.at(index).isNil) {
            kept.append(entries[index]);
        }
    }
    return kept;
}

Page<KeyRecord> RedisKeyStore::list(const KeyFilter& filter, const PageRequest& request, Moment now) {
    Page<KeyRecord> page;
    PageCursor last;
    QByteArray before =
        request.after ? padded(request.after->sortKey) + padded(request.after->tieBreak) : "~";
    for (QByteArrayList entries; !(entries = entriesBelow(before, filter.state, now)).isEmpty();) {
        before = entries.last();
        entries.removeIf([&](const QByteArray& entry) { return !filter.matches(idOf(entry)); });
        if (filter.state && !entries.isEmpty()) {
            entries = inState(entries, *filter.state);
        }
        for (qsizetype start = 0; start < entries.size(); start += request.limit + 1) {
            const QByteArrayList wanted = entries.mid(start, request.limit + 1);
            const auto replies = m_link.readAll(
                pluck(wanted, [&](const QByteArray& entry) { return reading(hashOf(idOf(entry))); }));
            for (qsizetype index = 0; index < wanted.size(); ++index) {
                // An entry outlives its key, which may since have been claimed again under another.
                auto key = replies[index].items.at(0).bytes == wanted[index] ? readKey(replies[index])
                                                                             : std::nullopt;
                if (!key || key->stateAt(now) != filter.state.value_or(key->storedState)) {
                    continue;
                }
                if (std::ssize(page.rows) == request.limit) {
                    page.next = last;
                    return page;
                }
                page.rows.push_back(std::move(*key));
                last = cursorOf(wanted[index]);
            }
        }
    }
    return page;
}

std::map<KeyState, std::int64_t> RedisKeyStore::count(Moment now) {
    const auto replies = m_link.readAll(pluck(storedStates, [&](KeyState state) {
        return RedisCommand{"ZCOUNT", indexOf(state), '(' + bytesOf(now), "+inf"};
    }));
    std::map<KeyState, std::int64_t> counts = noKeysInAnyState();
    for (std::size_t index = 0; index < storedStates.size(); ++index) {
        counts[storedStates.at(index)] = replies[index].number;
    }
    return counts;
}

} // namespace chargeonce

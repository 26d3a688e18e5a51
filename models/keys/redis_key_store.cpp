#include "models/keys/redis_key_store.h"

#include "models/core/collections.h"

namespace chargeonce {
namespace {

constexpr int walkedAtOnce = 2000;

KeyId idOf(const QByteArray& entry) {
    return KeyId::fromText(QString::fromUtf8(entry.sliced(redisPlaceSize)));
}

PageCursor cursorOf(const QByteArray& entry) {
    return {entry.first(redisDigits).toLongLong(), entry.sliced(redisDigits, redisDigits).toLongLong()};
}

QByteArrayList textsOf(const RedisReply& reply) {
    const auto texts = pluck(reply.items, &RedisReply::bytes);
    return {texts.begin(), texts.end()};
}

/// Asks for the entries of a state's index that have not expired.
RedisCommand unexpired(const char* command, const QByteArray& prefix, KeyState state, Moment now) {
    return {command, RedisKeyCommands::indexOf(prefix, state),
            state == KeyState::Pending ? QByteArray("-inf") : '(' + redisTime(now), "+inf"};
}

} // namespace

std::optional<KeyRecord> RedisKeyStore::find(const KeyId& id) {
    const RedisReply reply = m_link.read(m_commands.find({&id, 1}));
    std::optional<RedisKey> key = RedisKeyCommands::readKey(id, reply, 0);
    return key ? std::optional(std::move(key->record)) : std::nullopt;
}

bool RedisKeyStore::change(const RedisKeyCommands::Change& one) {
    return RedisKeyCommands::wasChanged(m_link.change(m_commands.change({&one, 1})), 0);
}

bool RedisKeyStore::claim(const KeyRecord& record, const std::optional<KeyRecord>& replaced) {
    return change(RedisKeyCommands::claim(record, replaced));
}

bool RedisKeyStore::finish(const KeyRecord& record) {
    return change(RedisKeyCommands::finish(record));
}

bool RedisKeyStore::release(const KeyRecord& seen) {
    return change(RedisKeyCommands::release(seen));
}

std::int64_t RedisKeyStore::purge(Moment expiredBy, int limit) {
    return m_link.change(m_commands.purge(expiredBy, limit)).number;
}

QByteArrayList RedisKeyStore::entriesBelow(const QByteArray& prefix, const QByteArray& before,
                                           std::optional<KeyState> state, Moment now) {
    // Pending and failed keys are few among many, so their own index is the short way to them.
    if (state && m_link.read(unexpired("ZCOUNT", prefix, *state, now)).number <= walkedAtOnce) {
        QByteArrayList entries = textsOf(m_link.read(unexpired("ZRANGEBYSCORE", prefix, *state, now)));
        entries.removeIf([&](const QByteArray& entry) { return entry >= before; });
        return entries;
    }
    return textsOf(m_link.read({"ZREVRANGEBYLEX", RedisKeyCommands::claimsIndex(prefix), '(' + before, "-",
                                "LIMIT", "0", QByteArray::number(walkedAtOnce)}));
}

QByteArrayList RedisKeyStore::entriesBelow(const QByteArray& before, std::optional<KeyState> state,
                                           Moment now) {
    QByteArrayList entries;
    for (const QByteArray& prefix : m_commands.indexPrefixes()) {
        entries += entriesBelow(prefix, before, state, now);
    }
    std::ranges::sort(entries, std::greater());
    return entries.mid(0, walkedAtOnce);
}

QByteArrayList RedisKeyStore::inState(const QByteArrayList& entries, KeyState state) {
    const auto replies = m_link.readAll(pluck(m_commands.indexPrefixes(), [&](const QByteArray& prefix) {
        return RedisCommand{"ZMSCORE", RedisKeyCommands::indexOf(prefix, state)} + entries;
    }));
    QByteArrayList kept;
    for (qsizetype index = 0; index < entries.size(); ++index) {
        if (std::ranges::any_of(replies,
                                [&](const RedisReply& scores) { return !scores.items.at(index).isNil; })) {
            kept.append(entries[index]);
        }
    }
    return kept;
}

Page<KeyRecord> RedisKeyStore::list(const KeyFilter& filter, const PageRequest& request, Moment now) {
    Page<KeyRecord> page;
    PageCursor last;
    QByteArray before =
        request.after ? redisNumber(request.after->sortKey) + redisNumber(request.after->tieBreak) : "~";
    for (QByteArrayList entries; !(entries = entriesBelow(before, filter.state, now)).isEmpty();) {
        before = entries.last();
        entries.removeIf([&](const QByteArray& entry) { return !filter.matches(idOf(entry)); });
        if (filter.state && !entries.isEmpty()) {
            entries = inState(entries, *filter.state);
        }
        for (qsizetype start = 0; start < entries.size(); start += request.limit + 1) {
            const QByteArrayList wanted = entries.mid(start, request.limit + 1);
            const auto ids = pluck(wanted, idOf);
            const RedisReply reply = m_link.read(m_commands.find(ids));
            for (qsizetype index = 0; index < wanted.size(); ++index) {
                // An entry outlives its key, which may since have been claimed again under another.
                auto key = RedisKeyCommands::readKey(ids[index], reply, index);
                if (!key || !wanted[index].startsWith(key->place) ||
                    key->record.stateAt(now) != filter.state.value_or(key->record.storedState)) {
                    continue;
                }
                if (std::ssize(page.rows) == request.limit) {
                    page.next = last;
                    return page;
                }
                page.rows.push_back(std::move(key->record));
                last = cursorOf(wanted[index]);
            }
        }
    }
    return page;
}

std::map<KeyState, std::int64_t> RedisKeyStore::count(Moment now) {
    std::map<KeyState, std::int64_t> counts = noKeysInAnyState();
    for (const QByteArray& prefix : m_commands.indexPrefixes()) {
        const auto replies = m_link.readAll(
            pluck(redisKeyStates, [&](KeyState state) { return unexpired("ZCOUNT", prefix, state, now); }));
        for (std::size_t index = 0; index < redisKeyStates.size(); ++index) {
            counts[redisKeyStates.at(index)] += replies[index].number;
        }
    }
    return counts;
}

} // namespace chargeonce

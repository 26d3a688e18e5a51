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

QByteArrayList RedisKeyStore::entriesBelow(const QByteArray& before, std::optional<KeyState> state,
                                           Moment now) {
    // Pending and failed keys are few among many, so their own index is the short way to them.
    if (const QByteArray alive = '(' + redisTime(now);
        state && m_link.read({"ZCOUNT", m_commands.indexOf(*state), alive, "+inf"}).number <= walkedAtOnce) {
        QByteArrayList entries =
            textsOf(m_link.read({"ZRANGEBYSCORE", m_commands.indexOf(*state), alive, "+inf"}));
        entries.removeIf([&](const QByteArray& entry) { return entry >= before; });
        std::ranges::sort(entries, std::greater());
        return entries;
    }
    return textsOf(m_link.read({"ZREVRANGEBYLEX", m_commands.claimsIndex(), '(' + before, "-", "LIMIT", "0",
                                QByteArray::number(walkedAtOnce)}));
}

QByteArrayList RedisKeyStore::inState(const QByteArrayList& entries, KeyState state) {
    const RedisReply scores = m_link.read(RedisCommand{"ZMSCORE", m_commands.indexOf(state)} + entries);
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
    const auto replies = m_link.readAll(pluck(redisKeyStates, [&](KeyState state) {
        return RedisCommand{"ZCOUNT", m_commands.indexOf(state), '(' + redisTime(now), "+inf"};
    }));
    std::map<KeyState, std::int64_t> counts = noKeysInAnyState();
    for (std::size_t index = 0; index < redisKeyStates.size(); ++index) {
        counts[redisKeyStates.at(index)] = replies[index].number;
    }
    return counts;
}

} // namespace chargeonce

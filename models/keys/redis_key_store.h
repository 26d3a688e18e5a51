#pragma once

#include "models/keys/key_store.h"
#include "models/keys/redis_key_commands.h"

namespace chargeonce {

/// Redis expires each finished key by itself, so none is ever listed or counted as expired. `purge` trims the
/// indexes.
class RedisKeyStore : public KeyStore {
public:
    RedisKeyStore(RedisOptions options, RedisPrefixes prefixes)
        : m_link(std::move(options)), m_commands(std::move(prefixes)) {}

    void open() { m_link.open(); }

    std::optional<KeyRecord> find(const KeyId& id) override;
    bool claim(const KeyRecord& record, const std::optional<KeyRecord>& replaced) override;
    bool finish(const KeyRecord& record) override;
    bool release(const KeyRecord& seen) override;
    std::int64_t purge(Moment expiredBy, int limit) override;
    Page<KeyRecord> list(const KeyFilter& filter, const PageRequest& request, Moment now) override;
    std::map<KeyState, std::int64_t> count(Moment now) override;
    QString lossWarning() override { return m_link.lossWarning(); }

private:
    bool change(const RedisKeyCommands::Change& one);
    /// The next stretch of index entries below `before`, newest first; empty at the end.
    QByteArrayList entriesBelow(const QByteArray& before, std::optional<KeyState> state, Moment now);
    QByteArrayList entriesBelow(const QByteArray& prefix, const QByteArray& before,
                                std::optional<KeyState> state, Moment now);
    QByteArrayList inState(const QByteArrayList& entries, KeyState state);

    RedisLink m_link;
    RedisKeyCommands m_commands;
};

} // namespace chargeonce

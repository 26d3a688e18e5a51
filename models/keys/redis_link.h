#pragma once

#include "models/core/moment.h"
#include "models/core/secret.h"
#include "models/keys/redis_protocol.h"

#include <QUrl>

#include <memory>

struct redisContext; // NOLINT(readability-identifier-naming): hiredis names it.

namespace chargeonce {

struct RedisOptions {
    QUrl url; ///< redis://[user@]host[:port][/database]
    Secret password{qgetenv("CHARGEONCE_REDIS_PASSWORD")};
    Duration silenceLimit = 2s;
    bool mustKeepKeys = true; ///< Refuses a server that could lose them.
};

/// A blocking connection to Redis or Valkey, for one thread at a time. It connects on first use and again
/// after a drop, and never sends a command twice.
class RedisLink {
public:
    explicit RedisLink(RedisOptions options) : m_options(std::move(options)) {}

    /// Connects now, unless it is connected.
    void open();
    RedisReply read(const RedisCommand& command) { return readAll({command}).front(); }
    /// In one round trip.
    std::vector<RedisReply> readAll(const std::vector<RedisCommand>& commands);
    /// Throws an `OutcomeUnknown` failure if the answer is lost.
    RedisReply change(const RedisCommand& command);
    /// Gives up its connection, logged in and checked, for the caller to use and close.
    int takeSocket();
    /// What a crash of the server could lose, as last checked; empty if nothing.
    const QString& lossWarning() const { return m_lossWarning; }

private:
    struct Close {
        void operator()(redisContext* context) const;
    };

    void connect();
    bool hasDropped() const;
    void requireDurableServer();
    void requireSyncedWrites();
    std::vector<Result<RedisReply>> converse(const std::vector<RedisCommand>& commands, FailureKind ifLost);
    /// The same, and the server's error is a failure.
    std::vector<RedisReply> exchange(const std::vector<RedisCommand>& commands, FailureKind ifLost);
    [[noreturn]] void fail(FailureKind kind, const QString& problem);
    [[noreturn]] void failWithServerError(const QString& error);

    RedisOptions m_options;
    std::unique_ptr<redisContext, Close> m_context;
    std::chrono::steady_clock::time_point m_nextCheck;
    QString m_lossWarning;
};

} // namespace chargeonce

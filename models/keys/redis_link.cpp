#include "models/keys/redis_link.h"

#include "models/core/platform_sockets.h"

#include <hiredis/hiredis.h>

#include <array>

namespace chargeonce {
namespace {

constexpr int defaultPort = 6379;
/// A running server can be reconfigured.
constexpr Duration checkInterval = 1min;

} // namespace

void RedisLink::Close::operator()(redisContext* context) const {
    redisFree(context);
}

void RedisLink::fail(FailureKind kind, const QString& problem) {
    m_context.reset();
    throw Failure(kind, fill("The key store at %1:%2 %3", m_options.url.host(),
                             m_options.url.port(defaultPort), problem));
}

void RedisLink::failWithServerError(const QString& error) {
    if (error.startsWith(u"NOAUTH") || error.startsWith(u"WRONGPASS")) {
        fail(FailureKind::Invalid, "refused the login. Set CHARGEONCE_REDIS_PASSWORD to its password.");
    }
    // Some servers quote the command that they refuse, and that may have been AUTH.
    const QString told = error.section(", with args", 0, 0);
    const bool isOurSetup =
        error.startsWith(u"NOPERM") || error.startsWith(u"ERR AUTH") || error.startsWith(u"ERR DB index");
    fail(isOurSetup ? FailureKind::Invalid : FailureKind::Unreachable,
         fill("answered \"%1\". Check the server, keys.store and CHARGEONCE_REDIS_PASSWORD.", told));
}

/// An idle connection has nothing to read, unless the server has closed it.
bool RedisLink::hasDropped() const {
    return !platform::isQuiet(m_context->fd);
}

void RedisLink::connect() {
    const QUrl& url = m_options.url;
    const timeval limit{.tv_sec = m_options.silenceLimit / 1s,
                        .tv_usec = (m_options.silenceLimit % 1s).count()};
    m_context.reset(redisConnectWithTimeout(url.host().toUtf8().constData(), url.port(defaultPort), limit));
    if (!m_context) {
        throw std::bad_alloc();
    }
    if (m_context->err != 0 || redisSetTimeout(m_context.get(), limit) != REDIS_OK ||
        redisEnableKeepAlive(m_context.get()) != REDIS_OK) {
        fail(FailureKind::Unreachable,
             fill("cannot be reached: %1. Check that it runs, and keys.store in the profile.",
                  static_cast<const char*>(m_context->errstr)));
    }
    if (const QByteArray& password = m_options.password.reveal(); !url.userName().isEmpty()) {
        exchange({{"AUTH", url.userName().toUtf8(), password}}, FailureKind::Unreachable);
    } else if (!password.isEmpty()) {
        exchange({{"AUTH", password}}, FailureKind::Unreachable);
    }
    if (const QString database = url.path().mid(1); !database.isEmpty()) {
        exchange({{"SELECT", database.toUtf8()}}, FailureKind::Unreachable);
    }
    m_nextCheck = {};
}

/// Asks INFO, since hosted servers often turn CONFIG off.
void RedisLink::requireDurableServer() {
    const QByteArray info = exchange({{"INFO"}}, FailureKind::Unreachable).front().bytes;
    const auto require = [&](const char* line, FailureKind kind, const QString& problem) {
        if (!info.contains(QByteArray("\n") + line + '\r')) {
            fail(kind, problem);
        }
    };
    require("maxmemory_policy:noeviction", FailureKind::Invalid,
            "may evict keys, and a forgotten key runs twice. Set maxmemory-policy noeviction on it.");
    require("aof_enabled:1", FailureKind::Invalid,
            "has no append-only file, so a restart would forget keys. Set appendonly yes on it.");
    require("role:master", FailureKind::Unreachable, "is a replica. Name the primary in keys.store.");
    if (info.contains("\ncluster_enabled:1")) {
        fail(FailureKind::Invalid, "is part of a cluster. Name a single primary in keys.store.");
    }
    requireSyncedWrites();
}

/// Only CONFIG tells, and a server that turns it off is still of use.
void RedisLink::requireSyncedWrites() {
    const Result<RedisReply> reply =
        converse({{"CONFIG", "GET", "appendfsync"}}, FailureKind::Unreachable).front();
    const QByteArray policy = reply && reply->items.size() == 2 ? reply->items.back().bytes : QByteArray();
    if (policy == "no") {
        fail(FailureKind::Invalid,
             "has appendfsync no, so a power cut could forget half a minute of keys. Set "
             "appendfsync always, or everysec, on it.");
    }
    const QString remedy = "A retry of a forgotten key runs again. With appendfsync always, none is lost.";
    m_lossWarning =
        policy == "always" ? QString()
        : policy == "everysec"
            ? "Redis has appendfsync everysec, so a crash or a power cut can lose the keys of the last 2 "
              "seconds. " +
                  remedy
            : "Redis does not tell its appendfsync. A crash or a power cut can lose the keys of the last 2 "
              "seconds with everysec, and of half a minute with no. " +
                  remedy;
}

void RedisLink::open() {
    if (!m_context || hasDropped()) {
        connect();
    }
    if (const auto now = std::chrono::steady_clock::now(); m_options.mustKeepKeys && now >= m_nextCheck) {
        requireDurableServer();
        m_nextCheck = now + checkInterval;
    }
}

std::vector<Result<RedisReply>> RedisLink::converse(const std::vector<RedisCommand>& commands,
                                                    FailureKind ifLost) {
    const QString lost = "stopped answering. Check that it runs, and the network.";
    std::string bytes;
    for (const RedisCommand& command : commands) {
        appendRedisCommand(bytes, command);
    }
    // With hiredis writing, a dropped connection would end the program.
    if (!platform::sendAll(m_context->fd, bytes)) {
        fail(ifLost, lost);
    }
    std::vector<Result<RedisReply>> replies;
    RedisReader reader;
    std::array<char, 16384> input{};
    while (replies.size() < commands.size()) {
        if (std::optional<Result<RedisReply>> reply = reader.next()) {
            replies.push_back(std::move(*reply));
        } else if (reader.isBroken()) {
            fail(ifLost, "does not speak Redis. Check keys.store in the profile.");
        } else if (const auto piece = platform::receiveSome(m_context->fd, input); !piece.isEmpty()) {
            reader.feed(piece);
        } else {
            fail(ifLost, lost);
        }
    }
    return replies;
}

std::vector<RedisReply> RedisLink::exchange(const std::vector<RedisCommand>& commands, FailureKind ifLost) {
    std::vector<RedisReply> replies;
    for (Result<RedisReply>& reply : converse(commands, ifLost)) {
        if (!reply) {
            failWithServerError(reply.error().message());
        }
        replies.push_back(std::move(*reply));
    }
    return replies;
}

std::vector<RedisReply> RedisLink::readAll(const std::vector<RedisCommand>& commands) {
    open();
    return exchange(commands, FailureKind::Unreachable);
}

int RedisLink::takeSocket() {
    open();
    return redisFreeKeepFd(m_context.release());
}

RedisReply RedisLink::change(const RedisCommand& command) {
    open();
    return exchange({command}, FailureKind::OutcomeUnknown).front();
}

} // namespace chargeonce

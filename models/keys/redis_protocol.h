#pragma once

#include "models/core/failure.h"

#include <memory>
#include <optional>

struct redisReader; // NOLINT(readability-identifier-naming): hiredis names it.

namespace chargeonce {

struct RedisReply {
    bool isNil = false;
    std::int64_t number = 0;
    QByteArray bytes;
    std::vector<RedisReply> items;
};

using RedisCommand = QByteArrayList;

void appendRedisCommand(std::string& bytes, const RedisCommand& command);

/// Turns the bytes of a connection into replies.
class RedisReader {
public:
    RedisReader();

    void feed(QByteArrayView bytes);
    /// Empty until a whole one has come. The server's error is an `Unreachable` failure with its own words.
    std::optional<Result<RedisReply>> next();
    /// What came is not Redis's protocol.
    bool isBroken() const;

private:
    std::unique_ptr<redisReader, void (*)(redisReader*)> m_reader;
};

} // namespace chargeonce

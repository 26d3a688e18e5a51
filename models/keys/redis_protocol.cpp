#include "models/keys/redis_protocol.h"

#include <hiredis/hiredis.h>

#include <charconv>
#include <span>

namespace chargeonce {
namespace {

RedisReply copied(const redisReply& reply) {
    RedisReply copy{.isNil = reply.type == REDIS_REPLY_NIL,
                    .number = reply.integer,
                    .bytes = QByteArray(reply.str, static_cast<qsizetype>(reply.len))};
    copy.items.reserve(reply.elements);
    for (const redisReply* item : std::span(reply.element, reply.elements)) {
        copy.items.push_back(copied(*item));
    }
    return copy;
}

void appendCount(std::string& bytes, char mark, qsizetype count) {
    std::array<char, 24> text{mark};
    bytes.append(text.data(), std::to_chars(text.data() + 1, text.end(), count).ptr).append("\r\n");
}

} // namespace

void appendRedisCommand(std::string& bytes, const RedisCommand& command) {
    appendCount(bytes, '*', command.size());
    for (const QByteArray& word : command) {
        appendCount(bytes, '$', word.size());
        bytes.append(word.constData(), word.size()).append("\r\n");
    }
}

RedisReader::RedisReader() : m_reader(redisReaderCreate(), redisReaderFree) {
    if (!m_reader) {
        throw std::bad_alloc();
    }
}

void RedisReader::feed(QByteArrayView bytes) {
    redisReaderFeed(m_reader.get(), bytes.data(), bytes.size());
}

std::optional<Result<RedisReply>> RedisReader::next() {
    void* received = nullptr;
    if (redisReaderGetReply(m_reader.get(), &received) != REDIS_OK || received == nullptr) {
        return std::nullopt;
    }
    const std::unique_ptr<redisReply, void (*)(void*)> reply(static_cast<redisReply*>(received),
                                                             freeReplyObject);
    if (reply->type == REDIS_REPLY_ERROR) {
        return Result<RedisReply>(tl::unexpect, Failure(FailureKind::Unreachable, toText(reply->str)));
    }
    return copied(*reply);
}

bool RedisReader::isBroken() const {
    return m_reader->err != 0;
}

} // namespace chargeonce

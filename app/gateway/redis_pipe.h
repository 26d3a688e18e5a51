#pragma once

#include "app/http/event_loop.h"
#include "models/keys/redis_link.h"

#include <atomic>

namespace chargeonce {

/// One connection to Redis on an event loop. The commands of a turn of the loop leave in one write, and none
/// is ever sent twice. It does not connect by itself: while it is down, callers use a blocking link.
class RedisPipe {
public:
    /// A command that was sent and not answered gives an `OutcomeUnknown` failure.
    using Handler = std::function<void(Result<RedisReply>)>;

    /// `greeting` is run on each new connection.
    RedisPipe(EventLoop& loop, RedisOptions options, std::vector<RedisCommand> greeting);
    ~RedisPipe();
    Q_DISABLE_COPY_MOVE(RedisPipe)

    /// For one thread other than the loop's. Connects unless it is up, with all of a link's checks.
    void connect();
    /// Any thread may call it. The commands under way are still answered.
    void retire();

    /// These are for the loop. `handler` is never called before `send` returns.
    bool isUp() const;
    void send(const RedisCommand& command, Handler handler);
    /// Writes now what would leave at the end of this turn.
    void flush();

private:
    class Line;

    EventLoop& m_loop;
    RedisOptions m_options;
    std::vector<RedisCommand> m_greeting;
    std::shared_ptr<Line> m_line;
};

} // namespace chargeonce

#pragma once

#include "app/gateway/pool.h"
#include "app/gateway/redis_pipe.h"
#include "models/keys/key_passage.h"
#include "models/keys/redis_key_commands.h"
#include "models/session/session.h"

namespace chargeonce {

/// Takes the key store's steps for all of a gateway's requests: on the loop while Redis is piped, else on a
/// worker. A connection is held for one step only, never while the upstream runs, so a few serve any number.
class KeyDesk {
public:
    /// Once `abort` is requested, every step that would block fails.
    KeyDesk(EventLoop& loop, const Setup& setup, const std::stop_token& abort);
    ~KeyDesk();
    Q_DISABLE_COPY_MOVE(KeyDesk)

    /// On the loop. Takes the passage's Find, Claim or Finish step, and calls `next` there afterwards.
    void ask(KeyPassage& passage, EventLoop::Task next);

    /// Blocks, and throws what a request would meet now. It also keeps the pipe up while the store is sound.
    /// Gives the store's `lossWarning`.
    QString probe();

private:
    struct Link;
    struct Asker {
        KeyPassage* passage;
        EventLoop::Task next;
    };
    /// Those of one turn of the loop, which share a command.
    using Batch = std::vector<Asker>;
    void send(Batch& batch);
    template <class Work>
    auto useStore(const Work& work);
    void askLink(KeyPassage& passage);

    EventLoop& m_loop;
    Cancellation m_abort;
    Pool<Link> m_links;
    RedisKeyCommands m_commands;
    Batch m_finding;
    Batch m_changing;
    std::optional<RedisPipe> m_pipe;
};

/// A session that gives up on the workspace while a client is still listening, and on all at `abort`.
std::unique_ptr<Session> makeRequestSession(const Setup& setup, std::stop_token abort = {});

} // namespace chargeonce

#include "app/gateway/key_desk.h"

#include "models/core/collections.h"
#include "models/keys/open_key_store.h"

namespace chargeonce {
namespace {

constexpr int connections = 8;
constexpr Duration lockLimit = 5s;
constexpr Duration silenceLimit = 10s;

} // namespace

std::unique_ptr<Session> makeRequestSession(const Setup& setup) {
    auto session = std::make_unique<Session>(setup);
    session->limitWorkspaceWaits(lockLimit, silenceLimit);
    return session;
}

struct KeyDesk::Link {
    std::unique_ptr<Session> session;
    std::unique_ptr<KeyStore> store = openKeyStore(*session);
};

KeyDesk::KeyDesk(EventLoop& loop, const Setup& setup)
    : m_loop(loop), m_links(connections, lockLimit,
                            [setup] { return std::make_unique<Link>(Link{makeRequestSession(setup)}); }),
      m_commands(redisPrefixOf(setup.profile), RedisKeyCommands::Scripts::Loaded) {
    if (!setup.profile.keys.store.isEmpty()) {
        m_pipe.emplace(loop, RedisOptions{.url = setup.profile.keys.store},
                       pluck(RedisKeyCommands::scripts(), [](const QByteArray& script) {
                           return RedisCommand{"SCRIPT", "LOAD", script};
                       }));
    }
}

KeyDesk::~KeyDesk() = default;

void KeyDesk::ask(KeyPassage& passage, EventLoop::Task next) {
    if (m_pipe && m_pipe->isUp()) {
        askPipe(passage, std::move(next));
    } else {
        m_loop.offload([this, &passage] { askLink(passage); }, std::move(next));
    }
}

void KeyDesk::askPipe(KeyPassage& passage, EventLoop::Task next) {
    using enum KeyPassage::Step;
    const KeyRecord& mine = passage.mine();
    m_pipe->send(passage.step() == Find    ? m_commands.find(mine.id)
                 : passage.step() == Claim ? m_commands.claim(mine, passage.held())
                                           : m_commands.finish(mine),
                 [&passage, then = std::move(next)](const Result<RedisReply>& reply) {
                     if (!reply) {
                         passage.storeFailed(reply.error());
                     } else if (passage.step() == Find) {
                         passage.found(RedisKeyCommands::readKey(passage.mine().id, *reply));
                     } else {
                         passage.changed(reply->number == 1);
                     }
                     then();
                 });
}

void KeyDesk::askLink(KeyPassage& passage) {
    try {
        m_links.use([&](Link& link) { passage.askStore(*link.store); });
    } catch (const Failure& failure) {
        passage.storeFailed(failure);
    } catch (const std::exception& error) {
        passage.storeFailed({FailureKind::OutcomeUnknown, error.what()});
    }
}

void KeyDesk::probe() {
    const auto found =
        attempt([this] { m_links.use([](Link& link) { link.store->find({"GET", "/healthz", "probe"}); }); });
    if (m_pipe && (!found || !attempt([this] { m_pipe->connect(); }))) {
        m_pipe->retire();
    }
    if (!found) {
        throw Failure(found.error());
    }
}

} // namespace chargeonce

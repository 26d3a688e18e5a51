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
      m_commands(redisPrefixOf(setup.profile), RedisKeyCommands::Script::Loaded) {
    if (setup.profile.keys.store.scheme() == u"redis") {
        m_pipe.emplace(loop, RedisOptions{.url = setup.profile.keys.store},
                       std::vector{RedisKeyCommands::loading()});
    }
}

KeyDesk::~KeyDesk() = default;

void KeyDesk::ask(KeyPassage& passage, EventLoop::Task next) {
    if (!m_pipe || !m_pipe->isUp()) {
        m_loop.offload([this, &passage] { askLink(passage); }, std::move(next));
    } else if (passage.step() == KeyPassage::Step::Find) {
        find({&passage, std::move(next)});
    } else {
        m_changing.push_back({&passage, std::move(next)});
        if (m_changing.size() == RedisKeyCommands::mostChanges) {
            sendChanges();
        } else if (m_changing.size() == 1) {
            m_loop.post([this] { sendChanges(); });
        }
    }
}

void KeyDesk::find(Asker asker) {
    const RedisCommand command = m_commands.find(asker.passage->mine().id);
    m_pipe->send(command, [waiting = std::move(asker)](const Result<RedisReply>& reply) {
        KeyPassage& passage = *waiting.passage;
        reply ? passage.found(RedisKeyCommands::readKey(passage.mine().id, *reply))
              : passage.storeFailed(reply.error());
        waiting.next();
    });
}

void KeyDesk::sendChanges() {
    std::vector<Asker> askers = std::exchange(m_changing, {});
    if (askers.empty() || !m_pipe->isUp()) {
        std::ranges::for_each(askers, [this](Asker& asker) { ask(*asker.passage, std::move(asker.next)); });
        return;
    }
    const RedisCommand command = m_commands.change(pluck(askers, [](const Asker& asker) {
        const KeyPassage& passage = *asker.passage;
        return passage.step() == KeyPassage::Step::Claim
                   ? RedisKeyCommands::claim(passage.mine(), passage.held())
                   : RedisKeyCommands::finish(passage.mine());
    }));
    m_pipe->send(command, [waiting = std::move(askers)](const Result<RedisReply>& reply) {
        for (std::size_t index = 0; const auto& [passage, next] : waiting) {
            reply ? passage->changed(RedisKeyCommands::wasChanged(*reply, index++))
                  : passage->storeFailed(reply.error());
            next();
        }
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

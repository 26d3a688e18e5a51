#include "app/gateway/key_desk.h"

#include "models/core/collections.h"
#include "models/keys/open_key_store.h"

namespace chargeonce {
namespace {

constexpr int connections = 8;
constexpr Duration lockLimit = 5s;
constexpr Duration silenceLimit = 10s;
/// So many leave at once, and Redis works on them while the loop reads the next.
constexpr std::size_t mostInBatch = 16;

RedisKeyCommands::Change changeFor(const KeyPassage& passage) {
    return passage.step() == KeyPassage::Step::Claim ? RedisKeyCommands::claim(passage.mine(), passage.held())
                                                     : RedisKeyCommands::finish(passage.mine());
}

void takeReply(KeyPassage& passage, const RedisReply& reply, std::size_t index) {
    if (passage.step() != KeyPassage::Step::Find) {
        passage.changed(RedisKeyCommands::wasChanged(reply, index));
    } else if (auto key =
                   attempt([&] { return RedisKeyCommands::readKey(passage.mine().id, reply, index); })) {
        passage.found(*key ? std::optional(std::move((*key)->record)) : std::nullopt);
    } else {
        passage.storeFailed(key.error());
    }
}

} // namespace

std::unique_ptr<Session> makeRequestSession(const Setup& setup, std::stop_token abort) {
    auto session = std::make_unique<Session>(setup);
    session->limitWorkspaceWaits(lockLimit, silenceLimit);
    session->cancellation().follow(std::move(abort));
    return session;
}

struct KeyDesk::Link {
    std::unique_ptr<Session> session;
    std::unique_ptr<KeyStore> store = openKeyStore(*session);
};

KeyDesk::KeyDesk(EventLoop& loop, const Setup& setup, const std::stop_token& abort)
    : m_loop(loop), m_links(connections, lockLimit,
                            [this, setup, abort] {
                                m_abort.check();
                                return std::make_unique<Link>(Link{makeRequestSession(setup, abort)});
                            }),
      m_commands(redisPrefixesOf(setup.profile), RedisKeyCommands::Script::Loaded) {
    m_abort.follow(abort);
    if (setup.profile.keys.store.scheme() == u"redis") {
        m_pipe.emplace(loop, RedisOptions{.url = setup.profile.keys.store},
                       std::vector{RedisKeyCommands::loading()});
    }
}

KeyDesk::~KeyDesk() = default;

void KeyDesk::ask(KeyPassage& passage, EventLoop::Task next) {
    if (!m_pipe || !m_pipe->isUp()) {
        m_loop.offload([this, &passage] { askLink(passage); }, std::move(next));
        return;
    }
    Batch& batch = passage.step() == KeyPassage::Step::Find ? m_finding : m_changing;
    batch.push_back({&passage, std::move(next)});
    if (batch.size() == mostInBatch) {
        send(batch);
        m_pipe->flush();
    } else if (batch.size() == 1) {
        // Behind the other requests that came in this turn of the loop.
        m_loop.post([this, &batch] { send(batch); });
    }
}

void KeyDesk::send(Batch& batch) {
    Batch askers = std::exchange(batch, {});
    if (askers.empty() || !m_pipe->isUp()) {
        std::ranges::for_each(askers, [this](Asker& asker) { ask(*asker.passage, std::move(asker.next)); });
        return;
    }
    const RedisCommand command =
        &batch == &m_finding
            ? m_commands.findBeforeClaim(
                  pluck(askers, [](const Asker& each) { return each.passage->mine().id; }))
            : m_commands.change(pluck(askers, [](const Asker& each) { return changeFor(*each.passage); }));
    m_pipe->send(command, [waiting = std::move(askers)](const Result<RedisReply>& reply) {
        for (std::size_t index = 0; const auto& [passage, next] : waiting) {
            reply ? takeReply(*passage, *reply, index++) : passage->storeFailed(reply.error());
            next();
        }
    });
}

/// A link to Redis cannot be interrupted, so those who queue for one must not each wait out its silence.
template <class Work>
auto KeyDesk::useStore(const Work& work) {
    return m_links.use([&](Link& link) {
        m_abort.check();
        return work(*link.store);
    });
}

void KeyDesk::askLink(KeyPassage& passage) {
    try {
        useStore([&](KeyStore& store) { passage.askStore(store); });
    } catch (const Failure& failure) {
        passage.storeFailed(failure);
    } catch (const std::exception& error) {
        passage.storeFailed({FailureKind::OutcomeUnknown, error.what()});
    }
}

QString KeyDesk::probe() {
    const auto found = attempt([this] {
        return useStore([](KeyStore& store) {
            store.find({"GET", "/healthz", "probe"});
            return store.lossWarning();
        });
    });
    if (m_pipe && (!found || !attempt([this] { m_pipe->connect(); }))) {
        m_pipe->retire();
    }
    if (!found) {
        throw Failure(found.error());
    }
    return *found;
}

} // namespace chargeonce

#include "app/gateway/shared_key_store.h"

#include "models/keys/open_key_store.h"

namespace chargeonce {
namespace {

constexpr int connections = 8;
constexpr Duration lockLimit = 5s;
constexpr Duration silenceLimit = 10s;
constexpr int finishAttempts = 4;

} // namespace

std::unique_ptr<Session> makeRequestSession(const Setup& setup) {
    auto session = std::make_unique<Session>(setup);
    session->limitWorkspaceWaits(lockLimit, silenceLimit);
    return session;
}

struct SharedKeyStore::Link {
    std::unique_ptr<Session> session;
    std::unique_ptr<KeyStore> store = openKeyStore(*session);
};

SharedKeyStore::SharedKeyStore(const Setup& setup)
    : m_links(connections, lockLimit,
              [setup] { return std::make_unique<Link>(Link{makeRequestSession(setup)}); }) {}

SharedKeyStore::~SharedKeyStore() = default;

std::optional<KeyRecord> SharedKeyStore::find(const KeyId& id) {
    return m_links.use([&](Link& link) { return link.store->find(id); });
}

bool SharedKeyStore::claim(const KeyRecord& record, const std::optional<KeyRecord>& replaced) {
    return m_links.use([&](Link& link) { return link.store->claim(record, replaced); });
}

/// The request has run by now, and giving up would leave its key stuck, so this one outwaits a lock.
bool SharedKeyStore::finish(const KeyRecord& record) {
    for (int tries = 1;; ++tries) {
        try {
            return m_links.use([&](Link& link) { return link.store->finish(record); });
        } catch (const Failure& failure) {
            if (failure.kind() != FailureKind::Busy || tries == finishAttempts) {
                throw;
            }
        }
    }
}

bool SharedKeyStore::release(const KeyRecord& seen) {
    return m_links.use([&](Link& link) { return link.store->release(seen); });
}

std::int64_t SharedKeyStore::purge(Moment expiredBy, int limit) {
    return m_links.use([&](Link& link) { return link.store->purge(expiredBy, limit); });
}

Page<KeyRecord> SharedKeyStore::list(const KeyFilter& filter, const PageRequest& request, Moment now) {
    return m_links.use([&](Link& link) { return link.store->list(filter, request, now); });
}

std::map<KeyState, std::int64_t> SharedKeyStore::count(Moment now) {
    return m_links.use([&](Link& link) { return link.store->count(now); });
}

void SharedKeyStore::probe() {
    find({"GET", "/healthz", "probe"});
}

} // namespace chargeonce

#pragma once

#include "app/gateway/pool.h"
#include "models/keys/key_store.h"
#include "models/session/session.h"

namespace chargeonce {

/// The key store for all of a gateway's threads. A connection is held for one step only, never while the
/// upstream runs, so a few serve any number of requests.
class SharedKeyStore : public KeyStore {
public:
    explicit SharedKeyStore(const Setup& setup);
    ~SharedKeyStore() override;
    Q_DISABLE_COPY_MOVE(SharedKeyStore)

    std::optional<KeyRecord> find(const KeyId& id) override;
    bool claim(const KeyRecord& record, const std::optional<KeyRecord>& replaced) override;
    bool finish(const KeyRecord& record) override;
    bool release(const KeyRecord& seen) override;
    std::int64_t purge(Moment expiredBy, int limit) override;
    Page<KeyRecord> list(const KeyFilter& filter, const PageRequest& request, Moment now) override;
    std::map<KeyState, std::int64_t> count(Moment now) override;

    /// Throws what a request would meet now.
    void probe();

private:
    struct Link;
    Pool<Link> m_links;
};

/// A session that gives up on the workspace while a client is still listening.
std::unique_ptr<Session> makeRequestSession(const Setup& setup);

} // namespace chargeonce

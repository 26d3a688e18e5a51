#pragma once

#include "models/core/page.h"
#include "models/keys/key_record.h"

#include <map>

namespace chargeonce {

/// Keys that can be looked at, whoever wrote them.
class KeyListing {
public:
    KeyListing() = default;
    virtual ~KeyListing() = default;
    Q_DISABLE_COPY_MOVE(KeyListing)

    /// Most recently claimed first.
    virtual Page<KeyRecord> list(const KeyFilter& filter, const PageRequest& request, Moment now) = 0;
    /// Has an entry for every state; or none for another library's keys, which would all have to be read.
    virtual std::map<KeyState, std::int64_t> count(Moment now) = 0;
};

/// A pending key's request may have run, so no store lets it expire, whatever expiry it was written with.
constexpr Moment pendingKeyExpiry = Moment::max();

/// Where keys are kept, for one thread at a time. Each change is one atomic compare-and-set, and durable
/// when it returns. A store decides nothing: when a key may be claimed is the guard's business.
class KeyStore : public KeyListing {
public:
    /// An expired key may or may not still be found.
    virtual std::optional<KeyRecord> find(const KeyId& id) = 0;
    /// Stores the pending `record` if its key is absent, or still has the token and state of `replaced`.
    virtual bool claim(const KeyRecord& record, const std::optional<KeyRecord>& replaced) = 0;
    /// Stores the state, finishing time, expiry, caller, response and note, if the key is still pending under
    /// this token.
    virtual bool finish(const KeyRecord& record) = 0;
    /// Forgets the key, so that it runs as new, if it still has the token and state of `seen`.
    virtual bool release(const KeyRecord& seen) = 0;
    /// Deletes up to `limit` of the keys that had expired by then, and gives how many.
    virtual std::int64_t purge(Moment expiredBy, int limit) = 0;
    /// What a crash of the store could lose, for its operator; empty if nothing.
    virtual QString lossWarning() { return {}; }
};

/// One line each. HTTP allows no line break in a header and no colon in its name.
QByteArray packedHeaders(const HeaderList& headers);
HeaderList unpackedHeaders(QByteArrayView lines);
std::map<KeyState, std::int64_t> noKeysInAnyState();

/// Purges in batches small enough that a claim never waits long behind one. Gives how many keys went.
std::int64_t purgeExpiredKeys(KeyStore& store, Moment expiredBy, int batchSize = 500);

} // namespace chargeonce

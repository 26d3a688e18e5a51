#include "models/keys/key_store.h"

namespace chargeonce {

std::int64_t purgeExpiredKeys(KeyStore& store, Moment expiredBy, int batchSize) {
    std::int64_t total = 0;
    while (const std::int64_t purged = store.purge(expiredBy, batchSize)) {
        total += purged;
    }
    return total;
}

} // namespace chargeonce

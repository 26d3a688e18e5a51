#include "models/keys/key_store.h"

namespace chargeonce {

QByteArray packedHeaders(const HeaderList& headers) {
    QByteArray lines;
    for (const auto& [name, value] : headers) {
        lines.append(name).append(':').append(value).append('\n');
    }
    return lines;
}

HeaderList unpackedHeaders(QByteArrayView lines) {
    HeaderList headers;
    headers.reserve(lines.count('\n') + 1); // A replay adds one.
    for (qsizetype start = 0, end = 0; (end = lines.indexOf('\n', start)) >= 0; start = end + 1) {
        if (const qsizetype colon = lines.indexOf(':', start); colon >= 0 && colon < end) {
            headers.emplace_back(lines.sliced(start, colon - start).toByteArray(),
                                 lines.sliced(colon + 1, end - colon - 1).toByteArray());
        }
    }
    return headers;
}

std::map<KeyState, std::int64_t> noKeysInAnyState() {
    std::map<KeyState, std::int64_t> counts;
    for (const auto& name : namesOf(KeyState{})) {
        counts[name.value] = 0;
    }
    return counts;
}

std::int64_t purgeExpiredKeys(KeyStore& store, Moment expiredBy, int batchSize) {
    std::int64_t total = 0;
    while (const std::int64_t purged = store.purge(expiredBy, batchSize)) {
        total += purged;
    }
    return total;
}

} // namespace chargeonce

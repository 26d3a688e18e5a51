#include "models/keys/key_store.h"

namespace chargeonce {

QByteArray packedHeaders(const HeaderList& headers) {
    QByteArray lines;
    for (const auto& [name, value] : headers) {
        lines += name + ':' + value + '\n';
    }
    return lines;
}

HeaderList unpackedHeaders(const QByteArray& lines) {
    HeaderList headers;
    for (const QByteArray& line : lines.split('\n')) {
        if (const qsizetype colon = line.indexOf(':'); colon >= 0) {
            headers.emplace_back(line.left(colon), line.mid(colon + 1));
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

#pragma once

#include "models/keys/key_record.h"

namespace chargeonce {

/// A key's place among the claims is its time and then a number, each padded to this many digits.
constexpr int redisDigits = 16;
constexpr int redisPlaceSize = 2 * redisDigits;
QByteArray redisNumber(std::int64_t number);
QByteArray redisTime(Moment moment);

/// For a claim of this process's own. Any other has its place in its value.
QByteArray redisPlaceOf(const KeyRecord& record);

/// A key is one string, since Redis takes several times as long over a hash. It has a line each for the
/// token, state, place, expiry, fingerprint, credentials, finishing time, status, and the sizes of the note
/// and the headers. Those two and the body follow.
QByteArray redisValueOf(const KeyRecord& record, KeyState state, const QByteArray& place);
/// How the value starts: all that a compare-and-set looks at.
QByteArray redisHeadOf(const ClaimToken& token, KeyState state);

struct RedisKey {
    KeyRecord record;
    QByteArrayView place; ///< Within the value.
};
/// Throws a failure if ChargeOnce did not write the value.
RedisKey readRedisValue(const KeyId& id, QByteArrayView value);

} // namespace chargeonce

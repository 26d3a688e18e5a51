#include "models/keys/redis_key_value.h"

#include "models/core/failure.h"
#include "models/keys/key_store.h"

#include <charconv>

namespace chargeonce {
namespace {

constexpr qsizetype usualLinesSize = 320;

class ValueReader {
public:
    explicit ValueReader(QByteArrayView value) : m_rest(value) {}

    bool isSound() const { return m_isSound; }
    QByteArrayView rest() const { return m_rest; }

    QByteArrayView take(std::optional<std::int64_t> size) {
        m_isSound = m_isSound && size && *size >= 0 && *size <= m_rest.size();
        const QByteArrayView taken = m_rest.first(m_isSound ? size.value_or(0) : 0);
        m_rest = m_rest.sliced(taken.size());
        return taken;
    }

    QByteArrayView line() {
        const QByteArrayView taken = take(m_rest.indexOf('\n'));
        take(1);
        return taken;
    }

    std::optional<std::int64_t> number() { return numberIn(line()); }

    static std::optional<std::int64_t> numberIn(QByteArrayView digits) {
        std::int64_t number = 0;
        const bool isRead = std::from_chars(digits.begin(), digits.end(), number).ec == std::errc();
        return isRead ? std::optional(number) : std::nullopt;
    }

private:
    QByteArrayView m_rest;
    bool m_isSound = true;
};

} // namespace

QByteArray redisNumber(std::int64_t number) {
    return QByteArray::fromStdString(std::to_string(number)).rightJustified(redisDigits, '0');
}

QByteArray redisTime(Moment moment) {
    return redisNumber(moment.time_since_epoch().count());
}

QByteArray redisPlaceOf(const KeyRecord& record) {
    return redisTime(record.claimedAt) + redisNumber(serialOf(record.token));
}

QByteArray redisHeadOf(const ClaimToken& token, KeyState state) {
    return token.text().toUtf8() + '\n' + nameOf(state).code + '\n';
}

QByteArray redisValueOf(const KeyRecord& record, KeyState state, const QByteArray& place) {
    const auto& response = record.response;
    const QByteArray note = record.note.toUtf8();
    const QByteArray headers = response ? packedHeaders(response->headers) : QByteArray();
    const QByteArray body = response ? response->body : QByteArray();
    QByteArray value;
    value.reserve(usualLinesSize + note.size() + headers.size() + body.size());
    value.append(redisHeadOf(record.token, state));
    const auto addLine = [&value](QByteArrayView line) { value.append(line).append('\n'); };
    addLine(place);
    addLine(std::to_string(record.expiresAt.time_since_epoch().count()));
    addLine(record.fingerprint.toUtf8());
    addLine(record.credentialsHash.toUtf8());
    addLine(record.finishedAt ? std::to_string(record.finishedAt->time_since_epoch().count()) : "");
    addLine(response ? std::to_string(response->status) : "");
    addLine(std::to_string(note.size()));
    addLine(std::to_string(headers.size()));
    value.append(note).append(headers).append(body);
    return value;
}

RedisKey readRedisValue(const KeyId& id, QByteArrayView value) {
    ValueReader reader(value);
    RedisKey key{{.id = id, .token = ClaimToken(QString::fromUtf8(reader.line()))}};
    KeyRecord& record = key.record;
    const auto state = fromCode<KeyState>(QString::fromLatin1(reader.line()));
    key.place = reader.line();
    const auto expiresAt = reader.number();
    record.fingerprint = QString::fromUtf8(reader.line());
    record.credentialsHash = QString::fromUtf8(reader.line());
    const auto finishedAt = reader.number();
    const auto status = reader.number();
    const auto noteSize = reader.number();
    const auto headersSize = reader.number();
    record.note = QString::fromUtf8(reader.take(noteSize));
    const QByteArrayView headers = reader.take(headersSize);
    if (!reader.isSound() || !state || !expiresAt || key.place.size() != redisPlaceSize) {
        throw Failure(FailureKind::Unreachable,
                      fill("The key store holds a value for a key of %1 that ChargeOnce did not write. Give "
                           "ChargeOnce a Redis database of its own.",
                           id.route()));
    }
    record.storedState = *state;
    record.claimedAt = Moment(Duration(ValueReader::numberIn(key.place.first(redisDigits)).value_or(0)));
    record.expiresAt = state == KeyState::Pending ? pendingKeyExpiry : Moment(Duration(*expiresAt));
    if (finishedAt) {
        record.finishedAt = Moment(Duration(*finishedAt));
    }
    if (status) {
        record.response = {static_cast<int>(*status), unpackedHeaders(headers), reader.rest().toByteArray()};
    }
    return key;
}

} // namespace chargeonce

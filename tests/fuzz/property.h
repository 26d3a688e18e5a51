#pragma once

#include <QByteArrayList>

#include <cstdint>
#include <source_location>

namespace chargeonce::fuzz {

/// Each target defines this, and main.cpp hands it libFuzzer's input.
void check(const QByteArray& input);

inline void require(bool holds, std::source_location place = std::source_location::current()) {
    if (!holds) {
        qFatal("The property at %s:%u does not hold.", place.file_name(), place.line());
    }
}

/// The input's first eight bytes, as a number from 0 up to `limit`.
inline std::int64_t numberFrom(const QByteArray& input, std::int64_t limit) {
    return static_cast<std::int64_t>(input.left(8).toHex().toULongLong(nullptr, 16) % limit);
}

/// The input's `index`th part between bytes of 0xFF, which no UTF-8 text holds.
inline QByteArray partOf(const QByteArray& input, int index) {
    return input.split('\xFF').value(index);
}

} // namespace chargeonce::fuzz

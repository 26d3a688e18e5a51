#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace chargeonce::test {

/// Names the file in which a test and the programs that it starts share their `Conditions`.
constexpr auto conditionsVariable = "CHARGEONCE_TEST_CONDITIONS";

struct Conditions {
    std::atomic_int64_t clockLeadSeconds;
    std::atomic_bool isDiskLimited;
    std::atomic_int64_t freeBytes;
    std::array<char, 1024> diskFolder; ///< The limit is on the files whose path starts with this.
};

} // namespace chargeonce::test

#pragma once

#include "models/domain/charge.h"

namespace chargeonce {

/// The ids from here on, 2^32 of them, are for the underpaid event that `check webhook` makes up. They are
/// far above Paystack's own, and still exact in JavaScript.
constexpr std::uint64_t firstMadeUpId = 8'000'000'000'000'000;

inline TransactionId madeUpId(std::uint32_t number) {
    return TransactionId{firstMadeUpId + number};
}

inline bool isMadeUp(const Charge& charge) {
    return !charge.isLive && madeUpId(0) <= charge.id && charge.id <= madeUpId(UINT32_MAX);
}

} // namespace chargeonce

#pragma once

#include "models/core/enum_names.h"

namespace chargeonce {

enum class VerdictKind {
    ChargedTwice,
    DuplicateRefunded,
    SeparateOrders,
    ChargedOnce,
    FailedAttempt, ///< Charged once, beside an attempt that the bank may still show.
    NotCharged,
    CannotTell,
    NothingFound,
};
constexpr auto namesOf(VerdictKind /*tag*/) {
    using enum VerdictKind;
    return std::to_array<EnumName<VerdictKind>>(
        {{ChargedTwice, "charged_twice", "Charged twice"},
         {DuplicateRefunded, "duplicate_refunded", "Duplicate paid back"},
         {SeparateOrders, "separate_orders", "Separate orders"},
         {ChargedOnce, "charged_once", "Charged once"},
         {FailedAttempt, "failed_attempt", "One charge, one failed attempt"},
         {NotCharged, "not_charged", "Not charged"},
         {CannotTell, "cannot_tell", "Cannot tell yet"},
         {NothingFound, "nothing_found", "Nothing found"}});
}

/// The answer to "was this customer charged twice?"
struct Verdict {
    VerdictKind kind = VerdictKind::CannotTell;
    QString headline; ///< One sentence to say aloud.
    QString explanation;
    QString reply; ///< To the customer; empty when there is nobody to write to.
    /// Something else of the customer's is wrong, such as an order that waits or an open dispute.
    bool hasOpenMatter = false;
};

} // namespace chargeonce

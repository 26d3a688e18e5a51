#pragma once

#include "models/domain/rules.h"

namespace chargeonce {

enum class RefundOutcome {
    Refunded,
    AlreadyRefunded,
    NotPaid,
    Kept,
    NotSurplus,
    Disputed,
    Reversing,
    Dismissed,
    Failed
};
constexpr auto namesOf(RefundOutcome /*tag*/) {
    using enum RefundOutcome;
    return std::to_array<EnumName<RefundOutcome>>({{Refunded, "refunded", "Refund started"},
                                                   {AlreadyRefunded, "already_refunded", "Already refunded"},
                                                   {NotPaid, "not_paid", "Refused: not paid"},
                                                   {Kept, "kept", "Refused: this charge is kept"},
                                                   {NotSurplus, "not_surplus", "Refused: not a surplus"},
                                                   {Disputed, "disputed", "Refused: open dispute"},
                                                   {Reversing, "reversing", "Refused: reversal under way"},
                                                   {Dismissed, "dismissed", "Refused: alert dismissed"},
                                                   {Failed, "refund_failed", "Refund failed"}});
}
constexpr bool isDone(RefundOutcome outcome) {
    return outcome == RefundOutcome::Refunded || outcome == RefundOutcome::AlreadyRefunded;
}

/// Why a charge may go back. Only a surplus is certain; the others rest on a person's judgement.
enum class RefundGround { Surplus, CancelledOrder, PossibleDuplicate, Orphan };
constexpr auto namesOf(RefundGround /*tag*/) {
    using enum RefundGround;
    return std::to_array<EnumName<RefundGround>>(
        {{Surplus, "surplus", "Surplus"},
         {CancelledOrder, "cancelled_order", "Cancelled order"},
         {PossibleDuplicate, "possible_duplicate", "Possible duplicate"},
         {Orphan, "orphan", "Payment with no order"}});
}

struct RefundRuling {
    RefundOutcome outcome = RefundOutcome::NotPaid; ///< `Refunded` means that it can go ahead.
    QString explanation;
    std::optional<RefundGround> ground; ///< These two are set only if it can go ahead.
    Money amount;
    std::vector<Reference> kept;
    QStringList warnings;
};

/// Pure: whether the charge may go back, and how much of it.
RefundRuling ruleOnRefund(const Reference& reference, const Evidence& evidence, const RuleContext& context);

/// The same for a charge of the sale that holds money.
RefundRuling ruleOnTiedCharge(const Charge& charge, const Sale& sale, const Ties& ties);

/// The same for everyone who tries, until a try fails. So a second refund collides at Paystack.
QString nextRefundReference(const Charge& charge);

} // namespace chargeonce

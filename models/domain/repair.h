#pragma once

#include "models/domain/evidence.h"

namespace chargeonce {

enum class RepairOutcome {
    Fulfilled,
    AlreadyFulfilled,
    OrderNotFound,
    NotPaid,
    AmountMismatch,
    PaymentReused,
    NotOpen,
    WeakTie,   ///< Only a person who types the reference may go ahead.
    Refunding, ///< Someone has begun to refund a charge that the order needs.
    Busy,
    NoEffect, ///< A replay was sent, and the order stayed open.
};
constexpr auto namesOf(RepairOutcome /*tag*/) {
    using enum RepairOutcome;
    return std::to_array<EnumName<RepairOutcome>>(
        {{Fulfilled, "fulfilled", "Fulfilled"},
         {AlreadyFulfilled, "already_fulfilled", "Already fulfilled"},
         {OrderNotFound, "order_not_found", "Refused: no order"},
         {NotPaid, "not_paid", "Refused: not paid"},
         {AmountMismatch, "amount_mismatch", "Refused: wrong amount"},
         {PaymentReused, "payment_reused", "Refused: payment reused"},
         {NotOpen, "not_open", "Refused: order not open"},
         {WeakTie, "weak_tie", "Refused: may not be this order's payment"},
         {Refunding, "refund_under_way", "Refused: refund under way"},
         {Busy, "busy", "Order locked elsewhere"},
         {NoEffect, "no_effect", "No effect"}});
}
constexpr bool isDone(RepairOutcome outcome) {
    return outcome == RepairOutcome::Fulfilled || outcome == RepairOutcome::AlreadyFulfilled;
}

/// A repair's preview, or its result. In a preview, `Fulfilled` means that it can go ahead.
struct RepairReport {
    Reference reference;
    RepairOutcome outcome = RepairOutcome::NotPaid;
    QString summary;
    QStringList steps;    ///< What will be done, or was.
    QStringList warnings; ///< What the person must know first, or do next.
    std::optional<Charge> charge;
    std::vector<Order> orders; ///< In a result, as they were read back afterwards.
    bool needsTypedReference = false;

    bool isItsReference(const QString& typed) const { return typed.trimmed() == reference.text(); }
};

} // namespace chargeonce

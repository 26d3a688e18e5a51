#pragma once

#include "models/core/ids.h"
#include "models/core/moment.h"
#include "models/core/money.h"

namespace chargeonce {

enum class FindingKind {
    DuplicateCharge,
    PossibleDuplicate,
    PaidNotFulfilled,
    PaidButCancelled,
    FulfilledNotPaid,
    RefundedButFulfilled,
    PaymentReused,
    AmountMismatch,
    DuplicateRefund,
    OrphanPayment,
    // Operational alerts: raised and closed by whoever watches their cause, not by the rules.
    DeliveryUnconfirmed,
    DeliveryFailed,
    StuckKey,
    RetryStorm,
    EndpointFailing,
    RefundStalled,
    DisputeOpen,
    SyncStalled,
};
constexpr auto namesOf(FindingKind /*tag*/) {
    using enum FindingKind;
    return std::to_array<EnumName<FindingKind>>({
        {DuplicateCharge, "duplicate_charge", "Charged twice"},
        {PossibleDuplicate, "possible_duplicate", "Possible duplicate"},
        {PaidNotFulfilled, "paid_not_fulfilled", "Paid, not fulfilled"},
        {PaidButCancelled, "paid_but_cancelled", "Paid, but cancelled"},
        {FulfilledNotPaid, "fulfilled_not_paid", "Fulfilled, not paid"},
        {RefundedButFulfilled, "refunded_but_fulfilled", "Paid back, but fulfilled"},
        {PaymentReused, "payment_reused", "Payment reused"},
        {AmountMismatch, "amount_mismatch", "Wrong amount"},
        {DuplicateRefund, "duplicate_refund", "Refunded twice"},
        {OrphanPayment, "orphan_payment", "Payment with no order"},
        {DeliveryUnconfirmed, "delivery_unconfirmed", "Delivery unconfirmed"},
        {DeliveryFailed, "delivery_failed", "Delivery failed"},
        {StuckKey, "stuck_key", "Stuck key"},
        {RetryStorm, "retry_storm", "Retry storm"},
        {EndpointFailing, "endpoint_failing", "Webhook endpoint failing"},
        {RefundStalled, "refund_stalled", "Refund stalled"},
        {DisputeOpen, "dispute_open", "Dispute open"},
        {SyncStalled, "sync_stalled", "Sync stalled"},
    });
}
constexpr bool isOperational(FindingKind kind) {
    return kind > FindingKind::OrphanPayment;
}

enum class Severity { Low, Medium, High, Critical };
constexpr auto namesOf(Severity /*tag*/) {
    return std::to_array<EnumName<Severity>>({{Severity::Low, "low", "Low"},
                                              {Severity::Medium, "medium", "Medium"},
                                              {Severity::High, "high", "High"},
                                              {Severity::Critical, "critical", "Critical"}});
}

/// What the one button under a verdict does.
enum class NextAction {
    None,
    LookUp,
    Verify,
    Replay,
    Fulfill,
    ConfirmDelivery,
    RetryDelivery,
    ShowKeys,
    Refund,
    Recover
};
constexpr auto namesOf(NextAction /*tag*/) {
    using enum NextAction;
    return std::to_array<EnumName<NextAction>>({{None, "none", ""},
                                                {LookUp, "lookup", "Look up customer"},
                                                {Verify, "verify", "Verify with Paystack"},
                                                {Replay, "replay", "Replay webhook"},
                                                {Fulfill, "fulfill", "Re-run fulfillment"},
                                                {ConfirmDelivery, "confirm_delivery", "Confirm delivery"},
                                                {RetryDelivery, "retry_delivery", "Retry delivery"},
                                                {ShowKeys, "show_keys", "Show keys"},
                                                {Refund, "refund", "Refund"},
                                                {Recover, "recover", "Open recovery"}});
}

struct Advice {
    QString verdict; ///< "Charged twice. ₦5,000.00 is owed."
    QString cause;
    QString nextStep;
    NextAction action = NextAction::None;
    Reference reference; ///< What the action is aimed at.

    friend bool operator==(const Advice&, const Advice&) = default;
};

struct Finding {
    FindingKind kind = FindingKind::DuplicateCharge;
    QString anchor; ///< With the kind, its identity from one scan to the next.
    Severity severity = Severity::Medium;
    Money amount;               ///< Has no currency where no amount applies.
    std::int64_t owedMinor = 0; ///< The part of the amount that a customer is owed, counted once.
    std::vector<OrderId> orderIds;
    std::vector<Reference> references; ///< Of a duplicate's charges, the one to keep comes first.
    Email customer;
    Period span; ///< From its first event to its last, such as a refund that failed.
    Advice advice;

    friend bool operator==(const Finding&, const Finding&) = default;
};

/// Its charge may be one that no order needs, though nothing proves it.
inline bool mayBeStray(const Finding& finding) {
    return finding.kind == FindingKind::OrphanPayment ||
           (finding.kind == FindingKind::PossibleDuplicate && finding.severity != Severity::Low);
}

} // namespace chargeonce

#pragma once

#include "models/domain/refund_ruling.h"
#include "models/workspace/changes_under_way.h"

namespace chargeonce {

class Session;

constexpr auto refundAction = "refund";

/// A refund's preview, or its result.
struct RefundReport {
    Reference reference;
    RefundRuling ruling;
    std::optional<Charge> charge; ///< In a result, as it was read back afterwards.
    std::vector<Charge> kept;
    std::vector<Order> orders;
    QString refundReference;
    QString refundStatus;         ///< Paystack's word, in a result.
    std::optional<Money> lostFee; ///< Empty if Paystack reports none.
    QStringList steps;
    bool needsTypedAmount = false;
    bool needsTypedReference = false;

    bool canGoAhead() const { return ruling.outcome == RefundOutcome::Refunded; }
    /// Takes "5000", "5,000.00" or "₦5,000.00".
    bool isItsAmount(const QString& typed) const;
    bool isItsReference(const QString& typed) const { return typed.trimmed() == reference.text(); }
};

/// What the person gives with a refund.
struct RefundConsent {
    QString reason;
    QString typedAmount;
    QString typedReference;
    std::optional<Money> previewed; ///< Any other amount is then refused.
};

/// Both read Paystack and the primary database afresh. Neither writes to the shop.
RefundReport previewRefund(Session& session, const Reference& reference);
/// Sends at most one request. If its reply is lost and looking the refund up does not find it, this throws
/// `OutcomeUnknown` and leaves the audit row open.
RefundReport refundCharge(Session& session, const Reference& reference, const RefundConsent& consent);

/// Asks Paystack what became of each refund that was begun before that time and has no outcome in the audit
/// log. It sends nothing.
void settleInterruptedRefunds(Session& session, Moment begunBefore);
} // namespace chargeonce

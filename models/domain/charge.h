#pragma once

#include "models/core/ids.h"
#include "models/core/moment.h"
#include "models/core/money.h"

namespace chargeonce {

enum class RefundId : std::uint64_t {};
enum class DisputeId : std::uint64_t {};

struct Refund {
    RefundId id{};
    TransactionId transaction{};
    std::optional<DisputeId> dispute; ///< Set when this is how a lost dispute was paid back.
    std::int64_t amountMinor = 0;     ///< In its charge's currency.
    QString status;
    QString reference;
    Moment createdAt;

    bool hasFailed() const { return status == u"failed"; }
    bool isProcessed() const { return status == u"processed"; }
    /// It has stopped until the merchant does something, and is neither failed nor done.
    bool needsMerchant() const { return status == u"needs-attention" || status == u"retriable"; }
    bool isUnfinished() const { return !hasFailed() && !isProcessed(); }
    friend bool operator==(const Refund&, const Refund&) = default;
};

struct Dispute {
    DisputeId id{};
    TransactionId transaction{};
    std::optional<std::int64_t> amountMinor; ///< Empty for the whole charge.
    QString status;
    QString resolution;
    Moment createdAt;
    std::optional<Moment> dueAt;

    bool isOpen() const { return status != u"resolved" && status != u"archived" && !isLost(); }
    bool isLost() const {
        return resolution.endsWith(u"accepted") || resolution.endsWith(u"lost") || status.endsWith(u"lost");
    }
    friend bool operator==(const Dispute&, const Dispute&) = default;
};

/// One Paystack transaction, paid or not. It never holds a reusable authorization code.
struct Charge {
    TransactionId id{};
    Reference reference;
    QString status; ///< Open-ended: Paystack adds statuses.
    Money amount;
    std::optional<std::int64_t> requestedMinor;
    std::optional<std::int64_t> feesMinor;
    Moment createdAt;
    std::optional<Moment> paidAt;
    Email email;
    QString customerName;
    QString channel;
    QString cardBrand;
    QString last4;
    QString cardSignature;
    QString gatewayResponse;
    OrderId metadataOrderId;
    bool hasPlan = false; ///< A list does not show it; verify and webhooks do.
    bool isLive = false;
    bool hasInvoiceAction = false; ///< Paystack puts `invoice_action` in a renewal's metadata.
    bool isPlanHourly = false;
    bool isOffline = false;                 ///< Paid at a POS or a virtual terminal.
    std::optional<std::int64_t> shareMinor; ///< The merchant's part of a split payment, after fees.
    std::vector<Refund> refunds;
    std::vector<Dispute> disputes;

    // The rest is ours, not Paystack's. `loadCase` fills it in.
    OrderId tiedByHand;           ///< The order that a reviewer said it pays for.
    OrderId checkoutOrder;        ///< The order whose stored checkout link it is.
    bool isBeingRefunded = false; ///< Someone has begun a refund that Paystack does not list yet.

    bool tookMoney() const;
    /// Paystack has not said yet whether it will take money.
    bool isInFlight() const;
    /// Money is going back, and no refund on record says how much.
    bool hasUnlistedReversal() const {
        return status == u"reversal-pending" && refunds.empty() && !hasLostDispute();
    }
    bool hasOpenDispute() const;
    bool hasLostDispute() const;
    /// When it was paid, or else initialised.
    Moment happenedAt() const { return paidAt.value_or(createdAt); }

    /// What went back through refunds that did not fail, lost disputes or a reversal.
    Money returned() const;
    /// What it took, less what went back.
    Money held() const;
    /// What it paid before refunds, without a fee that Paystack added for the customer to bear. A fee that
    /// the shop added shows only beside its order: see `Sale::credited`.
    Money credited() const;
    /// What it still pays toward an order.
    Money stillCredited() const;
    bool holdsMoney() const { return stillCredited().minor > 0; }

    /// "Paid", "Abandoned", "Refunded", "Partly refunded", "Charged back", ...
    QString statusLabel() const;
    /// "Visa •••• 4081", "Bank transfer".
    QString paymentMethod() const;

    friend bool operator==(const Charge&, const Charge&) = default;
};

} // namespace chargeonce

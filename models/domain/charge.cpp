#include "models/domain/charge.h"

namespace chargeonce {
namespace {

/// "bank_transfer" becomes "Bank transfer".
QString sentenceCase(QString word) {
    word.replace('_', ' ').replace('-', ' ');
    return word.left(1).toUpper() + word.mid(1);
}

} // namespace

bool Charge::tookMoney() const {
    return status == u"success" || status == u"reversal-pending" || status == u"reversed";
}

bool Charge::isInFlight() const {
    return !tookMoney() && status != u"failed" && status != u"abandoned";
}

bool Charge::hasOpenDispute() const {
    return std::ranges::any_of(disputes, &Dispute::isOpen);
}

bool Charge::hasLostDispute() const {
    return std::ranges::any_of(disputes, &Dispute::isLost);
}

Money Charge::returned() const {
    Money total{0, amount.currency};
    if (!tookMoney()) {
        return total;
    }
    if (status == u"reversed" && refunds.empty() && !hasLostDispute()) {
        return amount;
    }
    for (const Refund& refund : refunds) {
        total = total + Money{refund.hasFailed() ? 0 : refund.amountMinor, amount.currency};
    }
    for (const Dispute& dispute : disputes) {
        const bool isCountedAsRefund = std::ranges::any_of(refunds, [&](const Refund& refund) {
            return refund.dispute == dispute.id && !refund.hasFailed();
        });
        if (dispute.isLost() && !isCountedAsRefund) {
            total = total + Money{dispute.amountMinor.value_or(amount.minor), amount.currency};
        }
    }
    return std::min(total, amount);
}

Money Charge::held() const {
    return tookMoney() ? amount - returned() : Money{0, amount.currency};
}

Money Charge::credited() const {
    // A POS sale can carry a requested amount that has nothing to do with what was paid.
    const bool isFeeAdded =
        requestedMinor > 0 && feesMinor > 0 && amount.minor - *feesMinor == *requestedMinor;
    const std::int64_t paid = isFeeAdded ? *requestedMinor : amount.minor;
    return {tookMoney() ? paid : 0, amount.currency};
}

Money Charge::stillCredited() const {
    return std::max(credited() - returned(), Money{0, amount.currency});
}

QString Charge::statusLabel() const {
    if (!tookMoney()) {
        return sentenceCase(status);
    }
    if (returned().minor == 0) {
        return hasUnlistedReversal() ? "Reversal pending" : "Paid";
    }
    if (hasLostDispute()) {
        return holdsMoney() ? "Partly charged back" : "Charged back";
    }
    if (holdsMoney()) {
        return "Partly refunded";
    }
    if (refunds.empty()) {
        return "Reversed";
    }
    return std::ranges::any_of(refunds, &Refund::isUnfinished) ? "Refund under way" : "Refunded";
}

QString Charge::paymentMethod() const {
    if (channel == u"card" && !last4.isEmpty()) {
        return fill("%1 •••• %2", cardBrand.isEmpty() ? "Card" : sentenceCase(cardBrand), last4);
    }
    return channel == u"ussd" || channel == u"pos" || channel == u"qr" ? channel.toUpper()
                                                                       : sentenceCase(channel);
}

} // namespace chargeonce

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

Money Charge::returned() const {
    Money total{0, amount.currency};
    if (!tookMoney()) {
        return total;
    }
    if (status == u"reversed" && refunds.empty()) {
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
    const std::int64_t asked = requestedMinor.value_or(0) > 0 ? *requestedMinor : amount.minor;
    return {tookMoney() ? std::min(asked, amount.minor) : 0, amount.currency};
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

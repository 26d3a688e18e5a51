#pragma once

#include "models/core/moment.h"
#include "models/core/money.h"

namespace chargeonce {

enum class SettlementId : std::uint64_t {};

inline QString toText(SettlementId id) {
    return QString::number(static_cast<std::uint64_t>(id));
}

/// One payout to the merchant's bank, in Paystack's own figures.
struct Settlement {
    SettlementId id{};
    QString status;  ///< Open-ended: success, processing, pending, failed.
    Money processed; ///< What its transactions took.
    Money fees;
    Money deductions; ///< Refunds and chargebacks kept back, from any period.
    Money paidOut;
    Moment settledAt;
    bool isLive = false;
    bool hasTotals = true; ///< False while Paystack is still computing it; the amounts are then zero.

    bool isPaid() const { return status == u"success"; }
    bool hasFailed() const { return status == u"failed"; }
    friend bool operator==(const Settlement&, const Settlement&) = default;
};

} // namespace chargeonce

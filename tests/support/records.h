#pragma once

#include "models/domain/evidence.h"
#include "models/domain/finding.h"

namespace chargeonce::test {

constexpr std::int64_t price = 500'000;
constexpr Duration day = 24h;

Money naira(std::int64_t minor);
/// Counted back from one instant for the whole test run, in whole seconds.
Moment ago(Duration age);

struct OrderSpec {
    OrderState state = OrderState::Fulfilled;
    std::int64_t minor = price;
    Duration age = day;
    QString email = "buyer@example.com";
};
Order makeOrder(int id, const QString& reference, const OrderSpec& spec = {});

struct ChargeSpec {
    QString status = "success";
    std::int64_t minor = price;
    Duration age = day;
    QString email = "buyer@example.com";
    std::int64_t refunded = 0;
    QString refundStatus = "processed";
};
/// Each gets an id of its own, and is paid half a minute after it was initialised.
Charge makeCharge(const QString& reference, const ChargeSpec& spec = {});
Charge with(Charge charge, const std::function<void(Charge&)>& change);

/// "duplicate_charge 500000, ...", sorted.
QString summary(const std::vector<Finding>& findings);

} // namespace chargeonce::test

#include "tests/support/records.h"

namespace chargeonce::test {

Money naira(std::int64_t minor) {
    return {minor, Currency::naira()};
}

Moment ago(Duration age) {
    static const Moment start = std::chrono::floor<std::chrono::seconds>(currentTime());
    return start - age;
}

Order makeOrder(int id, const QString& reference, const OrderSpec& spec) {
    return {.id = OrderId(toText(id)),
            .reference = Reference(reference),
            .email = normalEmail(spec.email),
            .total = naira(spec.minor),
            .status = spec.state == OrderState::Open ? "pending" : codeOf(spec.state),
            .state = spec.state,
            .createdAt = ago(spec.age)};
}

Charge makeCharge(const QString& reference, const ChargeSpec& spec) {
    static std::uint64_t lastId = 7'000'000'000;
    Charge charge{.id = TransactionId{++lastId},
                  .reference = Reference(reference),
                  .status = spec.status,
                  .amount = naira(spec.minor),
                  .createdAt = ago(spec.age),
                  .email = normalEmail(spec.email),
                  .channel = "card"};
    if (charge.tookMoney()) {
        charge.paidAt = charge.createdAt + 30s;
    }
    if (spec.refunded > 0) {
        charge.refunds = {{.id = RefundId{lastId},
                           .transaction = charge.id,
                           .amountMinor = spec.refunded,
                           .status = spec.refundStatus,
                           .createdAt = ago(1min)}};
        charge.status = charge.refunds.front().hasFailed() ? "success" : "reversal-pending";
    }
    return charge;
}

Charge with(Charge charge, const std::function<void(Charge&)>& change) {
    change(charge);
    return charge;
}

QString summary(const std::vector<Finding>& findings) {
    QStringList lines;
    for (const Finding& finding : findings) {
        lines.append(fill("%1 %2", codeOf(finding.kind), finding.amount.minor));
    }
    lines.sort();
    return lines.join(", ");
}

} // namespace chargeonce::test

#include "tests/support/random_trade.h"

#include "models/core/collections.h"

namespace chargeonce::test {

QString RandomTrade::reference(int id) {
    return fill(std::array{"order_%1", "order_%1", "order_%1_2", "pay%1"}.at(below(4)), id);
}

Order RandomTrade::order(int id) {
    using enum OrderState;
    return makeOrder(id, reference(below(6) == 0 ? orderId() : id),
                     {std::array{Fulfilled, Fulfilled, Fulfilled, Open, Cancelled, Unknown}.at(below(6)),
                      amount(), age(), email()});
}

Charge RandomTrade::charge(const QString& reference) {
    const bool isPaid = below(5) > 0;
    Charge charge = makeCharge(reference, {isPaid ? "success" : "abandoned", amount(), age(), email(),
                                           isPaid && below(5) == 0 ? amount() / 2 : 0});
    charge.cardSignature = isPaid && below(3) == 0 ? fill("SIG_%1", below(2)) : QString();
    charge.metadataOrderId = OrderId(below(6) == 0 ? toText(orderId()) : QString());
    return charge;
}

Evidence RandomTrade::all() {
    Evidence trade;
    for (int id = 1; id <= m_orderCount; ++id) {
        trade.orders.push_back(order(id));
        trade.charges.push_back(charge(trade.orders.back().reference.text()));
        trade.charges.push_back(charge(reference(orderId())));
    }
    trade.charges = distinct(trade.charges, &Charge::reference);
    return trade;
}

} // namespace chargeonce::test

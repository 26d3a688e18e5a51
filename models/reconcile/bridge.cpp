#include "models/reconcile/bridge.h"

#include "models/core/collections.h"
#include "models/domain/cover.h"

#include <QVarLengthArray>

namespace chargeonce {
namespace {

using enum BridgeLine;

bool isFulfilled(const PlacedOrder& placed) {
    return placed.order->state == OrderState::Fulfilled;
}

BridgeLine whyUncovered(const PlacedOrder& placed, const std::vector<PlacedCharge>& charges,
                        const std::vector<PlacedOrder>& orders) {
    if (charges.empty()) {
        const Group group = placed.entry->group;
        return group == Group::FulfilledNotPaid ? NeverPaid
               : group == Group::NoReference    ? NoReference
                                                : NoPaymentSeen;
    }
    if (std::ranges::any_of(charges, [&](const PlacedCharge& each) {
            return each.charge->amount.currency != placed.order->total->currency;
        })) {
        return PaidInOtherCurrency;
    }
    return std::ranges::count_if(orders, isFulfilled) > 1 ? PaymentReused : Underpaid;
}

BridgeLine whyUnspent(const Charge& charge, bool isUntouched, bool isFirst,
                      const std::vector<PlacedOrder>& orders) {
    const auto anyOrder = [&](const auto& test) {
        return std::ranges::any_of(orders, [&](const PlacedOrder& placed) { return test(*placed.order); });
    };
    if (anyOrder([](const Order& order) { return order.state == OrderState::Unknown || !order.total; })) {
        return UnreadableOrders;
    }
    if (!anyOrder([&](const Order& order) { return order.total->currency == charge.amount.currency; })) {
        return OrdersInOtherCurrency;
    }
    if (anyOrder([](const Order& order) { return order.state == OrderState::Open; })) {
        return OpenOrders;
    }
    if (anyOrder([](const Order& order) { return order.state == OrderState::Cancelled; })) {
        return CancelledOrders;
    }
    return isUntouched && !isFirst ? ExtraCharges : Overpaid;
}

} // namespace

void addBridgeShare(ReviewEntry* entry, BridgeLine line, std::int64_t minor) {
    if (entry == nullptr || minor == 0) {
        return;
    }
    auto& shares = entry->editDetail().shares;
    const auto share = std::ranges::find(shares, line, &BridgeShare::line);
    (share == shares.end() ? shares.emplace_back(BridgeShare{line}) : *share).minor += minor;
}

void bridgeSale(const Sale& sale, std::vector<PlacedCharge> charges, const std::vector<PlacedOrder>& orders) {
    if (charges.size() > 1) {
        const Cover cover = coverOf(sale, sale.orders);
        std::ranges::stable_partition(
            charges, [&](const PlacedCharge& each) { return contains(cover.kept, each.charge); });
    }
    QVarLengthArray<std::int64_t> unspent;
    for (const PlacedCharge& placed : charges) {
        unspent.append(sale.credited(*placed.charge).minor);
    }
    for (const PlacedOrder& placed : orders) {
        if (!isFulfilled(placed) || !placed.order->total) {
            continue;
        }
        std::int64_t due = placed.order->total->minor;
        for (qsizetype index = 0; index < unspent.size() && due > 0; ++index) {
            const PlacedCharge& paying = charges[index];
            if (paying.charge->amount.currency != placed.order->total->currency) {
                continue;
            }
            const std::int64_t spent = std::min(due, unspent[index]);
            due -= spent;
            unspent[index] -= spent;
            if (paying.entry == nullptr) {
                addBridgeShare(placed.entry, paying.isUnlisted ? NoPaymentSeen : PaidInOtherPeriod, -spent);
            } else if (placed.entry == nullptr) {
                addBridgeShare(paying.entry, OrdersOfOtherPeriod, spent);
            }
        }
        if (due != 0 && placed.entry != nullptr) {
            addBridgeShare(placed.entry, whyUncovered(placed, charges, orders), -due);
        }
    }
    for (qsizetype index = 0; index < unspent.size(); ++index) {
        const auto& [charge, entry, isUnlisted] = charges[index];
        const std::int64_t credited = sale.credited(*charge).minor;
        addBridgeShare(entry, CustomerFees, charge->amount.minor - credited);
        if (unspent[index] != 0) {
            addBridgeShare(entry, whyUnspent(*charge, unspent[index] == credited, index == 0, orders),
                           unspent[index]);
        }
    }
}

} // namespace chargeonce
